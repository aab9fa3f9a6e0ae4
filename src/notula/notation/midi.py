"""The writer of Standard MIDI Files: a track for tempo and metre, and one for each staff."""

import math
import struct
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import IO

from notula.notation.intervals import Interval, playable_key
from notula.notation.midi_channels import DRUM_CHANNEL, Outlet, assign_outlets
from notula.notation.music import Bar, Part
from notula.notation.playing.notes import PlayedNote
from notula.notation.playing.performance import Performance, Syllable, Track
from notula.notation.playing.ticks import QUARTER
from notula.notation.score_data import ScoreData

_NOTE_OFF, _NOTE_ON, _CONTROL, _PROGRAM = 0x80, 0x90, 0xB0, 0xC0
_SUSTAIN = 64
_TEXT, _NAME, _LYRIC, _MARKER, _PORT, _END, _TEMPO, _METRE, _KEY = 0x01, 0x03, 0x05, 0x06, 0x21, 0x2F, 0x51, 0x58, 0x59
_SLOWEST = 2**24 - 1  # microseconds for a quarter note


class _Rank(IntEnum):
    """The order of events at one tick."""

    SETTING = 0
    RELEASE = 1
    PEDAL = 2
    STRIKE = 3


_Event = tuple[int, _Rank, bytes]  # a tick, and a message. Several messages are joined by a delay of zero.


def write_midi(score: ScoreData, performance: Performance, file: IO[bytes]) -> None:
    chunks = [_chunk(list(_conductor(score, performance)), performance.length)]
    outlets = assign_outlets([track.program for track in performance.tracks])
    for track, outlet in zip(performance.tracks, outlets, strict=True):
        notes = _without_overlaps(track.notes)
        for staff in range(track.part.staves if track.part else 1):
            events = [*_settings(track, outlet, performance), *_notes(notes, staff, track.program, outlet)]
            events += [_syllable(syllable) for syllable in track.syllables if syllable.staff == staff]
            if staff == 0:
                events += _pedalling(track, outlet)
            chunks.append(_chunk(events, performance.length))
    file.write(struct.pack(">4sIHHH", b"MThd", 6, 1, len(chunks), QUARTER))
    file.writelines(chunks)


def _conductor(score: ScoreData, performance: Performance) -> Iterator[_Event]:
    if score.title:
        yield _text(0, _NAME, score.title)
    for tick, tempo in performance.tempos:
        yield _meta(tick, _TEMPO, min(round(60e6 / tempo), _SLOWEST).to_bytes(3))
    metre = None
    for played in performance.bars:
        bar = score.bars[played.number]
        if bar.movement and played.turn == 1:
            yield _text(played.start, _MARKER, bar.movement)
        if (own := _metre(bar)) != metre:
            metre = own
            yield _meta(played.start, _METRE, own)


def _metre(bar: Bar) -> bytes:
    """A bar of another length than its metre, such as a pickup, gets its own, or all later barlines would be off."""
    unit = max(bar.metre.unit, (bar.length / 4).denominator)
    beats = min(max(int(bar.length * unit / 4), 1), 255)
    return bytes([beats, int(math.log2(unit)), 24, 8])  # with a click on each quarter note, which has eight 32nds


def _settings(track: Track, outlet: Outlet, performance: Performance) -> Iterator[_Event]:
    if track.name:
        yield _text(0, _NAME, track.name)
    yield _meta(0, _PORT, bytes([min(outlet.port, 127)]))
    yield 0, _Rank.SETTING, bytes([_PROGRAM | outlet.channel, max(track.program - 1, 0)])
    if track.part and track.program:
        keys, shown = _sounding_keys(track.part), None
        for bar in performance.bars:
            if keys[bar.number] != shown:
                shown = keys[bar.number]
                yield _meta(bar.start, _KEY, struct.pack("bB", shown, 0))


def _sounding_keys(part: Part) -> list[int]:
    return [playable_key(key + Interval(*part.transposition).fifths) for key in part.keys_in_force()]


def _without_overlaps(notes: list[PlayedNote]) -> list[PlayedNote]:
    """A channel can hold a key only once, and the first release would end both notes."""
    result = list(notes)
    latest: dict[int, int] = {}
    for place, note in enumerate(notes):
        if note.key in latest and (earlier := result[latest[note.key]]).stop > note.start:
            stop = max(earlier.stop, note.stop)
            result[place] = note._replace(stop=stop)
            result[latest[note.key]] = earlier._replace(stop=note.start if earlier.start < note.start else stop)
        latest[note.key] = place
    return result


def _notes(notes: list[PlayedNote], staff: int, program: int, outlet: Outlet) -> Iterator[_Event]:
    # A program change acts only on later notes, so on a contested channel each note can name its own sound.
    naming = bytes([_PROGRAM | outlet.channel, program - 1, 0]) if outlet.contested else b""
    for note in notes:
        if note.staff == staff:
            channel = DRUM_CHANNEL if note.drum else outlet.channel
            yield note.start, _Rank.STRIKE, naming + bytes([_NOTE_ON | channel, note.key, note.velocity])
            yield max(note.stop, note.start + 1), _Rank.RELEASE, bytes([_NOTE_OFF | channel, note.key, 0])


def _pedalling(track: Track, outlet: Outlet) -> Iterator[_Event]:
    for span in track.pedalling:
        yield span.start, _Rank.PEDAL, bytes([_CONTROL | outlet.channel, _SUSTAIN, 127])
        yield span.stop, _Rank.RELEASE, bytes([_CONTROL | outlet.channel, _SUSTAIN, 0])


def _syllable(syllable: Syllable) -> _Event:
    """A word's last syllable ends in a space. A verse that is not sung goes in as plain text."""
    lyric = syllable.lyric
    text = lyric.text + (" " if lyric.syllabic in ("single", "end") else "")
    return (
        _text(syllable.tick, _LYRIC, text) if syllable.sung else _text(syllable.tick, _TEXT, f"{lyric.verse}. {text}")
    )


def _text(tick: int, kind: int, text: str) -> _Event:
    return _meta(tick, kind, text.encode(errors="replace"))


def _meta(tick: int, kind: int, content: bytes) -> _Event:
    return tick, _Rank.SETTING, bytes([0xFF, kind]) + _number(len(content)) + content


def _chunk(events: list[_Event], length: int) -> bytes:
    events.sort(key=lambda event: event[:2])
    events.append(_meta(max(length, events[-1][0] if events else 0), _END, b""))
    content, now = bytearray(), 0
    for tick, _, message in events:
        content += _number(tick - now) + message
        now = tick
    return struct.pack(">4sI", b"MTrk", len(content)) + content


@cache
def _number(value: int) -> bytes:
    """Seven bits to a byte, with the top bit set in all but the last."""
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))
