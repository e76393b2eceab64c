"""Commands that run until they are stopped."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from wordshape.cli import options
from wordshape.cli.console import describe, level_meter, remark, say, say_json, table
from wordshape.errors import AudioError, SettingError
from wordshape.names import MAX_PAUSE_S, MIN_PAUSE_S, NEAR_MISS, SENSITIVITY

if TYPE_CHECKING:
    from wordshape.arrays import Floats


def _list_devices(wanted: bool) -> None:
    if wanted:
        from wordshape.audio.microphone import list_microphones

        table(
            ["Device", "Name", "Rate", ""], ((*device[:3], "default" * device.default) for device in list_microphones())
        )
        raise Exit


def listen(
    model: options.Model,
    input: Annotated[str | None, Option(metavar="FILE|-", help="A recording of any length, or - for a pipe.")] = None,
    spot: Annotated[bool, Option("--spot", help="Hear the words in the middle of talk, as wake words.")] = False,
    sequence: options.Sequence = False,
    grammar: options.Grammar = None,
    wake: Annotated[
        list[str] | None, Option(metavar="WORD", help="Ignore everything until this word, then take one command.")
    ] = None,
    keep: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save the audio of what is reported, in a folder for each word.")
    ] = None,
    json: options.Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write .csv, .txt (Audacity), .TextGrid or .eaf (ELAN).")
    ] = None,
    unknown: Annotated[bool, Option("--unknown", help="Also report the sounds that are turned away.")] = False,
    pause: Annotated[
        float | None,
        Option(min=MIN_PAUSE_S, max=MAX_PAUSE_S, help="Seconds of quiet that end a word. The model has its own."),
    ] = None,
    sensitivity: options.Sensitivity = SENSITIVITY,
    device: Annotated[str | None, Option(help="A microphone's number, or part of its name.")] = None,
    list_devices: Annotated[
        bool, Option("--list-devices", is_eager=True, callback=_list_devices, help="List the microphones.")
    ] = False,
    raw_rate: Annotated[int | None, Option(help="The pipe is headerless 16-bit mono at this rate.")] = None,
    encoder: options.Encoder = None,
    channel: options.Channel = None,
    threads: options.Threads = None,
) -> None:
    """Recognise words from the microphone, a pipe or a long recording."""
    options.check_output(output, model, Path(input) if input else None)
    options.check_labels(output)
    if spot and (sequence or grammar or wake):
        raise SettingError("--spot hears every word anywhere, so it does not go with --sequence, --grammar or --wake.")
    if raw_rate and input != "-":
        raise SettingError("--raw-rate goes with --input -.")
    if raw_rate and (channel or 1) > 1:
        raise SettingError("--raw-rate is for mono audio, which has only channel 1.")
    from wordshape.audio import other_channels
    from wordshape.listen import Listener, Spotter, WakeListener
    from wordshape.listen.commands import wake_words
    from wordshape.listen.keeper import Keeper
    from wordshape.listen.labels import LabelLog

    recognizer = options.load_model(model, encoder, sensitivity, sequence, grammar)
    if spot or wake:
        wake_words(recognizer, wake or ())  # a model that cannot is refused before the microphone opens
    if not spot:
        recognizer.warm_up()
    recording, n_accepted = None if input == "-" else input, 0
    with ExitStack() as stack:
        chunks, rate = _open_stream(stack, input, device, raw_rate, channel)
        listener: Listener | Spotter | WakeListener
        if spot:
            listener = Spotter(recognizer, rate, least=NEAR_MISS if unknown else 1)
        elif wake:
            listener = WakeListener(recognizer, wake, rate, pause_s=pause)
        else:
            listener = Listener(recognizer, rate, pause_s=pause)
        if keeper := keep and Keeper(keep, rate, in_talk=bool(spot or wake or recognizer.sentences)):
            chunks = keeper.watch(chunks)
        if input is None:
            chunks = stack.enter_context(level_meter(chunks, lambda: listener.level_db))
        _interrupt_on_hangup()
        log = output and stack.enter_context(LabelLog(output, lambda: listener.seconds, recording, channel))
        with suppress(KeyboardInterrupt):  # the usual way to stop
            for result in listener.listen(chunks):
                n_accepted += result.word is not None
                if result.word is None and not unknown:
                    continue
                for part in result.parts():
                    if log:
                        log.add(part)
                    if keeper:
                        keeper.keep(part)
                if json:
                    say_json(result.to_json(input))
                else:
                    say(f"{result.start:.2f}", f"{result.end:.2f}", *describe(result))
    if recording and not (n_accepted or channel) and (others := other_channels(recording)):
        remark(f'No word was heard in "{recording}". {others}')


def _interrupt_on_hangup() -> None:
    """So that the last labels are still written. `nohup` is left to do its job."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _open_stream(
    stack: ExitStack, input: str | None, device: str | None, raw_rate: int | None, channel: int | None
) -> tuple[Iterator[Floats], float]:
    from wordshape.audio import decode_stream, read_raw

    if input is None:
        from wordshape.audio.microphone import Microphone

        microphone = stack.enter_context(Microphone(device, channel))
        remark(f"Listening on {microphone.name}. Ctrl-C stops.")
        return iter(microphone), microphone.rate
    if raw_rate:
        return read_raw(sys.stdin.buffer), raw_rate
    decoded = decode_stream(sys.stdin.buffer if input == "-" else input, channel)
    first, rate = next(decoded, (None, 0))
    if first is None:
        raise AudioError(f'"{input}" holds no audio.')
    return chain([first], (chunk for chunk, _ in decoded)), rate


