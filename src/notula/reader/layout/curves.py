"""Decide what each curve is: a tie, a slur, or the bracket of a tuplet."""

from typing import NamedTuple

from notula.reader.layout.chords import LinkedEvent
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.spans import Span, find_spans
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.record import SeenHead, SeenSlur

_SAME_ARCH = 0.1  # the least chance that both ends bend the same way
_MOST_RISE, _STEEPEST = 2.5, 1.1  # a curve may rise by the first, and by the second for each space of its length

# A curve's end leans on the nearest note, where distances count as follows.
_FARTHEST_NOTE = 4.0
_UNDER_THE_CURVE, _BEYOND_THE_CURVE, _UPRIGHT = 1.3, 0.6, 0.45  # for each space
_WRONG_SIDE, _ON_A_REST = 1.5, 2.0
_ENDS_ON_A_GRACE = 1.2  # it leads on to its note, so a slur seldom stops there
_SIDE_SLACK = 0.5

_LINE_END = 2.0  # a curve that ends this near it may go on in the next line
_PAST_THE_LAST_NOTE, _BEFORE_THE_FIRST_NOTE = 1.0, 0.8

_TIE_LEVEL = 1.7  # from a tie's end to its head, up or down
_HEAD_ROOM = 1.4  # nearer than this to either of a tie's notes, another is not between them
_TIE_AT_A_LINE_END = 0.4  # the head's own chance of a tie
_TIE_AMONG_NOTES = 0.5  # both heads' together, for a curve that could as well be a slur
_TIED = 0.6  # the least chance of a tie, for a head that has such a curve

_LONGEST_TUPLET_ARC = 3.5
_ARC_TO_NUMBER = (0.8, 1.0)  # sideways, and up or down


class _Curve(NamedTuple):
    span: Span
    first: LinkedEvent | None  # none if it comes from the line before
    last: LinkedEvent | None  # none if it goes on in the next


def find_curves(system: LinkedSystem, output: DetectorOutput, ids: Ids) -> Attachments:
    found = Attachments()
    for span in find_spans(system, output, "curve", _is_possible):
        curve = _anchored(system, span)
        if curve is None:
            continue
        if curve.first and curve.last:
            if tie := _tied_heads(system, span, curve.first, curve.last, found, ids):
                before, after = tie
                found.tie_out[before.id] = max(before.tie_out, _TIED)
                found.tie_in[after.id] = max(after.tie_in, _TIED)
            elif not _is_tuplet_arc(system, span):
                found.slurs.append(_slur(curve, ids))
        elif not _is_half_a_tie(curve, found, ids):
            found.slurs.append(_slur(curve, ids))
    return found


def _is_possible(span: Span) -> bool:
    same_arch = float(span.start.spread("arch") @ span.end.spread("arch"))
    return same_arch > _SAME_ARCH and span.rise < _MOST_RISE + _STEEPEST * span.length


def _anchored(system: LinkedSystem, span: Span) -> _Curve | None:
    """Nothing unless each end is at a note of its own, or at an end of the line."""
    start, end = span
    first, last = _nearest_note(system, start, inwards=1), _nearest_note(system, end, inwards=-1)
    staff = first.event.staff if first else end.staff
    opening_note = next((own for own in system.events if own.event.staff == staff), None)
    enters = opening_note is not None and start.x < opening_note.x - _BEFORE_THE_FIRST_NOTE
    at_the_margin = end.x > system.staves[end.staff].right - _LINE_END
    leaves = at_the_margin and (not last or last is first or end.x > last.x + _PAST_THE_LAST_NOTE)
    if not (first or enters) or not (last or leaves):
        return None
    curve = _Curve(span, None if enters else first, None if leaves else last)
    return None if curve.first is curve.last else curve


