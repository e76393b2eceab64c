"""The command that makes a model."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordshape.cli import options
from wordshape.cli.console import count, progress_bars, remark, say, say_json
from wordshape.errors import SettingError
from wordshape.names import LANGUAGE, Method

Corpora = Annotated[
    list[Path] | None,
    Argument(metavar="[CORPUS]...", help="A folder per word, a manifest, a Kaldi directory, or labelled recordings."),
]
Say = Annotated[list[str] | None, Option("--say", metavar="WORD", help="Teach a word or phrase by its spelling.")]
SayAs = Annotated[
    list[str] | None, Option("--say-as", metavar="WORD=SPELLING", help="Teach a word by another spelling.")
]
SayFile = Annotated[
    Path | None, Option("--say-file", metavar="FILE", help="A text file with WORD or WORD=SPELLING on each line.")
]
GrammarFile = Annotated[Path | None, Option(metavar="FILE", help="Type every word of this grammar that is not taught.")]
Language = Annotated[
    str | None, Option(metavar="CODE", help=f"Of the typed words, such as pt-br. Else the grammar's, or {LANGUAGE}.")
]
Hear = Annotated[Path | None, Option(metavar="FILE.wav", help="Also write how the typed words are said.")]


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    corpora: Corpora = None,
    words: Say = None,
    spellings: SayAs = None,
    word_file: SayFile = None,
    grammar: GrammarFile = None,
    language: Language = None,
    hear: Hear = None,
    method: options.Method = Method.HYBRID,
    frontend: options.Frontend = None,
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    pattern: options.Pattern = None,
    tier: options.Tier = None,
    channel: options.Channel = None,
    skip_bad: options.SkipBad = False,
    stream_width: options.StreamWidth = 1,
    events: options.Events = None,
    root: options.Root = True,
    full_covariance: options.FullCovariance = False,
    delta_streams: options.DeltaStreams = False,
    invariant: options.Invariant = False,
    mixtures: options.Mixtures = 1,
    choose_edges: options.ChooseEdges = False,
    json: options.Json = False,
    threads: options.Threads = None,
) -> None:
    """Learn words from recordings, from their spelling, or both."""
    if not (corpora or words or spellings or word_file or grammar):
        raise SettingError('There is nothing to learn. Name a corpus of recordings, or type a word: --say "lights on".')
    inputs = [*(corpora or ()), word_file, grammar]
    options.check_output(output, *inputs)
    options.check_output(hear, *inputs, audio=True)
    if hear and hear.resolve() == output.resolve():
        raise SettingError("--hear and --output name the same file.")
    from wordshape.corpus import Corpus, read_corpus
    from wordshape.recognizer import Recognizer
    from wordshape.synth.typed import typed_corpus, write_pronunciations
    from wordshape.synth.wordlist import gather_words

    recognizer = Recognizer(
        method,
        frontend,
        encoder=encoder,
        seed=seed,
        stream_width=stream_width,
        n_events=events,
        root=root,
        full_covariance=full_covariance,
        delta_streams=delta_streams,
        invariant=invariant,
        n_mixtures=mixtures,
        choose_edges=choose_edges,
    )
    corpus = sum((read_corpus(path, pattern=pattern, tier=tier, channel=channel) for path in corpora or ()), Corpus(()))
    typed = gather_words(words or (), spellings or (), word_file)
    if grammar:
        from wordshape.grammar import Grammar

        sentences = Grammar(grammar, [*corpus.words, *typed])
        typed |= {word: word for word, _ in sentences.lacking}
        language = language or sentences.language
    language = language or LANGUAGE
    if hear and not typed:
        raise SettingError("--hear is for typed words, and there are none.")
    if typed:
        corpus += typed_corpus(typed, language)
    if hear:
        write_pronunciations(hear, [typed[word] for word in sorted(typed)], language)
    with progress_bars() as progress:
        recognizer.fit(corpus, skip_bad=skip_bad, progress=progress)
    recognizer.save(output)
    facts = recognizer.describe()
    if json:
        say_json(facts | {"advice": asdict(recognizer.advice)})
        return
    say(f"Saved {output}: {_summary(facts)}.")
    for line in recognizer.advice.lines():
        remark(line)


def _summary(facts: dict[str, Any]) -> str:
    words = facts["words"]
    listed = ", ".join(words[:8]) + (", ..." if len(words) > 8 else "")
    speakers = f" by {count(facts['speakers'], 'speaker')}" if facts["speakers"] else ""
    sources = [f"{count(facts['clips'], 'recording')}{speakers}"] if facts["clips"] else []
    sources += [count(len(facts["typed"]), "spelling")] if facts["typed"] else []
    return f"{count(len(words), 'word')} ({listed}) from {' and '.join(sources)}"
