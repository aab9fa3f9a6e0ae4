"""Carry a score's lineup over a correction that has left its staves as they were."""

from dataclasses import replace

from notula.reader.interpret.frame import Frame
from notula.reader.interpret.looks import looks_of
from notula.reader.interpret.parts import Lineup
from notula.reader.record import PageRecord, SeenSystem


def carried_over(frame: Frame, pages: list[PageRecord]) -> Lineup | None:
    """For the systems of these pages; nothing if they must be lined up afresh."""
    before, now = list(frame.lineup.tracks), [system for page in pages for system in page.systems]
    if len(before) != len(now):
        return None
    successors = dict(zip(before, now, strict=True))
    if any(old is not new and _outline(old) != _outline(new) for old, new in successors.items()):
        return None
    tracks = {successors[old]: own for old, own in frame.lineup.tracks.items()}
    return replace(frame.lineup, tracks=tracks, unsure=[successors[old] for old in frame.lineup.unsure])


def _outline(system: SeenSystem) -> object:
    """What tells its staves apart and says where a piece starts, but for how high and thick the notes lie."""
    looks = [(look.clefs, look.keys, look.sung) for look in looks_of(system)]
    barlines = [bar.barline_style for bar in system.bars]
    return system.id, system.staves, system.title, system.starts_a_piece, barlines, looks