def serve(
    model: options.Model,
    port: options.Port = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, Option(envvar="WORDSHAPE_TOKEN", help="The bearer token that HTTP asks for.")] = None,
    wyoming_port: Annotated[
        int | None, Option(min=0, max=65535, help="Also speak Wyoming, for Home Assistant.")
    ] = None,
    wyoming_host: Annotated[
        str, Option(help="Wyoming has no authentication, so it has its own address.")
    ] = "127.0.0.1",
    wake: Annotated[list[str] | None, Option(metavar="WORD", help="Offer this as a wake word over Wyoming.")] = None,
    language: Annotated[
        list[str] | None, Option(help="The language that Wyoming names: by default the grammar's, or else en.")
    ] = None,
    sentences: Annotated[Path | None, Option(metavar="FILE.json", help="Wyoming's sentence for each word.")] = None,
    sequence: options.Sequence = False,
    grammar: options.Grammar = None,
    sensitivity: options.Sensitivity = SENSITIVITY,
    encoder: options.Encoder = None,
    threads: options.Threads = None,
) -> None:
    """Recognise over HTTP, WebSocket and Wyoming."""
    if wake and wyoming_port is None:
        raise SettingError("Wake words are offered over Wyoming, so --wake needs --wyoming-port.")
    with options.extra("serve"):
        from wordshape.serve import WyomingOptions, read_sentences, run_server
    from wordshape.listen.commands import wake_words

    recognizer = options.load_model(model, encoder, sensitivity, sequence, grammar)
    mapping = read_sentences(sentences, recognizer.words) if sentences else {}
    wyoming = None
    if wyoming_port is not None:
        own = recognizer.sentences and recognizer.sentences.grammar and recognizer.sentences.grammar.language
        languages, offered = tuple(language or [own or "en"]), wake_words(recognizer, wake) if wake else ()
        wyoming = WyomingOptions(wyoming_host, wyoming_port, languages, mapping, offered)
    run_server(recognizer, host, port, token, wyoming)


def studio(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where the recordings are kept.")] = Path("recordings"),
    port: options.Port = 8765,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    frontend: options.Frontend = None,
    encoder: options.Encoder = None,
    threads: options.Threads = None,
) -> None:
    """Teach, try and see words in the browser."""
    with options.extra("serve"):
        from wordshape.studio import run_studio
    run_studio(folder, port, frontend, encoder, open_browser=browser)
