"""Stretches of long recordings, for a page to play."""

from dataclasses import replace

from wordshape.audio import wav_bytes
from wordshape.corpus import Clip
from wordshape.names import MAX_SOUND_S

_CONTEXT_S = 0.7


def in_context(recording: Clip, start_s: float | None, end_s: float | None) -> bytes:
    """A WAV of the stretch, with a little of what comes before and after."""
    start_s = max((start_s or 0) - _CONTEXT_S, 0)
    end_s = min((end_s or MAX_SOUND_S) + _CONTEXT_S, start_s + MAX_SOUND_S)
    return wav_bytes(replace(recording, start_s=start_s, end_s=end_s, overshoot_s=MAX_SOUND_S).load())


def clock(seconds: float | None) -> str:
    """A time as players show it, such as 1:02:03.4."""
    minutes, tenths = divmod(round(10 * (seconds or 0)), 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)) + f":{tenths / 10:04.1f}"
