"""What a user asks to have done with a score. The command, Python and the server all pass this one type."""

import math
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

from notula.errors import UsageError
from notula.notation.intervals import parse_interval, parse_key
from notula.notation.target_instruments import find_instrument
from notula.requests import require

Paper = Literal["a4", "letter"]
PAPERS: dict[Paper, tuple[float, float]] = {"a4": (210, 297), "letter": (215.9, 279.4)}  # in millimetres
AUDIO_SUFFIXES = (".wav", ".mp3")
MIDI_SUFFIXES = (".mid", ".midi")
_BEATS_A_MINUTE, _PERCENT = (20, 400), (10, 400)


class Tempo(NamedTuple):
    amount: float
    is_share: bool  # of the written tempo; otherwise it is beats a minute


@dataclass(frozen=True)
class OutputOptions:
    """Plain values, as a user types them. Making one checks them, and raises `UsageError`."""

    transpose: str | int | None = None  # an interval such as "-m3", or semitones
    to_key: str | None = None  # such as "Eb" or "F#m"
    to_instrument: str | None = None  # such as "Bb trumpet"
    voices: bool = False  # one staff for each voice
    parts: tuple[str, ...] = ()  # names or numbers; none means all
    paper: Paper = "a4"
    tempo: str | float | None = None  # beats a minute at the start, or a share of the written tempo such as "75%"
    chords: bool = True  # play the chord symbols where nothing else accompanies
    practice: bool = False  # beside the whole, a recording for each voice with the others soft

    def __post_init__(self) -> None:
        names = [self.parts] if isinstance(self.parts, str | int) else self.parts
        object.__setattr__(self, "parts", tuple(map(str, names)))
        object.__setattr__(self, "paper", str(self.paper).lower())
        if self.paper not in PAPERS:
            raise UsageError(f"the paper is a4 or letter, not {self.paper!r}")
        if self.transpose is not None and self.to_key is not None:
            raise UsageError("give either an interval to transpose by or a key to go to, not both")
        checks = (parse_interval, parse_key, find_instrument, parse_tempo)
        for check, value in zip(checks, (self.transpose, self.to_key, self.to_instrument, self.tempo), strict=True):
            if value is not None:
                check(str(value))

    def chosen(self) -> dict[str, object]:
        """Those that are not at their defaults, as JSON holds them."""
        values = {own.name: getattr(self, own.name) for own in fields(self) if getattr(self, own.name) != own.default}
        return values | ({"parts": list(self.parts)} if self.parts else {})

    def check_format(self, suffix: str) -> None:
        """Refuse what this format could only pass over."""
        if suffix.lower() in AUDIO_SUFFIXES:
            require("audio", "soundfile")
        if self.practice and suffix.lower() not in AUDIO_SUFFIXES:
            raise UsageError("practice tracks are audio: choose mp3 or wav")
        if self.tempo is not None and suffix.lower() not in (*MIDI_SUFFIXES, *AUDIO_SUFFIXES):
            raise UsageError("a tempo sets the speed of audio and MIDI: choose mp3, wav or mid")


def parse_tempo(text: str) -> Tempo:
    is_share = text.strip().endswith("%")
    try:
        amount = float(text.strip().removesuffix("%").removesuffix("bpm"))
    except ValueError:
        amount = math.nan
    least, most = _PERCENT if is_share else _BEATS_A_MINUTE
    if not least <= amount <= most:
        limits = "{} to {} beats a minute, or {}% to {}%".format(*_BEATS_A_MINUTE, *_PERCENT)
        raise UsageError(f"{text!r} is not a tempo such as 90 or 75%: give {limits}")
    return Tempo(amount / 100 if is_share else amount, is_share)
