"""Make a system's heads and rests into events, with their accidentals, dots, values and beams."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from notula.notation.heads import LETTERED, PITCHED, Slash
from notula.reader.geometry import Area
from notula.reader.layout.accidentals import USUAL_DISTANCE, Accidental, find_accidentals
from notula.reader.layout.beams import follow_beams
from notula.reader.layout.cue_notes import BARELY_SMALL
from notula.reader.layout.ids import Ids
from notula.reader.layout.other_pitches import other_pitches
from notula.reader.layout.recurring_figures import share_values
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.stems import Stack, stack_heads, stem_chance
from notula.reader.layout.systems import System
from notula.reader.layout.tablature import fret_chords
from notula.reader.layout.values import SURE_BRACKETS, find_dots, lean_to_neighbours, likely_values
from notula.reader.recognise.detections import Detection, log_odds
from notula.reader.recognise.lettered_heads import letter_chance
from notula.reader.record import CERTAIN, Beams, Glyph, SeenEvent, SeenHead, SeenRest, Value

_ODD_SHAPE = 0.1  # a head less likely than this to be round has another shape
_FAR_OVER_THE_STAFF, _ROOM_FOR_NOTES = 6.5, (8.0, 5.0)  # from its middle line; across and down from a rest
_LETTERED_LEAD = 0.6  # more than one head can give
_SURE_CUE = 0.8  # a small note as likely as this to be a cue is given its time, whatever else is in its bar
_WIDE_HEAD = 0.2  # by which the centre of a whole note or breve stands right of its column
_FULL_WIDTH, _WIDE_PERCENTILE = 0.87, 85  # a head of full size has this share of the width of its staff's wide ones
_FEWEST_FULL_HEADS = 4
_USUAL_SMALLNESS = -5.0  # log odds that a head of full size is small
_SURE_STROKES = 0.6
_LONGA = (Value("long", 0, 0.0),)
_TREMOLO_SPAN = (1.2, 25.0)  # between its two chords


@dataclass(eq=False)
class LinkedEvent:
    """An event, with the symbols behind it."""

    stack: Stack
    event: SeenEvent

    @property
    def x(self) -> float:
        """Where it stands on the page, which on a tilted one is not quite its column."""
        return self.stack.last.x

    @property
    def y(self) -> float:
        return self.stack.last.y

    def distance_to(self, y: float) -> float:
        """Up or down, from its heads and stem."""
        return max(self.event.top - y, y - self.event.bottom, 0)


@dataclass
class Chords:
    events: list[LinkedEvent]  # from left to right
    accidentals: set[SystemSymbol]  # the signs that went to a head


def find_chords(system: System, ids: Ids) -> Chords:
    stacks = stack_heads(system.symbols)
    head_symbols = list(dict.fromkeys(head for stack in stacks for head in stack.members))
    accidentals = find_accidentals(head_symbols, system.symbols)
    lettered = _lettered_staves(head_symbols)
    notes: dict[SystemSymbol, SeenHead | SeenRest] = {
        head: _head(head, accidentals.get(head), ids, lettered=head.staff in lettered) for head in head_symbols
    }
    rests = (symbol for symbol in system.symbols if symbol.kind in ("rest", "longa_rest"))
    for rest in (rest for rest in rests if not _is_adrift(rest, head_symbols)):
        stacks.append(Stack([rest], None))
        notes[rest] = SeenRest(*ids.identify(rest))

    dots = [symbol for symbol in system.symbols if symbol.kind == "dot"]
    linked = [LinkedEvent(stack, _event(stack, notes, dots, ids)) for stack in stacks]
    linked += [LinkedEvent(*own) for staff in system.staves if staff.tablature for own in fret_chords(staff, ids)]
    linked.sort(key=lambda own: own.event.x)
    _level_sizes([own for own in linked if own.stack.stem])
    for first, second in follow_beams({own.stack: own.event for own in linked}).items():
        first.beamed_to = second.id

    events = [own.event for own in linked]
    beams = Beams(events)
    _share_beam_counts(events, beams)
    share_values(events, beams)
    _pair_tremolos(events, beams)
    return Chords(linked, {found.sign for found in accidentals.values() if found.sign})


def _is_adrift(rest: SystemSymbol, heads: list[SystemSymbol]) -> bool:
    """A rest goes far from its staff only to make room for notes. Others belong to a rhythm that is shown over it."""
    if rest.height < _FAR_OVER_THE_STAFF:
        return False
    across, down = _ROOM_FOR_NOTES
    return not any(abs(head.x - rest.x) < across and abs(head.y - rest.y) < down for head in heads)


def _lettered_staves(heads: list[SystemSymbol]) -> set[int]:
    """A beginner's book names every note or none. The letters are too small to trust, so the pitch gives them."""
    votes: dict[int, float] = defaultdict(float)
    for head in heads:
        votes[head.staff] += letter_chance(head) - 0.5
    return {staff for staff, vote in votes.items() if vote > _LETTERED_LEAD}


