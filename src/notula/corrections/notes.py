"""Corrections to notes and rests."""

from bisect import insort
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from notula.corrections import actions
from notula.corrections.edit import Edit, Focus
from notula.errors import CorrectionError
from notula.notation.heads import PITCHED, Drum, Fret, Slash, Sound
from notula.notation.music import written_length
from notula.notation.values import WRITTEN_VALUES
from notula.notation.vocabulary import MAX_STEP
from notula.reader.geometry import Area
from notula.reader.layout.accidentals import USUAL_DISTANCE
from notula.reader.record import (
    CERTAIN,
    Beams,
    Glyph,
    Id,
    SeenEvent,
    SeenHead,
    SeenRest,
    SeenSyllable,
    SeenTuplet,
    Value,
)

TIED = 2.0  # outweighs whatever was seen at the tie's other end
_THIRD = 2  # steps
_NUMBER_OVERHANG = 0.5  # beyond the first and last note of its tuplet
_NUMBER_HEIGHT = 1.0  # above its notes
_STEPS_TO_THE_LYRICS, _STEPS_TO_A_VERSE = 6, 5


def pitch(edit: Edit, change: actions.MovePitch) -> None:
    head = edit.head(change.event, change.head)
    edit.change_head(head, step=_within_reach(head.step + change.steps), risk=0.0, rivals=())


def _within_reach(step: int) -> int:
    if abs(step) > MAX_STEP:
        raise CorrectionError("that is too far from the staff")
    return step


def accidental(edit: Edit, change: actions.SetAccidental) -> None:
    head, sign = edit.head(change.event, change.head), None
    if change.accidental:
        sign = Glyph(*edit.new_symbol(head.staff, head.area.centre.x - USUAL_DISTANCE, head.step), change.accidental)
    edit.change_head(head, accidental=sign, risk=0.0, rivals=())


def value(edit: Edit, change: actions.SetValue) -> None:
    event = edit.confirm(change.event)
    before = Beams(edit.bar.events).before.get(event)
    neighbours = event.settings.left_beam or (before.id if before else None, event.beamed_to)
    _give_value(edit, event, change.value, change.dots)
    if change.keep_beam and _takes_a_beam(event):
        _join_beam(edit, event, *neighbours)
    elif change.keep_beam:
        event.settings = replace(event.settings, left_beam=neighbours)
    _line_up([event, *map(edit.event, change.followers)])


def _line_up(events: list[SeenEvent]) -> None:
    for leader, follower in pairwise(events):
        follower.settings = replace(follower.settings, follows=leader.id)


def _takes_a_beam(event: SeenEvent) -> bool:
    return written_length(event.values[0].name) < written_length("quarter") or bool(event.tremolo)


def _join_beam(edit: Edit, event: SeenEvent, before: Id | None, after: Id | None) -> None:
    """With those of its old neighbours that are still there and free."""
    by_id = {own.id: own for own in edit.bar.events}
    first, last = (None if own is None else by_id.get(own) for own in (before, after))
    event.settings = replace(event.settings, left_beam=None)
    for left, right in ((first, event), (event, last)):
        if not left or not right or left.beamed_to is not None or right in Beams(edit.bar.events).before:
            continue
        if _takes_a_beam(left) and _takes_a_beam(right):
            left.beamed_to = right.id
        elif left.settings.left_beam:  # they are joined once that one is short again too
            left.settings = replace(left.settings, left_beam=(left.settings.left_beam[0], right.id))
        elif right.settings.left_beam:
            right.settings = replace(right.settings, left_beam=(left.id, right.settings.left_beam[1]))


def beam(edit: Edit, change: actions.SetBeam) -> None:
    event = edit.event(change.event)
    event.beamed_to = None
    if change.to is None:
        return
    later = edit.event(change.to)
    if not all(own.heads and _takes_a_beam(own) for own in (event, later)):
        raise CorrectionError("only notes shorter than a quarter have beams")
    if later.x <= event.x:
        raise CorrectionError("a beam leads to a later note")
    if other := Beams(edit.bar.events).before.get(later):
        other.beamed_to = None
    event.beamed_to = later.id
    if later.staff == event.staff:  # the stems under a beam go one way
        for own in _under_the_beam(later, Beams(edit.bar.events)):
            own.stem = event.stem if own.staff == event.staff else own.stem


