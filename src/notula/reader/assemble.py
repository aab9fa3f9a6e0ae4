"""Stage 7: one score from all the systems."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from notula.notation.graph import Edge, Graph
from notula.notation.instruments import DRUMS
from notula.notation.music import Bar, Chord, Clef, ClefChange, EndingStop, Measure, Part
from notula.reader.directions import Directions
from notula.reader.doubts import judge, measure_bar
from notula.reader.keys import BASS, TREBLE, decode_clefs, decode_keys
from notula.reader.metre import Memory, Timed, time_bars
from notula.reader.parts import line_up, name_parts
from notula.reader.pitch import Speller
from notula.reader.records import SeenBar, SeenHead, SeenSystem
from notula.reader.timeline import Slot, lay_out
from notula.reader.voices import VOICES_ON_A_STAFF, Sounded, voice_part


class Assembler:
    def __init__(self, systems: list[SeenSystem], graph: Graph, memory: Memory | None = None) -> None:
        self.graph, self.lineup, self.memory = graph, line_up(systems), memory
        self.slots = lay_out(systems, self.lineup)
        self.clefs = [
            decode_clefs(
                self.slots,
                track,
                BASS if self.lineup.staff_in_part(track) else TREBLE,
                keyboard=self.lineup.sizes[part] > 1,
            )
            for track, part in enumerate(self.lineup.parts)
        ]
        self.keys = decode_keys(self.slots, self.clefs)
        self.parts = name_parts(systems, self.lineup)
        for track, plan in enumerate(self.clefs):
            if plan[0][0][1].sign == "percussion":
                self.parts[self.lineup.parts[track]].program = DRUMS
        self.bars: list[Bar] = []
        self.timed: list[Timed] = []  # for each slot
        self.starts = [0]  # where each slot begins among the bars, since a multi-bar rest makes several

    def run(self) -> tuple[list[Part], list[Bar]]:
        for _ in self.frame():
            pass
        return self.fill(0, len(self.slots)), self.bars

    def frame(self) -> Iterator[None]:
        """Time, number and judge the bars, pausing after each slot."""
        ending = None
        for index, timed in enumerate(time_bars(self.slots, self.lineup.parts, self.memory)):
            slot = self.slots[index]
            self.bars.append(bar := self._bar(slot, timed))
            self._number_ending(slot)
            self._rest_on(bar.rest_bars)
            if ending := bar.ending_start or ending:
                ending = self._close_ending(ending, index)
            self.timed.append(timed)
            self.starts.append(len(self.bars))
            yield

    def fill(self, start: int, stop: int) -> list[Part]:
        """The parts, with the notes of these slots, which have been framed."""
        self.parts = [replace(part, measures=[]) for part in self.parts]
        self.spellers = [Speller(self.graph) for _ in self.parts]
        self.directions = [Directions() for _ in self.parts]
        self.shown: dict[int, Clef] = {}
        self.sounded: Sounded = {}
        for index, timed in enumerate(self.timed[start:stop], start):
            bar, *resting = self.bars[self.starts[index] : self.starts[index + 1]]
            for number, part in enumerate(self.parts):
                part.measures.append(self._measure(number, index, timed, bar.length))
                part.measures += [Measure([_bar_rest(s, bar.length) for s in range(part.staves)]) for _ in resting]
            self.graph.edges += [Edge(p.event.symbol, p.mark.symbol, "tuplet") for p in timed.reading.placed if p.mark]
        for directions in self.directions:
            directions.finish()
        return self.parts

    def _bar(self, slot: Slot, timed: Timed) -> Bar:
        seen, full = slot.seen, timed.metre.length
        known = {} if self.memory is None else self.memory[seen]
        if (key := (id(timed.reading), timed.metre)) not in known:  # the memory keeps that reading alive
            known[key] = _weigh(seen, timed)
        length, measures, probability, doubts = known[key]
        previous = self.bars[-1] if self.bars and slot.movement is None else None
        pickup = length < full and (previous is None or (not previous.pickup and previous.length + length == full))
        return Bar(
            number=(previous.number if previous else 0) + (not pickup),
            page=seen.page,
            box=seen.box,
            length=length,
            metre=timed.metre,
            metre_printed=timed.printed,
            pickup=pickup,
            opens=slot.opens,
            movement=slot.movement,
            repeat_start=slot.repeat_start,
            barline=seen.barline or "barline",
            ending_start=(seen.ending_start,) if seen.ending_start else (),
            rest_bars=seen.rest_bars if seen.rest_bars > 1 and not timed.reading.placed else 0,
            probability=probability,
            measures=measures,
            doubts=doubts,
        )

    def _number_ending(self, slot: Slot) -> None:
        """Endings count upwards, which is surer than their small figures."""
        bar, before = self.bars[-1], self.bars[-2] if len(self.bars) > 1 else None
        bracketed = bar.ending_start or slot.seen.ending_line
        if bracketed and before and before.ending_stop and before.barline == "repeat_end":
            bar.ending_start = (max((before.ending_stop.passes[-1] + 1, *bar.ending_start)),)

    def _close_ending(self, passes: tuple[int, ...], index: int) -> tuple[int, ...] | None:
        """End the ending at this bar unless its bracket runs on. Returns its passes if it does."""
        seen = self.slots[index].seen
        after = self.slots[index + 1].seen if index + 1 < len(self.slots) else None
        closed = seen.ending_hook or seen.barline in ("repeat_end", "final_barline")
        if after and after.ending_line and not after.ending_start and not closed:
            return passes
        self.bars[-1].ending_stop = EndingStop(passes, closed)
        return None

    def _rest_on(self, count: int) -> None:
        """Write out the other bars of a multi-bar rest."""
        for _ in range(count - 1):
            last = self.bars[-1]
            self.bars.append(Bar(last.number + 1, last.page, last.box, last.length, last.metre, barline=last.barline))
            last.barline = "barline"

    def _measure(self, number: int, index: int, timed: Timed, length: Fraction) -> Measure:
        slot, lineup = self.slots[index], self.lineup
        first, part = lineup.parts.index(number), self.parts[number]
        staves = {staff: track - first for staff, track in enumerate(slot.tracks) if lineup.parts[track] == number}
        placed = [p for p in timed.reading.placed if p.event.staff in staves]
        rests = [rest for rest in timed.bar_rests if rest.staff in staves]
        kept = {p.event for p in placed}
        graces = [
            e
            for e in slot.seen.events
            if e.staff in staves and e not in kept and min(e.presence - 0.5, e.smallness + 2) > 0
        ]
        chords = voice_part(placed, graces, rests, staves, length)
        self.sounded |= chords
        directions = self.directions[number]
        if slot.opens:
            directions.new_system()

        def degree(head: SeenHead, x: float) -> tuple[int, bool]:
            clef = [clef for start, clef in self.clefs[slot.tracks[head.staff]][index] if start < x][-1]
            middle = clef.middle - (5 - part.lines)  # a lone line counts as a staff's lowest
            return middle + head.step + 7 * head.octaves, clef.sign == "percussion"

        keys = [self.keys[first + staff][index] for staff in range(part.staves)]
        self.spellers[number].spell(chords, staves, keys, degree, length)
        measure = Measure(list(chords.values()))
        directions.add(measure, chords, slot.seen, staves, length)
        if not part.measures or keys[0] != self.keys[first][index - 1]:
            measure.key = keys[0]
        repeated = {staves[staff] for staff in slot.seen.repeated if staff in staves}
        for staff in range(part.staves):
            measure.clefs += self._clef_changes(first + staff, index, chords)
            if not _occupied(measure, staff):
                if staff in repeated and part.measures and self.bars[self.starts[index] - 1].length == length:
                    measure.chords += _repeat(part.measures[-1], staff)
                elif not measure.chords or staff not in staves.values() or not placed:
                    measure.chords.append(_bar_rest(staff, length))
        return measure

    def _clef_changes(self, track: int, index: int, chords: Sounded) -> list[ClefChange]:
        """A clef takes effect at the next note on its staff, which may be in a later bar."""
        tracks, staff = self.slots[index].tracks, self.lineup.staff_in_part(track)
        notes = [(e.x, c.onset) for e, c in chords.items() if any(tracks[h.staff] == track for h in e.heads or (e,))]
        first = min((x for x, _ in notes), default=self.slots[index].seen.right - 4)
        changes = {}
        for start, clef in self.clefs[track][index]:
            onset = Fraction(0) if start < first else min((t for x, t in notes if x > start), default=None)
            if onset is not None:
                changes[onset] = clef
        result = []
        for onset, clef in sorted(changes.items()):
            if self.shown.get(track) != clef:
                result.append(ClefChange(onset, staff, clef))
                self.shown[track] = clef
        return result


def _weigh(seen: SeenBar, timed: Timed) -> tuple[Fraction, dict[str, float], float, list[str]]:
    """A bar's length, measures, probability and doubts."""
    full = timed.metre.length
    length = Fraction(math.ceil(timed.reading.length * 16), 16) or full  # MuseScore wants whole 64ths
    if not timed.may_be_short:  # something was missed, and the next bar should still start on time
        length = max(length, full)
    measures = measure_bar(seen, timed)
    probability, doubts = (1.0, []) if seen.checked else judge(seen, timed, measures)
    if seen.corrected and not seen.checked:
        doubts = doubts or _strains(timed)
    return length, measures, probability, doubts


