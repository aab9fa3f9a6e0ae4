"""The notes of a MIDI file, as plain rows. Each track and channel is a part."""

from pathlib import Path

import mido

from notula.errors import InputError
from notula.tunes.notes import NoteRow, Place, ScoreRows

SUFFIXES = (".mid", ".midi")
_DRUMS = 9  # their channel
_MOST_BYTES = 20_000_000  # a symphony has about one million
_TOGETHER = 1 / 16  # quarter notes; a player's chord is never struck quite at once
_SOUNDING = 0.75  # of a played note's length; the rest may overlap the next note


def midi_rows(path: Path) -> ScoreRows:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(path, f"more than {_MOST_BYTES // 10**6} MB of MIDI")
    with path.open("rb") as content:
        try:
            file = mido.MidiFile(file=content, clip=True)
        except Exception:  # mido's errors share no base class
            raise InputError(path, "not a MIDI file, or a damaged one") from None
    parts: dict[tuple[int, int], int] = {}
    notes = []
    for number, track in enumerate(file.tracks):
        struck: dict[tuple[int, int], float] = {}
        now, chord = 0.0, -1.0
        for message in track:
            now += message.time / max(1, file.ticks_per_beat)
            if message.type not in ("note_on", "note_off") or message.channel == _DRUMS:
                continue
            if (onset := struck.pop((message.channel, message.note), now)) < now:
                place = Place(1, 0, parts.setdefault((number, message.channel), len(parts) + 1))
                notes.append(NoteRow(0, 1, 1, onset, _SOUNDING * (now - onset), message.note, False, place))
            if message.type == "note_on" and message.velocity:
                chord = struck[message.channel, message.note] = chord if now - chord < _TOGETHER else now
    return ScoreRows("", [""] * len(parts), 1, sorted(notes, key=lambda note: note.onset), [])
