"""Corrections to notes and rests. Each changes the bar's records and the graph alike."""

from bisect import insort
from fractions import Fraction

from notula.notation.graph import Edge
from notula.notation.music import written_length
from notula.notation.vocabulary import MAX_STEP, VALUES
from notula.reader.records import Event, SeenHead, Syllable, TupletMark, Value
from notula.review import corrections as c
from notula.review.edit import SURE, Edit
from notula.review.limits import Refusal

_TIED = 2.0  # outweighs whatever was seen at the tie's other end


def pitch(edit: Edit, change: c.MovePitch) -> None:
    head = edit.head(change.event, change.head)
    step = head.step + change.steps
    if abs(step) > MAX_STEP:
        raise Refusal(422, "that is too far from the staff")
    head.step, head.risk = step, 0.0


def accidental(edit: Edit, change: c.SetAccidental) -> None:
    head, x = edit.head(change.event, change.head), edit.event(change.event).x - 1.3
    head.accidental, head.risk = change.accidental, 0.0
    edit.erase(*edit.linked(head.symbol, "accidental"))
    if change.accidental:
        sign = edit.add_symbol(change.accidental, x, edit.height(head.staff, x, head.step))
        edit.link(head.symbol, sign, "accidental")


def value(edit: Edit, change: c.SetValue) -> None:
    _give_value(edit, edit.confirm(change.event), change.value, change.dots)


def _give_value(edit: Edit, event: Event, name: str, dots: int) -> None:
    if VALUES.index(name) + dots >= len(VALUES):
        raise Refusal(422, "nothing is shorter than a 128th, not even a dot")
    event.values, event.set_value = (Value(name, dots, 0.0),), True
    if name in VALUES[:2]:
        event.stem = None
    if name in VALUES[:4] and not event.tremolo:
        _leave_beam(edit, event, close=False)
    for symbol in [head.symbol for head in event.heads] or [event.symbol]:
        edit.relabel(symbol, label=name)
        own = edit.linked(symbol, "dot")
        edit.erase(*own[dots:])
        for i in range(len(own), dots):
            edit.link(symbol, edit.add_symbol("dot", event.x + 1.3 + 0.7 * i, edit.symbol_height(symbol)), "dot")


def _leave_beam(edit: Edit, event: Event, *, close: bool) -> None:
    before, after = event.beamed_from, event.beamed_to
    edit.beam(event, None)
    if before:
        edit.beam(before, after if close else None)


def tie(edit: Edit, change: c.SetTie) -> None:
    edit.head(change.event, change.head).tie_out = _TIED if change.tied else -_TIED


def grace(edit: Edit, change: c.SetGrace) -> None:
    if change.grace:
        edit.head(change.event, change.head)
    event = edit.confirm(change.event)
    if change.grace != (event.smallness > 0):
        _leave_beam(edit, event, close=True)
    event.smallness, event.slashed = SURE if change.grace else -SURE, change.grace


def tuplet(edit: Edit, change: c.SetTuplet) -> None:
    events = [edit.confirm(index) for index in sorted(set(change.events))]
    for event in events:
        event.set_tuplet = change.number
    left, right = events[0].x, events[-1].x

    def distance(mark: TupletMark, event: Event) -> float:
        return max(event.top - mark.y, mark.y - event.bottom) + abs(mark.x - event.x) / 2

    # A number over these notes is theirs, unless it stands nearer to another staff's.
    for mark in [mark for mark in edit.bar.tuplet_marks if left - 0.5 < mark.x < right + 0.5]:
        if min(edit.bar.events, key=lambda event: distance(mark, event)) in events:
            edit.bar.tuplet_marks.remove(mark)
            edit.erase(mark.symbol)
    if change.number:
        unit = sum((written_length(*event.values[0][:2]) for event in events), Fraction(0)) / change.number
        if len(events) < 2 or unit not in map(written_length, VALUES):
            raise Refusal(422, f"these notes do not add up to {change.number} equal ones")
        x, y = (left + right) / 2, min(event.top for event in events) - 1
        symbol = edit.add_symbol("tuplet_digit", x, y, str(change.number))
        edit.bar.tuplet_marks.append(TupletMark(symbol, change.number, x, y, SURE))
        for event in events:
            event.values = event.values[:1]


