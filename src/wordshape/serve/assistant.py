"""What is offered to Home Assistant: languages, wake words, and the text that each word stands for."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from wyoming.info import AsrModel, AsrProgram, Attribution, Info, WakeModel, WakeProgram

from wordshape.corpus import clean_label
from wordshape.corpus.listing import read_text
from wordshape.errors import InputError, SettingError
from wordshape.recognizer import Result

# Home Assistant compares the first part of a tag as it is, so "deu" and "German" never match its "de".
# These are ISO 639-1's codes, the old one for Hebrew, and the longer ones of languages that have none there.
_LANGUAGES = (
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo "
    "es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka "
    "kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng "
    "nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su "
    "sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu iw fil gsw yue"
)
_TAG = re.compile(rf"({_LANGUAGES.replace(' ', '|')})([-_][a-z0-9]{{2,8}})*", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class WyomingOptions:
    host: str
    port: int
    languages: tuple[str, ...]
    sentences: Mapping[str, str]  # a word that is not here is its own transcript
    wake: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if strange := [language for language in self.languages if not _TAG.fullmatch(language)]:
            raise SettingError(
                f'Home Assistant cannot match the language "{strange[0]}". Give --language the code of your '
                "assistant's language, such as en or pt-BR, once for each."
            )

    def info(self) -> Info:
        maker, release, languages = Attribution("wordshape", ""), version("wordshape"), list(self.languages)
        about = ("wordshape", maker, True, "Words that you taught it", release)
        speech = AsrProgram(
            *about,
            models=[AsrModel(*about, languages=languages)],
            requires_external_vad=False,
            prefers_auto_gain_enabled=False,
            prefers_noise_reduction_enabled=False,
        )
        models = [WakeModel(word, maker, True, word, release, languages, word) for word in self.wake]
        return Info(asr=[speech], wake=[WakeProgram(*about, models=models)] if models else [])

    def transcript(self, result: Result | None) -> str:
        words = [part.word for part in result.parts() if part.word] if result else []
        return " ".join(self.sentences.get(word, word) for word in words)


def read_sentences(path: Path, words: tuple[str, ...]) -> dict[str, str]:
    try:
        table = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON: {error.msg}.") from error
    if not isinstance(table, dict) or not all(isinstance(sentence, str) for sentence in table.values()):
        raise InputError(f'{path} must map words to sentences, as {{"light": "turn on the kitchen light"}} does.')
    sentences = {clean_label(word): sentence for word, sentence in table.items()}
    if strange := [word for word in sentences if word not in words]:
        raise InputError(f'{path}: the model has no word "{strange[0]}". `wordshape inspect` lists its words.')
    return sentences
