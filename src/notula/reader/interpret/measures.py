"""Fill the parts with their notes, bar by bar."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from statistics import mode

from notula.notation.building import bar_rest, home_staff
from notula.notation.graph import Edge
from notula.notation.instruments import DRUMS, PIANO
from notula.notation.music import Chord, Clef, ClefChange, Measure, Metre, Part
from notula.reader.interpret.directions import Directions
from notula.reader.interpret.drums import DrumKit
from notula.reader.interpret.form import SettledBar
from notula.reader.interpret.frame import Frame
from notula.reader.interpret.lyrics import Lyrics
from notula.reader.interpret.pitch import BarContext, Speller
from notula.reader.interpret.repeats import repeated_bar, with_beats_repeated
from notula.reader.interpret.slurs import SlurEnds, Slurs, slur_ends
from notula.reader.interpret.tablature import add_tablature, tuning_of
from notula.reader.interpret.timed import TimedBar
from notula.reader.interpret.voices import Chords, voice_part
from notula.reader.real_bars import has_chord_symbols
from notula.reader.record import Id, PageRecord, SeenEvent

# An event without a time is a grace note if its log odds of being there, and of being small, are above these.
_GRACE_PRESENCE, _GRACE_SMALLNESS = 0.5, -2.0
_GUITAR = 25  # in General MIDI; for tablature whose name says nothing else
_COURTESY_CLEF = 4.0  # in a bar without notes, a clef this near its end is for the next bar

SymbolNumbers = Callable[[PageRecord, Id], int]  # from an id on a page to a number in the graph


@dataclass
class FilledParts:
    parts: list[Part]
    chords: Chords  # what each event has become
    edges: list[Edge]  # the ties and tuplets, which the records alone do not settle


def fill_parts(frame: Frame, settled: list[SettledBar], numbers: SymbolNumbers, start: int = 0) -> FilledParts:
    """With the notes of these bars, the first of which has the place `start` in the frame."""
    writers = [_PartWriter(frame, number) for number in range(len(frame.parts))]
    chords: Chords = {}
    edges: list[Edge] = []
    system, ends = None, {}
    for index, bar in enumerate(settled, start):
        printed = bar.timed.printed
        if printed.system is not system:
            system, ends = printed.system, slur_ends(printed.system)
        symbol_of = partial(numbers, printed.page)
        for writer in writers:
            chords |= writer.add(index, bar, ends, symbol_of)
        marked = ((own.event.symbol, own.number) for own in bar.timed.rhythm.placed if own.number)
        edges += [Edge(symbol_of(symbol.id), symbol_of(number.id), "tuplet") for symbol, number in marked]
    edges += [Edge(first.symbol, last.symbol, "tie") for writer in writers for first, last in writer.speller.ties]
    return FilledParts([writer.finish() for writer in writers], chords, edges)


class _PartWriter:
    def __init__(self, frame: Frame, number: int) -> None:
        self.frame, self.part = frame, replace(frame.parts[number], measures=[])
        self.tracks = [track for track, part in enumerate(frame.lineup.parts) if part == number]
        if any(frame.clefs[track][0][0].clef.sign == "percussion" for track in self.tracks):
            self.part.program = DRUMS
        staves = (
            system.staves[own.index(track)]
            for system, own in frame.lineup.tracks.items()
            for track in self.tracks
            if track in own
        )
        self.printed_staves = list(staves)
        if self.part.staves == 1 and self.printed_staves[0].kind == "tablature":
            self.part.tablature = {0: tuning_of(self.printed_staves[0].lines, self.part.name, frame.bars)}
        if self.part.program == PIANO and (self.part.tablature or self._strings_under()):
            self.part.program = _GUITAR
        self.speller = Speller(self.part.lines, self._drum_kit(), self.part.tablature.get(0))
        self.slurs, self.lyrics, self.directions = Slurs(), Lyrics(), Directions()
        self.shown_clefs: dict[int, Clef] = {}  # by staff
        self.own_metres: dict[int, Metre] = {}  # by staff
        self.lengths: list[Fraction] = []  # of the part's measures

    def _strings_under(self) -> int:
        """Of the tablature under the part's one staff, if it has any."""
        counts = [staff.tablature.lines for staff in self.printed_staves if staff.tablature]
        return mode(counts) if counts and self.part.staves == 1 else 0

    def _drum_kit(self) -> DrumKit | None:
        clefs = (own.clef for track in self.tracks for bar in self.frame.clefs[track] for own in bar)
        if all(clef.sign != "percussion" for clef in clefs):
            return None
        events = (e for bar in self.frame.bars for e in bar.seen.events if bar.tracks[e.staff] in self.tracks)
        return DrumKit(self.part.name, self.part.lines, events)

    def add(self, index: int, settled: SettledBar, ends: SlurEnds, symbol_of: Callable[[Id], int]) -> Chords:
        timed, length = settled.timed, settled.bars[0].length
        staves = {staff: self.tracks.index(own) for staff, own in enumerate(timed.printed.tracks) if own in self.tracks}
        keys = [self.frame.keys[track][index] for track in self.tracks]
        chords = _chords(timed, staves, length)
        self.speller.spell(chords, BarContext(staves, keys, partial(self.frame.clef_at, index), length, symbol_of))
        for event, chord in chords.items():
            if event.rest and not chord.grace:
                chord.symbol = symbol_of(event.rest.id)
        if timed.printed.opens:
            self.slurs.new_system()
        self.slurs.add(chords, ends)
        self.lyrics.add(chords)
        _mark_cues(list(chords.values()))

        measure = Measure(list(chords.values()), self._clef_changes(index, chords))
        if any(event.is_slash for event in chords) and not has_chord_symbols(timed.printed.system):
            measure.chords = with_beats_repeated(measure.chords)  # under chord symbols, slashes keep time
        if not self.part.measures or keys != [self.frame.keys[track][index - 1] for track in self.tracks]:
            measure.key, measure.other_keys = keys[0], {staff: key for staff, key in enumerate(keys) if key != keys[0]}
        if timed.metre_printed:
            self.own_metres = {
                staff: metre
                for staff, track in enumerate(self.tracks)
                if (metre := timed.printed.own_metres.get(track))
            }
        measure.metres = {staff: own for staff, own in self.own_metres.items() if own.length == timed.metre.length}
        if timed.printed.movement is not None:
            self.directions.end_piece()
        self.directions.add(measure, chords, timed.seen, staves, length, keys[0])
        self._fill_empty_staves(measure, timed, staves, length)
        self.part.measures.append(measure)
        for _ in settled.bars[1:]:
            rests = [bar_rest(staff, length) for staff in range(self.part.staves)]
            self.part.measures.append(Measure(rests, metres=measure.metres))
        self.lengths += [length] * len(settled.bars)
        return chords

    def finish(self) -> Part:
        self.directions.finish()
        if strings := self._strings_under():
            add_tablature(self.part, strings)
        return self.part

    def _fill_empty_staves(self, measure: Measure, timed: TimedBar, staves: dict[int, int], length: Fraction) -> None:
        repeated = {staves[sign.staff]: sign.bars for sign in timed.seen.bar_repeats if sign.staff in staves}
        playing = any(placed.event.staff in staves for placed in timed.rhythm.placed)
        for staff in range(self.part.staves):
            if any(staff in (chord.staff, home_staff(chord.voice)) for chord in measure.chords):
                continue
            if (back := repeated.get(staff)) and back <= len(self.lengths) and self.lengths[-back] == length:
                measure.chords += repeated_bar(self.part.measures[-back], staff)
            elif not playing or staff not in staves.values():  # else the other hand plays, and no rest is printed
                measure.chords.append(bar_rest(staff, length))

    def _clef_changes(self, index: int, chords: Chords) -> list[ClefChange]:
        changes = []
        for staff, track in enumerate(self.tracks):
            for onset, clef in sorted(self._clefs_by_time(track, index, chords).items()):
                if self.shown_clefs.get(staff) != clef:
                    changes.append(ClefChange(onset, staff, clef))
                    self.shown_clefs[staff] = clef
        return changes

    def _clefs_by_time(self, track: int, index: int, chords: Chords) -> dict[Fraction, Clef]:
        """A clef takes effect at the next note on its staff, which may be in a later bar."""
        printed, clefs = self.frame.bars[index], self.frame.clefs[track][index]
        if len(clefs) == 1:
            return {Fraction(0): clefs[0].clef}
        notes = [(event.x, chord.onset) for event, chord in chords.items() if _touches(event, track, printed.tracks)]
        first_note = min((x for x, _ in notes), default=printed.seen.right - _COURTESY_CLEF)
        by_time = {}
        for start, clef in clefs:
            onset = Fraction(0) if start < first_note else min((time for x, time in notes if x > start), default=None)
            if onset is not None:
                by_time[onset] = clef
        return by_time


def _chords(timed: TimedBar, staves: dict[int, int], length: Fraction) -> Chords:
    placed = [own for own in timed.rhythm.placed if own.event.staff in staves]
    rests = [rest for rest in timed.bar_rests if rest.staff in staves]
    with_a_time = {own.event for own in placed}
    graces = [
        event
        for event in timed.seen.events
        if event.staff in staves and event not in with_a_time
        if event.presence > _GRACE_PRESENCE and event.smallness > _GRACE_SMALLNESS
    ]
    return voice_part(placed, graces, rests, staves, length)


def _touches(event: SeenEvent, track: int, tracks: list[int]) -> bool:
    """A chord may have heads on two staves."""
    return any(tracks[staff] == track for staff in [head.staff for head in event.heads] or [event.staff])


def _mark_cues(chords: list[Chord]) -> None:
    """Small notes show another player's music if their own staff rests meanwhile."""
    for chord in (chord for chord in chords if chord.small):
        meanwhile = [own for own in chords if own.staff == chord.staff and own.onset <= chord.onset < own.end]
        full_size = [own for own in meanwhile if not own.small]
        chord.cue = bool(full_size) and not any(own.heads for own in full_size)