def voice(edit: Edit, change: c.SetVoice) -> None:
    for index in change.events:
        edit.confirm(index).set_voice = change.voice


def syllable(edit: Edit, change: c.SetSyllable) -> None:
    edit.head(change.event, change.head)
    event, text = edit.event(change.event), change.text.strip()
    old = next((own for own in event.syllables if own.verse == change.verse), None)
    others = [own for own in event.syllables if own is not old]
    symbol = next(
        (s for s in edit.linked(event.symbol, "syllable") if old and edit.graph.symbols[s].label == old.text), None
    )
    if text:
        others.append(Syllable(change.verse, text, change.hyphen, bool(old and old.held and not change.hyphen)))
    if symbol is None and text:
        y = edit.height(event.staff, event.x, -6 - 5 * change.verse)
        edit.link(event.symbol, edit.add_symbol("syllable", event.x, y, text), "syllable")
    elif symbol is not None and text:
        edit.relabel(symbol, label=text)
    elif symbol is not None:
        edit.erase(symbol)
    event.syllables = tuple(sorted(others))


def _new_head(edit: Edit, staff: int, x: float, step: int, name: str) -> SeenHead:
    return SeenHead(edit.add_symbol("head", x, edit.height(staff, x, step), name), staff, step, "normal", 0.0, 0.0, 0.0)


def add_head(edit: Edit, change: c.AddHead) -> tuple[int, int]:
    edit.head(change.event, change.head)
    event = edit.event(change.event)
    highest = max(event.heads, key=lambda head: (-head.staff, head.step))
    if highest.step + 2 > MAX_STEP:
        raise Refusal(422, "that is too far from the staff")
    head = _new_head(edit, highest.staff, event.x, highest.step + 2, event.values[0].name)
    head.octaves = highest.octaves
    edit.link(highest.symbol, head.symbol, "chord")
    event.heads += (head,)
    return change.event, len(event.heads) - 1


def add(edit: Edit, change: c.Add) -> tuple[int, int]:
    bar, staff, x = edit.bar, edit.staff(change.staff), change.x
    if not bar.left <= x <= bar.right:
        raise Refusal(422, "that place is outside the bar")
    before = None if change.after is None else edit.event(change.after)
    y = edit.height(staff, x, change.step or 0)
    heads = () if change.step is None else (_new_head(edit, staff, x, change.step, change.value),)
    symbol = heads[0].symbol if heads else edit.add_symbol("rest", x, y)
    event = Event(x, y, y, staff, symbol, heads, (), None, SURE, -SURE)
    if heads and before and before.heads:
        heads[0].octaves = before.heads[0].octaves
        if (after := before.beamed_to) and before.x < x < after.x:
            event.stem = before.stem
            edit.beam(before, event)
            edit.beam(event, after)
    _give_value(edit, event, change.value, change.dots)
    insort(bar.events, event, key=lambda own: own.x)
    bar.rest_bars, bar.stray = 0, 0.0
    bar.repeated.discard(staff)
    return bar.events.index(event), 0


def delete(edit: Edit, change: c.Delete) -> None:
    event = edit.event(change.event)
    symbol = event.symbol
    if event.heads:
        gone = edit.head(change.event, change.head)
        symbol, event.heads = gone.symbol, tuple(head for head in event.heads if head is not gone)
    if not event.heads:
        _leave_beam(edit, event, close=True)
        edit.bar.events.remove(event)
        edit.erase(*edit.linked(symbol, "syllable"))
    elif event.symbol == symbol:  # the beams and syllables pass to another head
        event.symbol = event.heads[-1].symbol
        heirs = {symbol: event.symbol}
        edit.graph.edges = [
            Edge(heirs.get(edge.source, edge.source), heirs.get(edge.target, edge.target), edge.relation)
            if edge.relation in ("beam", "syllable", "slur", "mark")
            else edge
            for edge in edit.graph.edges
        ]
    if not any(head.symbol == symbol for other in edit.bar.events for head in other.heads):  # on a second stem
        edit.erase(symbol, *edit.linked(symbol, "accidental"), *edit.linked(symbol, "dot"))
