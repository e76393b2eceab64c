"""Speech-to-text and wake words for Home Assistant, over the Wyoming protocol."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import groupby

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_write_event
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

from wordshape.arrays import Floats
from wordshape.audio import Converter, Pcm
from wordshape.corpus import clean_label
from wordshape.errors import AudioError
from wordshape.listen import Spotter
from wordshape.listen.commands import Command
from wordshape.recognizer import Recognizer
from wordshape.serve import limits
from wordshape.serve.assistant import WyomingOptions
from wordshape.serve.events import Inbox

_READ_BYTES = 2**16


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


class _Audio:
    """One stream's chunks, as mono samples at 16 kHz."""

    def __init__(self) -> None:
        self._form: tuple[int, int, int] | None = None

    def samples(self, chunk: AudioChunk | None) -> Floats:
        """None ends the stream."""
        if chunk is None:
            return self._converter.convert(np.empty(0), last=True) if self._form else np.empty(0, np.float32)
        if self._form is None:
            self._pcm = Pcm(chunk.width, chunk.channels)
            self._converter: Converter = Converter(chunk.rate)
            self._form = (chunk.rate, chunk.width, chunk.channels)
        if self._form != (chunk.rate, chunk.width, chunk.channels):
            raise AudioError("The audio's format changed.")
        return self._converter.convert(self._pcm.unpack(chunk.audio))


class _Transcription:
    """Answers exactly once: when the words end, when nobody speaks, or when the stream stops or goes wrong."""

    def __init__(self, recognizer: Recognizer, options: WyomingOptions) -> None:
        self.deadline: float | None = asyncio.get_running_loop().time() + limits.UPLOAD_S
        self.over = False
        self._options, self._audio, self._command = options, _Audio(), Command(recognizer)

    def hear(self, chunks: Sequence[AudioChunk], last: bool) -> list[Event]:
        # Converting and analysing them together takes far less time than one by one.
        for form, run in groupby(chunks, lambda chunk: (chunk.rate, chunk.width, chunk.channels)):
            if not self._command.over:
                self._command.feed(self._audio.samples(AudioChunk(*form, b"".join(chunk.audio for chunk in run))))
        if last:
            self._command.feed(self._audio.samples(None), last=True)
        return self.give_up("") if self._command.over else []

    def give_up(self, reason: str) -> list[Event]:
        self.over = True
        return [Transcript(text=self._options.transcript(self._command.accepted)).event()]


class _Watch:
    """Reports each wake word, for as long as the stream lasts. `names` has the name that each was asked for by."""

    def __init__(self, recognizer: Recognizer, names: dict[str, str]) -> None:
        self.deadline: float | None = None
        self.over = self._detected = False
        self._names, self._audio, self._spotter = names, _Audio(), Spotter(recognizer)

    def hear(self, chunks: Sequence[AudioChunk], last: bool) -> list[Event]:
        return [event for chunk in ([*chunks, None] if last else chunks) for event in self._hear_one(chunk)]

    def _hear_one(self, chunk: AudioChunk | None) -> list[Event]:
        results = self._spotter.feed(self._audio.samples(chunk)) + (self._spotter.finish() if chunk is None else [])
        now_ms = round(1000 * self._spotter.seconds) if chunk is None or chunk.timestamp is None else chunk.timestamp
        events = [Detection(self._names[one.word], now_ms).event() for one in results if one.word in self._names]
        self._detected |= bool(events)
        return events if chunk or self._detected else [NotDetected().event()]

    def give_up(self, reason: str) -> list[Event]:
        self.over = True
        return [Error(reason).event()]


class _Conversation:
    def __init__(
        self,
        recognizer: Recognizer,
        options: WyomingOptions,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._recognizer, self._options, self._writer = recognizer, options, writer
        self._reader, self._inbox = reader, Inbox()
        self._names: dict[str, str] | None = None  # the wake words asked for; None for speech-to-text
        self._job: _Transcription | _Watch | None = None

    async def run(self) -> None:
        # The package trusts an event's fields, so a malformed one can raise any of these.
        with suppress(TimeoutError, EOFError, LookupError, TypeError, AttributeError, ValueError, RecursionError):
            while await self._handle_all(await self._next_events()):
                await asyncio.sleep(0)  # buffered events are read without waiting, and other clients need a turn
        if self._job and not self._job.over:  # a client that is waiting for an answer always gets one
            await self._send(*self._job.give_up("The stream broke off."))

    async def _next_events(self) -> list[Event | None]:
        """All that have come, and at least one. None is the end."""
        deadline = asyncio.get_running_loop().time() + (limits.WAKE_IDLE_S if self._names else limits.IDLE_S)
        async with asyncio.timeout_at(min(deadline, (self._job and self._job.deadline) or deadline)):
            while data := await self._reader.read(_READ_BYTES):
                if events := list(self._inbox.add(data)):
                    return events
        return [None]

    async def _handle_all(self, events: list[Event | None]) -> bool:
        """Whether more may follow. A run of chunks goes to a thread together, since each hand-over takes time."""
        chunks: list[AudioChunk] = []
        for event in events:
            if event and AudioChunk.is_type(event.type):
                chunks.append(AudioChunk.from_event(event))
                continue
            await self._hear(chunks, last=event is not None and AudioStop.is_type(event.type))
            if event is None:
                return False
            await self._handle(event)
            chunks = []
        await self._hear(chunks, last=False)
        return True

    async def _handle(self, event: Event) -> None:
        if Describe.is_type(event.type):
            await self._send(self._options.info().event())
        elif Ping.is_type(event.type):
            await self._send(Pong(Ping.from_event(event).text).event())
        elif Transcribe.is_type(event.type):
            self._names = self._job = None
        elif Detect.is_type(event.type):
            await self._choose(Detect.from_event(event).names or list(self._options.wake))
        elif AudioStart.is_type(event.type):
            self._job = await self._new_job()
        elif AudioStop.is_type(event.type):
            self._job = None

    async def _choose(self, names: list[str]) -> None:
        self._job = None
        self._names = {word: name for name in names if (word := clean_label(name)) in self._options.wake}
        if not self._names:
            await self._send(Error("That wake word is not offered. Give it to `wordshape serve` as --wake.").event())

    async def _new_job(self) -> _Transcription | _Watch | None:
        if self._names is None:
            return _Transcription(self._recognizer, self._options)
        return await asyncio.to_thread(_Watch, self._recognizer, self._names) if self._names else None

    async def _hear(self, chunks: list[AudioChunk], *, last: bool) -> None:
        if not (chunks or last):
            return
        self._job = self._job or await self._new_job()
        if self._job and not self._job.over:
            try:
                await self._send(*await asyncio.to_thread(self._job.hear, chunks, last))
            except AudioError as error:
                logging.getLogger("wordshape").warning(f"Wyoming: {error}")
                await self._send(*self._job.give_up(str(error)))

    async def _send(self, *events: Event) -> None:
        for event in events:
            async with asyncio.timeout(limits.IDLE_S):
                await async_write_event(event, self._writer)
