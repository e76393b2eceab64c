"""A speech-to-text service for Home Assistant, over the Wyoming protocol."""

import asyncio
import json
import logging
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import cast

import numpy as np
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Describe, Info
from wyoming.ping import Ping, Pong

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter, Pcm
from wordshape.corpus import clean_label
from wordshape.corpus.listing import read_text
from wordshape.errors import AudioError, InputError, TooLongError
from wordshape.names import MAX_CLIP_S
from wordshape.recognizer import Recognizer
from wordshape.serve import limits


@dataclass(frozen=True)
class WyomingOptions:
    host: str
    port: int
    languages: tuple[str, ...]
    sentences: Mapping[str, str]  # a word that is not here is its own transcript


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


@asynccontextmanager
async def wyoming_server(
    recognizer: Recognizer, options: WyomingOptions, listening: socket.socket
) -> AsyncIterator[None]:
    writers: set[asyncio.StreamWriter] = set()

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers.add(writer)
        try:
            with suppress(OSError, asyncio.CancelledError):
                if len(writers) <= limits.MAX_CONNECTIONS:
                    await _Conversation(recognizer, options, reader, writer).run()
        finally:
            writers.discard(writer)
            writer.close()

    server = await asyncio.start_server(attend, sock=listening)
    try:
        yield
    finally:
        server.close()
        for writer in writers:
            writer.close()


class _Bounded:
    """The package reads as many bytes as a client announces."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader, self.readline = reader, reader.readline

    async def readexactly(self, size: int) -> bytes:
        if size > limits.MAX_MESSAGE_BYTES:
            raise TooLongError(f"An event is over the limit of {limits.MAX_MESSAGE_BYTES >> 20} MB.")
        return await self._reader.readexactly(size)


class _Recording:
    """One utterance's chunks. After a fault the rest are dropped, and the transcript is empty."""

    def __init__(self) -> None:
        self.deadline = asyncio.get_running_loop().time() + limits.UPLOAD_S
        self._form: tuple[int, int, int] | None = None
        self._parts: list[Floats] | None = []
        self._seconds = 0.0

    def add(self, chunk: AudioChunk) -> None:
        if self._parts is None:
            return
        try:
            if self._form is None:
                self._form = (chunk.rate, chunk.width, chunk.channels)
                self._pcm, self._converter = Pcm(chunk.width, chunk.channels), Converter(chunk.rate)
            if self._form != (chunk.rate, chunk.width, chunk.channels):
                raise AudioError("The audio's format changed.")
            samples = self._pcm.unpack(chunk.audio)
            self._seconds += len(samples) / chunk.rate
            if self._seconds > MAX_CLIP_S:
                raise TooLongError(f"The limit for an utterance is {MAX_CLIP_S} s.")
            if len(converted := self._converter.convert(samples)):
                self._parts.append(converted)
        except AudioError as error:
            logging.getLogger("wordshape").warning(f"Wyoming: {error}")
            self._parts = None

    def word(self, recognizer: Recognizer) -> str | None:
        if not self._parts:
            return None
        samples = np.concatenate([*self._parts, self._converter.convert(np.empty(0), last=True)])
        return recognizer.recognize(samples[: MAX_CLIP_S * RATE], RATE).word


class _Conversation:
    def __init__(
        self,
        recognizer: Recognizer,
        options: WyomingOptions,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._recognizer, self._options, self._writer = recognizer, options, writer
        self._reader = cast(asyncio.StreamReader, _Bounded(reader))
        self._recording: _Recording | None = None

    async def run(self) -> None:
        # The package trusts an event's fields, so a malformed one can raise any of these.
        with suppress(TimeoutError, EOFError, LookupError, TypeError, AttributeError, ValueError, RecursionError):
            while event := await self._next_event():
                await self._handle(event)
                await asyncio.sleep(0)  # buffered events are read without waiting, and other clients need a turn
        if self._recording:  # a client that is waiting for a transcript always gets one
            await self._send(Transcript(text="").event())

    async def _next_event(self) -> Event | None:
        deadline = asyncio.get_running_loop().time() + limits.IDLE_S
        async with asyncio.timeout_at(min(deadline, self._recording.deadline) if self._recording else deadline):
            return await async_read_event(self._reader)

    async def _handle(self, event: Event) -> None:
        if Describe.is_type(event.type):
            await self._send(self._info().event())
        elif Ping.is_type(event.type):
            await self._send(Pong(Ping.from_event(event).text).event())
        elif AudioStart.is_type(event.type):
            self._recording = _Recording()
        elif AudioChunk.is_type(event.type):
            self._recording = self._recording or _Recording()
            self._recording.add(AudioChunk.from_event(event))
        elif AudioStop.is_type(event.type):
            word = await asyncio.to_thread((self._recording or _Recording()).word, self._recognizer)
            self._recording = None
            await self._send(Transcript(text=self._options.sentences.get(word, word) if word else "").event())

    async def _send(self, event: Event) -> None:
        async with asyncio.timeout(limits.IDLE_S):
            await async_write_event(event, self._writer)

    def _info(self) -> Info:
        about = ("wordshape", Attribution("wordshape", ""), True, "Words that you taught it", version("wordshape"))
        return Info(asr=[AsrProgram(*about, models=[AsrModel(*about, languages=list(self._options.languages))])])
