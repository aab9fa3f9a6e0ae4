"""Make one correction."""

from collections.abc import Callable
from typing import Any

from notula.corrections import attached, bars, frame, notes, staves
from notula.corrections.actions import BesideTheNotes, Correction, Dismiss, OnEvent, Reshaping
from notula.corrections.edit import Edit, Focus
from notula.reader.record import PageRecord

# One that adds a note says where it is.
_ACTIONS: dict[str, Callable[[Edit, Any], Focus | None]] = {
    "pitch": notes.pitch,
    "accidental": notes.accidental,
    "value": notes.value,
    "tie": notes.tie,
    "grace": notes.grace,
    "tuplet": notes.tuplet,
    "voice": notes.voice,
    "syllable": notes.syllable,
    "beam": notes.beam,
    "head": notes.head_kind,
    "tremolo": notes.tremolo,
    "add_head": notes.add_head,
    "add": notes.add,
    "delete": notes.delete,
    "add_barline": bars.add_barline,
    "delete_barline": bars.delete_barline,
    "barline": bars.barline,
    "clef": bars.clef,
    "key": bars.key,
    "metre": bars.metre,
    "check": bars.check,
    "ending": bars.ending,
    "long_rest": bars.long_rest,
    "bar_repeat": bars.bar_repeat,
    "marks": attached.marks,
    "sign": attached.add_sign,
    "span": attached.add_span,
    "delete_sign": attached.delete_sign,
    "heading": frame.heading,
    "part": frame.part,
    "staff": frame.staff,
    "dismiss": frame.dismiss,
    "split_system": staves.split_system,
    "join_systems": staves.join_systems,
    "add_staff": staves.add_staff,
    "delete_staff": staves.delete_staff,
}


def apply(page: PageRecord, correction: Correction, order: int = 0) -> tuple[PageRecord, Focus]:
    """Gives a new record, or raises a `CorrectionError`. `order` counts the corrections before it."""
    edit = Edit(page, correction.bar, order, keeps_check=isinstance(correction, BesideTheNotes))
    if isinstance(correction, Reshaping | Dismiss):
        edit.bar.settings = edit.before.settings  # or a stretch with only signatures would become a bar
    added = _ACTIONS[correction.action](edit, correction)
    return edit.finish(), added or focus_of(correction)


def focus_of(correction: Correction) -> Focus:
    if isinstance(correction, OnEvent):
        return Focus(correction.page, correction.bar, correction.event, correction.head)
    return Focus(correction.page, correction.bar)