def _nearest_note(system: LinkedSystem, end: SystemSymbol, inwards: int) -> LinkedEvent | None:
    """`inwards` is the direction in which the curve goes on from this end."""
    over = end.best("arch") == "over"

    def distance(own: LinkedEvent) -> float:
        under = inwards * (own.x - end.x)
        wrong_side = own.event.bottom < end.y - _SIDE_SLACK if over else own.event.top > end.y + _SIDE_SLACK
        sideways = max(_UNDER_THE_CURVE * under, -_BEYOND_THE_CURVE * under)
        upright = _UPRIGHT * own.distance_to(end.y)
        ends_on_a_grace = inwards < 0 < own.event.smallness
        odd = _WRONG_SIDE * wrong_side + _ON_A_REST * (not own.event.heads) + _ENDS_ON_A_GRACE * ends_on_a_grace
        return sideways + upright + odd

    best = min(system.events_between(end.x - _FARTHEST_NOTE, end.x + _FARTHEST_NOTE), key=distance, default=None)
    return best if best and distance(best) < _FARTHEST_NOTE else None


def _heads_at(own: LinkedEvent | None, end: SystemSymbol, ids: Ids) -> list[tuple[float, SeenHead]]:
    """The chord's heads that are level with a curve's end, each after its distance up or down."""
    if own is None or not own.event.heads:
        return []
    heads = {head.id: head for head in own.event.heads}
    levels = [(abs(member.y - end.y), heads[ids.of(member)]) for member in own.stack.members]
    return [(miss, head) for miss, head in levels if miss < _TIE_LEVEL]


def _is_half_a_tie(curve: _Curve, found: Attachments, ids: Ids) -> bool:
    leaving = [found.tie_out.get(head.id, head.tie_out) for _, head in _heads_at(curve.first, curve.span.start, ids)]
    entering = [found.tie_in.get(head.id, head.tie_in) for _, head in _heads_at(curve.last, curve.span.end, ids)]
    return any(chance > _TIE_AT_A_LINE_END for chance in leaving + entering)


def _tied_heads(
    system: LinkedSystem, span: Span, first: LinkedEvent, last: LinkedEvent, found: Attachments, ids: Ids
) -> tuple[SeenHead, SeenHead] | None:
    """The two heads of one pitch that this curve ties, if it is a tie."""
    pairs = [
        (miss, before, after)
        for miss, before in _heads_at(first, span.start, ids)
        for _, after in _heads_at(last, span.end, ids)
        if (before.staff, before.step, before.sound) == (after.staff, after.step, after.sound)
    ]
    if not pairs or first.event.smallness > 0:
        return None
    _, before, after = min(pairs, key=lambda pair: pair[0])
    evidence = found.tie_out.get(before.id, before.tie_out) + found.tie_in.get(after.id, after.tie_in)
    between = system.events_between(first.x + _HEAD_ROOM, last.x - _HEAD_ROOM)
    neighbours = all(own.event.staff != first.event.staff for own in between)
    same_sign = not after.accidental or (before.accidental and before.accidental.kind == after.accidental.kind)
    plainly_a_tie = neighbours and len(first.event.heads) == 1 and same_sign
    return (before, after) if plainly_a_tie or evidence >= _TIE_AMONG_NOTES else None


def _is_tuplet_arc(system: LinkedSystem, span: Span) -> bool:
    """A short arc that hugs a tuplet's number is its bracket."""
    x, y = (span.start.column + span.end.column) / 2, (span.start.y + span.end.y) / 2
    sideways, upright = _ARC_TO_NUMBER
    numbers = (tuplet for bar in system.bars for tuplet in bar.tuplets if tuplet.odds > 0)
    return span.length < _LONGEST_TUPLET_ARC and any(
        abs(number.x - x) < sideways and abs(number.y - y) < upright for number in numbers
    )


def _slur(curve: _Curve, ids: Ids) -> SeenSlur:
    note = curve.first or curve.last
    assert note
    return SeenSlur(
        id=ids.new(),
        staff=note.event.staff,
        over=curve.span.start.best("arch") == "over",
        first=curve.first.event.id if curve.first else None,
        last=curve.last.event.id if curve.last else None,
        ends=tuple(map(ids.glyph, curve.span)),
    )