def _under_the_beam(event: SeenEvent, beams: Beams) -> list[SeenEvent]:
    """From this event on."""
    events = [event]
    while (later := beams.after.get(events[-1])) and later not in events:
        events.append(later)
    return events


def head_kind(edit: Edit, change: actions.SetHead) -> None:
    sounds: dict[str, Sound] = {"pitched": PITCHED, "drum": Drum(change.drum, change.drum_name), "slash": Slash()}
    sounds["fret"] = Fret(change.string, change.fret)
    head = edit.head(change.event, change.head)
    strings = edit.system.staves[head.staff].strings
    if change.sound == "fret" and change.string > strings:
        raise CorrectionError(f"its tablature has {strings} strings" if strings else "that staff has no tablature")
    edit.change_head(head, sound=sounds[change.sound], shape=change.shape, ghost=change.ghost)


def tremolo(edit: Edit, change: actions.SetTremolo) -> None:
    edit.head(change.event, change.head)  # a rest is refused
    event = edit.event(change.event)
    pair = [event] if change.to is None or not change.strokes else [event, edit.confirm(change.to)]
    if len(pair) > 1:
        alike = event.values[0][:2] == pair[1].values[0][:2] and event.staff == pair[1].staff
        if not alike or not pair[1].heads or pair[1].x <= event.x:
            raise CorrectionError("a tremolo leads to a later note of the same length on its staff")
    for own in pair:
        _leave_tremolo(edit, own)
    for own in pair:
        own.tremolo, own.strokes = "between" if len(pair) > 1 else change.strokes, change.strokes


def _leave_tremolo(edit: Edit, event: SeenEvent) -> None:
    """Its partner leaves it too."""
    ends = [own for own in edit.bar.events if own.tremolo == "between" and own.staff == event.staff]
    if event in ends:
        first = ends.index(event) // 2 * 2
        for own in ends[first : first + 2]:
            own.tremolo = 0


def _give_value(edit: Edit, event: SeenEvent, name: str, dots: int) -> None:
    if WRITTEN_VALUES.index(name) + dots >= len(WRITTEN_VALUES):
        raise CorrectionError("nothing is shorter than a 128th, not even a dot")
    event.values, event.settings = (Value(name, dots, 0.0),), replace(event.settings, value=True)
    if name in ("whole", "breve"):
        event.stem = None
    if written_length(name) >= written_length("quarter") and not event.tremolo:
        _leave_beam(edit, event, close=False)


def _leave_beam(edit: Edit, event: SeenEvent, *, close: bool) -> None:
    """If `close`, the beam then runs from the event before to the one after."""
    if before := Beams(edit.bar.events).before.get(event):
        before.beamed_to = event.beamed_to if close else None
    event.beamed_to = None


def tie(edit: Edit, change: actions.SetTie) -> None:
    edit.change_head(edit.head(change.event, change.head), tie_out=TIED if change.tied else -TIED)


def grace(edit: Edit, change: actions.SetGrace) -> None:
    if change.grace:
        edit.head(change.event, change.head)  # a rest is refused
    event = edit.confirm(change.event)
    if change.grace != (event.smallness > 0):
        _leave_beam(edit, event, close=True)
    event.smallness, event.slashed = CERTAIN if change.grace else -CERTAIN, change.grace


def tuplet(edit: Edit, change: actions.SetTuplet) -> None:
    events = sorted(map(edit.confirm, set(change.events)), key=edit.bar.events.index)
    for event in events:
        event.settings = replace(event.settings, tuplet=change.number)
    edit.bar.tuplets = [number for number in edit.bar.tuplets if not _belongs_to(number, events, edit.bar.events)]
    if not change.number:
        return
    total = sum((written_length(event.values[0].name, event.values[0].dots) for event in events), Fraction(0))
    if len(events) < 2 or total / change.number not in map(written_length, WRITTEN_VALUES):
        raise CorrectionError(f"these notes do not add up to {change.number} equal ones")
    x, y = (events[0].x + events[-1].x) / 2, min(event.top for event in events) - _NUMBER_HEIGHT
    edit.bar.tuplets.append(SeenTuplet(edit.new_id(), Area.around(x, y), 1.0, change.number, x, y, CERTAIN))
    for event in events:
        event.values = event.values[:1]