def _head(head: SystemSymbol, accidental: Accidental | None, ids: Ids, *, lettered: bool) -> SeenHead:
    clarity = head.chance("accidental", head.best("accidental")) * head.chance("stems", head.best("stems"))
    shape = "normal" if head.chance("shape", "normal") > _ODD_SHAPE else head.best("shape")
    identity, sign = ids.identify(head), _accidental_glyph(head, accidental, ids) if accidental else None
    return SeenHead(
        *identity,
        staff=head.staff,
        step=head.step,
        shape=LETTERED if lettered else shape,
        sound=Slash() if shape == "slash" else PITCHED,
        accidental=sign,
        rivals=other_pitches(head, sign),
        tie_out=head.chance("tie_out", 1),
        tie_in=head.chance("tie_in", 1),
        ghost=head.chance("bracketed", "round") > SURE_BRACKETS,
        risk=head.step_risk + 1 - clarity + (accidental.risk if accidental else 0.0),
    )


def _accidental_glyph(head: SystemSymbol, accidental: Accidental, ids: Ids) -> Glyph | None:
    if not accidental.kind:
        return None
    if accidental.sign:
        return ids.glyph(accidental.sign, accidental.kind)
    area = Area.around(head.x - USUAL_DISTANCE, head.y)
    return Glyph(ids.new(), area, head.chance("accidental", accidental.kind), accidental.kind)


def _event(
    stack: Stack, notes: dict[SystemSymbol, SeenHead | SeenRest], dots: list[SystemSymbol], ids: Ids
) -> SeenEvent:
    dot_odds, owned_dots = find_dots(stack, dots)
    for owner, dot in owned_dots:
        if all(known.id != ids.of(dot) for known in notes[owner].dots):  # a head with two stems comes twice
            notes[owner].dots += (ids.glyph(dot),)
    opinion = _pooled(stack)
    ys = [*(member.y for member in stack.members), stack.tip.y]
    # A chord's column is that of the heads on the stem's usual side.
    columns = [member.column for member in stack.members]
    event = SeenEvent(
        id=ids.new(),
        staff=stack.members[0].staff,
        x=max(columns) if stack.stem == "down" else min(columns),
        top=min(ys),
        bottom=max(ys),
        values=_LONGA if opinion.kind == "longa_rest" else likely_values(opinion, stack.stem, dot_odds),
        stem=stack.stem,
        presence=log_odds(max(_presence(member, stack.stem) for member in stack.members)),
    )
    own = [notes[member] for member in stack.members]
    if isinstance(own[0], SeenRest):
        event.rest = own[0]
        return event
    heads = [head for head in own if isinstance(head, SeenHead)]
    event.heads = tuple(sorted(heads, key=lambda head: (-head.staff, head.step)))
    event.smallness = log_odds(1 - opinion.chance("size", "normal"), CERTAIN)
    if opinion.chance("cue", 1) > _SURE_CUE:
        event.smallness = min(event.smallness, BARELY_SMALL)
    event.slashed = opinion.chance("size", "slashed") > opinion.chance("size", "small")
    event.tremolo = opinion.best("tremolo")
    if event.tremolo == "between" and opinion.spread("strokes").max() > _SURE_STROKES:
        event.strokes = opinion.best("strokes")
    if event.values[0].name in ("long", "breve", "whole"):
        event.x -= _WIDE_HEAD
    return event


def _pooled(stack: Stack) -> Detection:
    """One opinion from those of all the stack's members."""
    last = stack.last
    if len(stack.members) == 1:
        return last
    chances = stack.weights @ np.array([member.chances for member in stack.members])
    return Detection(last.kind, last.x, last.y, 1.0, chances, last.places, last.legend)


def _presence(member: SystemSymbol, stem: str | None) -> float:
    return float(
        member.probability * (stem_chance(member, stem) ** 0.5 if stem else member.chance("kind", member.kind))
    )


def _level_sizes(chords: list[LinkedEvent]) -> None:
    """Some types have small heads throughout. A grace note is one that is small beside its staff's others."""
    for staff in {own.event.staff for own in chords}:
        widths = {own.event: own.stack.last.area.width for own in chords if own.event.staff == staff}
        narrowest = _FULL_WIDTH * np.percentile(list(widths.values()), _WIDE_PERCENTILE)
        full = [event for event, width in widths.items() if width > narrowest]
        if len(full) >= _FEWEST_FULL_HEADS:
            excess = float(np.median([event.smallness for event in full])) - _USUAL_SMALLNESS
            for event in full:
                event.smallness -= max(excess, 0)


def _share_beam_counts(events: list[SeenEvent], beams: Beams) -> None:
    own = {event: event.values for event in events}
    for event in events:
        neighbours = [own[other] for other in (beams.before.get(event), beams.after.get(event)) if other]
        event.values = lean_to_neighbours(event.values, neighbours)


def _pair_tremolos(events: list[SeenEvent], beams: Beams) -> None:
    """A tremolo between two chords needs both."""
    nearest, farthest = _TREMOLO_SPAN
    waiting: dict[tuple[int, str], SeenEvent] = {}  # by staff and value
    for event in (event for event in events if event.tremolo == "between"):
        event.tremolo = 0
        like = event.staff, event.values[0].name
        first = beams.before.get(event)
        if first not in waiting.values():
            first = waiting.get(like)
        if first and event not in beams.after and nearest < event.x - first.x < farthest:
            first.tremolo = event.tremolo = "between"
            waiting = {key: other for key, other in waiting.items() if other is not first}
        else:
            waiting[like] = event
