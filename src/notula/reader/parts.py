"""Stage 4c: which staff of each system belongs to which part."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from notula.notation.instruments import identify
from notula.notation.music import Part
from notula.reader.records import SeenSystem


@dataclass
class Lineup:
    """A track is one staff of the finished score, followed from system to system."""

    parts: list[int]  # each track's part
    tracks: list[list[int]]  # for each system, each staff's track

    @property
    def sizes(self) -> list[int]:
        return [len(list(own)) for _, own in groupby(self.parts)]

    def staff_in_part(self, track: int) -> int:
        return track - self.parts.index(self.parts[track])


def line_up(systems: list[SeenSystem]) -> Lineup:
    """The fullest systems show every part. The others are matched to them by clefs, braces and size."""
    count = max(len(system.sizes) for system in systems)
    fullest = [system for system in systems if len(system.sizes) == count]
    braced = np.mean([system.braced for system in fullest], axis=0)
    sizes = np.mean([system.sizes for system in fullest], axis=0)
    clefs = [Counter(_opening_clef(system, track) for system in fullest) for track in range(count)]
    names = [{s.names[track][:2].casefold() for s in fullest if track in s.names} for track in range(count)]
    # A brace over two different names joins players, not hands.
    braced[:-1] *= [not (a and b) or bool(a & b) for a, b in pairwise(names)]
    parts = list(accumulate([0, *(int(chance < 0.5) for chance in braced[:-1])]))
    # A brace over more staves than an organ has joins instruments, not hands.
    parts = list(accumulate([0, *(int(a != b or parts.count(a) > 3) for a, b in pairwise(parts))]))

    def mismatch(system: SeenSystem, staff: int, track: int) -> float:
        clef = 1 - clefs[track][_opening_clef(system, staff)] / len(fullest)
        brace = sum(abs(system.braced[staff - i] - braced[track - i]) for i in (0, 1))
        name = system.names.get(staff, "")[:2].casefold()
        renamed = bool(name and names[track] and name not in names[track])
        return float(1.5 * clef + brace + renamed + 4 * abs(system.sizes[staff] - sizes[track]) + 0.001 * track)

    tracks = []
    for system in systems:
        staves = range(len(system.sizes))
        if len(staves) == count:
            tracks.append(list(staves))
        else:
            tracks.append(_match(np.array([[mismatch(system, s, t) for t in range(count)] for s in staves])))
    return Lineup(parts, tracks)


def name_parts(systems: list[SeenSystem], lineup: Lineup) -> list[Part]:
    """Each part under its first printed name, with the sound and transposition that the name implies."""
    names: dict[int, str] = {}
    lines: dict[int, int] = {}
    sung = set()
    for system, tracks in zip(systems, lineup.tracks, strict=True):
        for staff, name in system.names.items():
            names.setdefault(lineup.parts[tracks[staff]], name)
        lines |= {lineup.parts[track]: count for track, count in zip(tracks, system.lines, strict=True)}
        sung |= {lineup.parts[tracks[e.staff]] for bar in system.bars for e in bar.events if e.syllables}
    parts = []
    for number, staves in enumerate(lineup.sizes):
        name = names.get(number, "")
        program, transposition = identify(name, sung=number in sung and staves == 1)
        parts.append(Part(name, staves, [], lines.get(number, 5) if staves == 1 else 5, program, transposition))
    return parts


def _opening_clef(system: SeenSystem, staff: int) -> object:
    clefs = system.bars[0].clefs.get(staff)
    return min(clefs[0].costs, key=clefs[0].costs.__getitem__) if clefs else None


def _match(costs: np.ndarray) -> list[int]:
    """The cheapest way to give each row a column, keeping their order."""
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.r_[np.inf, np.minimum.accumulate(totals[row - 1])[:-1]]
    chosen = [costs.shape[1]]
    for row_totals in totals[::-1]:
        chosen.append(int(row_totals[: chosen[-1]].argmin()))
    return chosen[:0:-1]