def _strains(timed: Timed) -> list[str]:
    """The ways in which the search may have hidden that a corrected value does not fit."""
    placed = timed.reading.placed
    given = [p for p in placed if p.event.set_value]
    if given and any(p.tuplet and not p.tuplet.marked and p.event.set_tuplet is None for p in placed):
        return ["it adds up only with a tuplet that is not marked"]
    for a, b in combinations([p for p in placed if not p.event.set_voice], 2):
        crowds = a.event.staff == b.event.staff and b.onset < a.onset + a.duration and b.event.x > a.event.x + 1.5
        if crowds and not b.follows and (a.event.set_value or b.event.set_value):
            return ["a note runs into the next one"]
    return []


def _bar_rest(staff: int, length: Fraction) -> Chord:
    return Chord(Fraction(0), length, None, staff=staff, voice=VOICES_ON_A_STAFF * staff + 1)


def _occupied(measure: Measure, staff: int) -> bool:
    return any(staff in (chord.staff, (chord.voice - 1) // VOICES_ON_A_STAFF) for chord in measure.chords)


def _repeat(measure: Measure, staff: int) -> list[Chord]:
    copies = [deepcopy(chord) for chord in measure.chords if (chord.voice - 1) // VOICES_ON_A_STAFF == staff]
    for chord in copies:
        chord.slurs = ()
        for head in chord.heads:
            head.tie_start = head.tie_stop = False
    return copies
