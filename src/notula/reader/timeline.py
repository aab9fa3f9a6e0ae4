"""Lay the systems' bars end to end, and pass on what stands outside any real bar."""

from dataclasses import dataclass, field

from notula.notation.music import Metre
from notula.reader.parts import Lineup
from notula.reader.records import KeySign, SeenBar, SeenClef, SeenSystem

_NARROWEST_EMPTY_BAR = 7.0
_INDENT = 3.0


@dataclass(eq=False)
class Slot:
    """A bar of the piece. Its clefs and keys are by track, where its `seen` has them by staff."""

    seen: SeenBar
    tracks: list[int]
    opens: str | None = None
    movement: str | None = None
    repeat_start: bool = False
    clefs: dict[int, list[SeenClef]] = field(default_factory=dict)
    keys: dict[int, list[list[KeySign]]] = field(default_factory=dict)
    metres: dict[Metre, float] = field(default_factory=dict)


def lay_out(systems: list[SeenSystem], lineup: Lineup) -> list[Slot]:
    slots: list[Slot] = []
    slot = None
    for system, tracks in zip(systems, lineup.tracks, strict=True):
        for number, seen in enumerate(system.bars):
            # Signatures at a line's end, or before an opening repeat sign, belong to the next bar.
            slot = slot or Slot(seen, tracks)
            slot.seen, slot.tracks = seen, tracks
            slot.opens = system.opens if number == 0 else slot.opens
            if number == 0 and slots and _begins_piece(system, slots[-1].seen):
                slot.movement = system.title
            slot.repeat_start |= seen.repeat_start
            real = _is_real(seen, last=seen is system.bars[-1])
            for staff, clefs in seen.clefs.items():
                own = clefs if real else [clef._replace(x=-1e9) for clef in clefs]
                slot.clefs.setdefault(tracks[staff], []).extend(own)
            for staff, signs in seen.keys.items():
                slot.keys.setdefault(tracks[staff], []).append(signs)
            slot.metres = seen.metres or slot.metres
            if real:
                slots.append(slot)
                slot = None
    return slots


def _begins_piece(system: SeenSystem, before: SeenBar) -> bool:
    """After a closing barline, a piece shows by its time signature with an indent, a title or a new line."""
    fresh = any(bar.metres for bar in system.bars[:1])
    headed = system.indent > _INDENT or bool(system.title)
    return fresh and (before.barline == "final_barline" or (headed and before.barline not in (None, "barline")))


def _is_real(bar: SeenBar, *, last: bool) -> bool:
    if bar.corrected or bar.rest_bars or bar.repeated or any(event.drop_cost > 0 for event in bar.events):
        return True
    return not (last or bar.clefs or bar.keys or bar.metres) and bar.right - bar.left > _NARROWEST_EMPTY_BAR