def _belongs_to(number: SeenTuplet, events: list[SeenEvent], all_events: list[SeenEvent]) -> bool:
    """A number over some notes is theirs, unless it stands nearer to another staff's."""

    def distance(event: SeenEvent) -> float:
        return max(event.top - number.y, number.y - event.bottom) + abs(number.x - event.x) / 2

    over_them = events[0].x - _NUMBER_OVERHANG < number.x < events[-1].x + _NUMBER_OVERHANG
    return over_them and min(all_events, key=distance) in events


def voice(edit: Edit, change: actions.SetVoice) -> None:
    for event in map(edit.confirm, change.events):
        event.settings = replace(event.settings, voice=change.voice, follows=None)
    for event in edit.bar.events:
        if event.settings.follows in change.events:
            event.settings = replace(event.settings, follows=None)
    if change.in_line:
        staves = {edit.event(own).staff for own in change.events}
        _line_up([own for own in edit.bar.events if own.staff in staves and own.settings.voice == change.voice])


def syllable(edit: Edit, change: actions.SetSyllable) -> None:
    edit.head(change.event, change.head)  # a rest is refused
    event = edit.event(change.event)
    # A note that two voices share may have words on both sides. Those below are the ones that are changed.
    old = min((own for own in event.syllables if own.verse == change.verse), key=lambda own: own.above, default=None)
    syllables = [own for own in event.syllables if own is not old]
    if text := change.text.strip():
        if old is None:
            step = -_STEPS_TO_THE_LYRICS - _STEPS_TO_A_VERSE * change.verse
            old = SeenSyllable(*edit.new_symbol(event.staff, event.x, step), text, change.verse)
        held = (old.held if change.held is None else change.held) and not change.hyphen
        syllables.append(replace(old, probability=1.0, text=text, hyphen=change.hyphen, held=held))
    event.syllables = tuple(sorted(syllables, key=lambda own: own.verse))


def add_head(edit: Edit, change: actions.AddHead) -> Focus:
    beside = edit.head(change.event, change.head)
    event = edit.event(change.event)
    if change.step is None:
        beside = max(event.heads, key=_height)
    step = _within_reach(beside.step + _THIRD if change.step is None else change.step)
    if any((own.staff, own.step) == (beside.staff, step) for own in event.heads):
        raise CorrectionError("the chord has that note already")
    head = SeenHead(*edit.new_symbol(beside.staff, event.x, step), beside.staff, step, octaves=beside.octaves)
    event.heads += (head,)
    if change.step is not None:
        event.heads = tuple(sorted(event.heads, key=_height))
    return edit.focus(event, head)


def _height(head: SeenHead) -> tuple[int, int]:
    return -head.staff, head.step


def add(edit: Edit, change: actions.Add) -> Focus:
    bar, staff, x = edit.bar, edit.staff(change.staff), change.x
    if not bar.left <= x <= bar.right:
        raise CorrectionError("that place is outside the bar")
    before = None if change.after is None else edit.event(change.after)
    symbol, head = edit.new_symbol(staff, x, change.step or 0), None
    event = SeenEvent(edit.new_id(), staff, x, symbol.area.centre.y, symbol.area.centre.y, values=())
    if change.step is None:
        event.rest = SeenRest(*symbol)
    else:
        head = SeenHead(*symbol, staff, change.step, octaves=before.heads[0].octaves if before and before.heads else 0)
        event.heads = (head,)
        after = Beams(bar.events).after.get(before) if before and before.heads else None
        if before and after and before.x < x < after.x:
            event.stem, before.beamed_to, event.beamed_to = before.stem, event.id, after.id
    insort(bar.events, event, key=lambda own: own.x)
    _give_value(edit, event, change.value, change.dots)
    bar.long_rest, bar.stray = None, 0.0
    bar.bar_repeats = [sign for sign in bar.bar_repeats if sign.staff != staff]
    return edit.focus(event, head)


def delete(edit: Edit, change: actions.Delete) -> None:
    event = edit.event(change.event)
    if event.heads:
        gone = edit.head(change.event, change.head)
        event.heads = tuple(head for head in event.heads if head is not gone)
    if not event.heads:
        _leave_beam(edit, event, close=True)
        edit.bar.events.remove(event)
