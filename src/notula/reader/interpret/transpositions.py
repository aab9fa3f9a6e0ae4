"""Each part's transposition: what its name implies, checked against the key signatures beside it."""

from collections import Counter
from typing import NamedTuple

from notula.notation.instrument_list import AT_PITCH, DRUMS, PIANO
from notula.notation.instruments import Name, read_name
from notula.notation.intervals import Interval, simplest_key
from notula.notation.music import Part
from notula.reader.interpret.clefs import TREBLE, BarClefs
from notula.reader.interpret.parts import Lineup
from notula.reader.interpret.players import part_name, reads_an_octave_down
from notula.reader.interpret.timeline import PrintedBar

_NO_SIGNATURE = ("brass.", "drum.")  # older scores give these none, whatever the key
_USUAL_KEYS = (-2, 3, -3, -1, 0)  # B flat, A, E flat, F and C
_FLAT_SIGN = -7  # what a lost flat takes from a key
_OCTAVE_DOWN = (-7, -12)
_ENSEMBLE = 5  # parts; among so many, a signature of its own marks a transposing instrument


class NamedParts(NamedTuple):
    parts: list[Part]  # without measures
    unsure: list[int]  # the parts whose transposition is a guess


class _Entry(NamedTuple):
    """A part where it first plays."""

    player: Name
    transposition: Interval  # by its name alone
    key: int | None  # nothing if its signature says nothing
    piece: int


def name_parts(
    lineup: Lineup, players: list[Name], bars: list[PrintedBar], keys: list[list[int]], clefs: list[list[BarClefs]]
) -> NamedParts:
    """Each part under its first printed name."""
    entries = _entries(lineup, players, bars, keys)
    named = NamedParts([], [])
    for number, (entry, staves) in enumerate(zip(entries, lineup.staff_counts, strict=True)):
        transposition, sure = _checked(entry, [other for other in entries if other.piece == entry.piece])
        track = lineup.parts.index(number)
        (_, lines), _ = lineup.looks[track].kinds.most_common(1)[0]
        program = entry.player.instrument.program if entry.player.instrument else PIANO
        name, lines = part_name(lineup, number), lines if staves == 1 else 5
        steps = transposition.degrees, transposition.semitones
        is_low = staves == 1 and reads_an_octave_down(entry.player, lineup.looks[track])
        if is_low and all(own.clef == TREBLE for bar in clefs[track] for own in bar):
            steps = _OCTAVE_DOWN
        named.parts.append(Part(name, staves, [], lines, program, steps, sound=entry.player.sound))
        if not sure:
            named.unsure.append(number)
    return named


def _entries(lineup: Lineup, players: list[Name], bars: list[PrintedBar], keys: list[list[int]]) -> list[_Entry]:
    starts: dict[int, tuple[int, int]] = {}  # each track's first bar, and the start of that piece
    piece = 0
    for index, bar in enumerate(bars):
        piece = piece if bar.movement is None else index
        for track in bar.tracks if bar.opens else ():
            starts.setdefault(track, (index, piece))

    entries = []
    for part, player in enumerate(players):
        track = lineup.parts.index(part)
        (index, piece), clef = starts.get(track, (0, 0)), lineup.looks[track].clef_sign
        unpitched = clef not in ("G", "F", "C") or (player.instrument and player.instrument.program == DRUMS)
        key = None if unpitched else keys[track][index]
        entries.append(_Entry(player, player.transposition(treble=clef == "G"), key, piece))
    return entries


def _checked(entry: _Entry, ensemble: list[_Entry]) -> tuple[Interval, bool]:
    """The transposition, and whether it is sure."""
    if _is_in_c(ensemble):
        if not entry.transposition.fifths:  # those that are written whole octaves off stay so
            return entry.transposition, True
        if any(own.key for own in ensemble):
            return AT_PITCH, True
        # A transposed score may also go without signatures, and then names the key of each such instrument.
        all_named = all(own.player.key is not None for own in ensemble if own.transposition.fifths)
        return entry.transposition if all_named else AT_PITCH, False
    concert = _concert_key(ensemble)
    if concert is None or entry.key is None or _may_lack_a_signature(entry):
        return entry.transposition, True
    implied = simplest_key(concert - entry.key)
    if implied == simplest_key(entry.transposition.fifths):
        return entry.transposition, True
    instrument = entry.player.instrument
    if not instrument:
        if implied not in _USUAL_KEYS or entry.key == 0 or len(ensemble) < _ENSEMBLE:
            return AT_PITCH, True
        return read_name("horn")._replace(key=implied).transposition(), False  # as most do, it sounds lower
    key_is_open = instrument.lowest_key is not None and entry.player.key in (None, implied - _FLAT_SIGN)
    if key_is_open and implied in _USUAL_KEYS:
        return entry.player._replace(key=implied).transposition(treble=True) if implied else AT_PITCH, True
    return entry.transposition, False


def _may_lack_a_signature(entry: _Entry) -> bool:
    return entry.key == 0 and entry.player.sound.startswith(_NO_SIGNATURE)


def _concert_key(ensemble: list[_Entry]) -> int | None:
    """The key that most parts sound in. Those that do not transpose break a tie."""
    votes: Counter[int] = Counter()
    for entry in ensemble:
        if entry.key is not None and not _may_lack_a_signature(entry):
            votes[simplest_key(entry.key + entry.transposition.fifths)] += 2 if entry.transposition.fifths else 3
    return votes.most_common(1)[0][0] if votes else None


def _is_in_c(ensemble: list[_Entry]) -> bool:
    """Whether instruments of different keys all have one signature."""
    telling = [entry for entry in ensemble if entry.key is not None and not _may_lack_a_signature(entry)]
    return len({entry.key for entry in telling}) == 1 and len({entry.transposition.fifths for entry in telling}) > 1
