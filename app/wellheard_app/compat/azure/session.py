"""One WebSocket connection of the Speech SDK: a series of turns, each a stream of audio.

Every stretch of speech becomes an ordinary assessment, whose report goes back as phrases.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, BinaryIO, Protocol

from anyio import move_on_after, to_thread

from wellheard.audio.decoding import MAX_BYTES, MAX_SECONDS
from wellheard.errors import AudioError
from wellheard.text.words import check_text
from wellheard_app.assessments.uploads import Upload
from wellheard_app.compat.azure import messages, phrases
from wellheard_app.compat.azure.messages import Message, ticks
from wellheard_app.compat.azure.options import Options, from_context, read_json, section
from wellheard_app.compat.azure.phrases import Scored
from wellheard_app.compat.azure.stream import AudioStream
from wellheard_app.compat.azure.words import unread_text
from wellheard_app.platform.errors import TooLargeError

# Longer than Azure's, since learners pause within a sentence.
END_SILENCE_S = 1.5
# Nobody reads faster than this, so with less speech the reader is probably still thinking.
FASTEST_WORD_S = 0.18
UNFINISHED_SILENCE_S = 4.5
INITIAL_SILENCE_S = {False: 5.0, True: 15.0}
"""By whether recognition is continuous."""
CHECK_EVERY_S = 0.1
STALLED_AFTER_S = 20
IDLE_AFTER_S = 180
# An endless stream is cut at a short pause once it nears the longest recording.
NEARLY_FULL, FULL = 0.8, 0.98
SHORT_PAUSE_S = 0.3
MAX_JSON_BYTES = 256 << 10
MAX_READ_AHEAD_BYTES = 10 << 20

type Assess = Callable[[Upload, BinaryIO], Awaitable[Scored]]


class Socket(Protocol):
    async def receive(self) -> str | bytes: ...
    async def send(self, text: str, /) -> None: ...


@dataclass
class _Turn:
    request_id: str
    options: Options
    text: str | None
    """What is still to be read of the reference text."""
    audio: AudioStream = field(default_factory=AudioStream)
    has_results: bool = False
    arrivals: list[tuple[float, float]] = field(default_factory=list)
    """At each check for a pause: the seconds of audio held, and the clock."""
    last_message_at: float = field(default_factory=time.monotonic)


class Session:
    def __init__(self, socket: Socket, assess: Assess, query: Mapping[str, str], mode: str) -> None:
        self._socket, self._assess, self._query, self._mode = socket, assess, query, mode
        self._context: dict[str, Any] = {}
        self._is_file = False
        self._turn: _Turn | None = None
        self._request_id = ""
        self._unhandled: deque[str | bytes] = deque()

    async def run(self) -> None:
        """Returns when the client has long been idle."""
        try:
            while True:
                if not self._unhandled:
                    with move_on_after(CHECK_EVERY_S if self._turn else IDLE_AFTER_S):
                        self._unhandled.append(await self._socket.receive())
                if self._unhandled:
                    await self._handle(messages.parse(self._unhandled.popleft()))
                elif not self._turn:
                    return
                if self._turn:
                    await self._end_at_a_pause(self._turn)
        finally:
            self._drop_turn()

    async def fail(self, status: str) -> None:
        """Ends the latest turn with a status that the SDK turns into a cancellation."""
        await self._send("speech.phrase", {"RecognitionStatus": status, "Offset": 0, "Duration": 0})
        await self._send("turn.end", {})

    async def _handle(self, message: Message) -> None:
        if message.path == "audio":
            await self._add_audio(message)
        elif len(message.body) > MAX_JSON_BYTES:
            raise TooLargeError("body_too_large", f"A message is over {MAX_JSON_BYTES >> 10} kB.")
        elif message.path == "speech.context":
            self._context = read_json(message.body)
        elif message.path == "speech.config":
            audio = section(section(read_json(message.body), "context"), "audio")
            self._is_file = section(audio, "source").get("type") == "File"

    async def _add_audio(self, message: Message) -> None:
        if message.request_id != self._request_id:
            await self._start_turn(message.request_id)
        if not (turn := self._turn):
            return  # The client was still sending when its turn ended.
        turn.last_message_at = time.monotonic()
        if not (message.body or message.content_type):
            await self._end_turn(turn)
            return
        turn.audio.add(message.body)
        if turn.audio.fullness > 1.001:
            limits = f"{MAX_SECONDS // 60} minutes or {MAX_BYTES >> 20} MB"
            raise AudioError("audio_too_long", f"The recording is over {limits}.")

    async def _start_turn(self, request_id: str) -> None:
        self._drop_turn()
        self._request_id = request_id
        options = from_context(self._query, self._mode, self._context)
        # A bad text is refused now, not after it has been read aloud.
        if options.upload.text and not self._is_file:
            await to_thread.run_sync(check_text, options.upload.text)
        self._turn = _Turn(request_id, options, options.upload.text)
        await self._send("turn.start", {"context": {"serviceTag": request_id}})

    async def _end_at_a_pause(self, turn: _Turn) -> None:
        now = time.monotonic()
        if now - turn.last_message_at > (STALLED_AFTER_S if turn.audio.size else IDLE_AFTER_S):
            await self._end_turn(turn)
            return
        is_continuous, fullness = turn.options.is_continuous, turn.audio.fullness
        is_due = not turn.arrivals or now - turn.arrivals[-1][1] >= CHECK_EVERY_S
        if not (is_due or fullness > FULL) or not (activity := turn.audio.activity()):
            return
        turn.arrivals.append((turn.audio.seconds, now))
        is_full = fullness > FULL or (fullness > NEARLY_FULL and activity.silence_s > SHORT_PAUSE_S)
        if is_continuous and is_full:
            await self._answer(turn, is_last=False)
        elif not self._is_file and _is_over(turn, *activity):
            if not activity.speech_s:
                await self._answer_silence(turn)
            else:
                await self._answer(turn, is_last=not is_continuous)
            if not is_continuous:
                await self._close_turn(turn)

    async def _end_turn(self, turn: _Turn) -> None:
        activity = turn.audio.activity() if turn.has_results else None
        is_only_a_tail = activity is not None and not activity.speech_s
        if turn.audio.size and not is_only_a_tail:
            await self._answer(turn, is_last=True)
        elif not turn.has_results:
            await self._answer_silence(turn)
        await self._close_turn(turn)

    async def _answer(self, turn: _Turn, *, is_last: bool) -> None:
        start_s = turn.audio.start_s
        reading = asyncio.create_task(self._read_ahead())
        try:
            with closing(turn.audio.take()) as file:
                scored = await self._assess(replace(turn.options.upload, text=turn.text), file)
        finally:
            if not reading.cancel():
                reading.result()  # Raises if the client has gone.
        found = await to_thread.run_sync(phrases.describe, scored, turn.options, start_s, is_last)
        if not turn.has_results and found[0]["RecognitionStatus"] == "Success":
            await self._send("speech.startDetected", {"Offset": found[0]["Offset"]})
        for phrase in found:
            await self._send("speech.phrase", phrase)
        if turn.text:
            turn.text = unread_text(turn.text, scored.report) or turn.options.upload.text
        turn.has_results, turn.last_message_at = True, time.monotonic()
        turn.arrivals.clear()

    async def _read_ahead(self) -> None:
        """While a recording waits in the queue. An unread socket would miss its pings and close."""
        held = sum(map(len, self._unhandled))
        while held < MAX_READ_AHEAD_BYTES:
            self._unhandled.append(await self._socket.receive())
            held += len(self._unhandled[-1]) + 1

    async def _answer_silence(self, turn: _Turn) -> None:
        times = {"Offset": ticks(turn.audio.start_s), "Duration": ticks(turn.audio.seconds)}
        turn.audio.take().close()
        turn.has_results = True
        turn.arrivals.clear()
        await self._send("speech.phrase", {"RecognitionStatus": "InitialSilenceTimeout", **times})

    async def _close_turn(self, turn: _Turn) -> None:
        # Rounded up, since the SDK counts whole milliseconds.
        end = {"Offset": ticks(ceil(1000 * (turn.audio.start_s + turn.audio.seconds)) / 1000)}
        self._drop_turn()
        if turn.options.is_continuous:  # Or the SDK sends what follows the last phrase again.
            last = {"RecognitionStatus": "EndOfDictation", **end, "Duration": 0}
            await self._send("speech.phrase", last)
        await self._send("speech.endDetected", end)
        await self._send("turn.end", {})

    def _drop_turn(self) -> None:
        if self._turn:
            self._turn.audio.close()
        self._turn = None

    async def _send(self, path: str, body: dict[str, Any]) -> None:
        await self._socket.send(messages.compose(path, self._request_id, body))


def _is_over(turn: _Turn, speech_s: float, silence_s: float) -> bool:
    """Whether the silence has lasted long enough, both in the audio and by the clock.

    A recording is sent faster than it plays, so its pauses pass quickly and it is scored whole.
    """
    options = turn.options
    if not speech_s:
        needed_s = options.initial_silence_s or INITIAL_SILENCE_S[options.is_continuous]
    elif turn.audio.seconds - silence_s < FASTEST_WORD_S * len((turn.text or "").split()):
        needed_s = options.end_silence_s or UNFINISHED_SILENCE_S
    else:
        needed_s = options.end_silence_s or END_SILENCE_S
    if silence_s < needed_s:
        return False
    began_s = turn.audio.seconds - silence_s
    began_at = next(clock for held_s, clock in turn.arrivals if held_s >= began_s)
    return time.monotonic() - began_at >= needed_s
