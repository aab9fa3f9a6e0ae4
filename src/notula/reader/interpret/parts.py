"""Which staff of each system belongs to which part.

A track is one staff of the finished score, followed from system to system. A system that leaves out resting staves
shows only some of the tracks.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from notula.notation.instruments import identify
from notula.notation.music import Clef, Part
from notula.reader.record import SeenStaff, SeenSystem

_MOST_STAVES = 3  # of one player, as an organ has
_NAME_LETTERS = 2  # by which "Violin" and "Vi." are alike
# The costs of taking a staff for a track, if they differ in these.
_OTHER_CLEF, _OTHER_BRACE, _OTHER_NAME = 1.5, 1.0, 1.0
_OTHER_SIZE = 4.0  # for each staff space
_LOWER = 0.001  # for each track; with nothing to go by, it is the upper one


@dataclass
class Lineup:
    parts: list[int]  # each track's part
    tracks: dict[SeenSystem, list[int]]  # each staff's track

    @property
    def staff_counts(self) -> list[int]:
        """Of each part."""
        return [len(list(own)) for _, own in groupby(self.parts)]

    def staff_in_part(self, track: int) -> int:
        return track - self.parts.index(self.parts[track])


class _UsualLooks:
    """How each track looks in the systems that show them all."""

    def __init__(self, fullest: list[SeenSystem]) -> None:
        by_track = list(zip(*(system.staves for system in fullest), strict=True))
        self.systems = len(fullest)
        self.sizes = np.mean([[staff.space for staff in system.staves] for system in fullest], axis=0)
        self.clefs = [Counter(_opening_clef(system, track) for system in fullest) for track in range(len(by_track))]
        self.names = [{_initials(staff) for staff in staves if staff.name} for staves in by_track]
        self.braced = np.mean([[staff.braced for staff in system.staves] for system in fullest], axis=0)
        for track, (upper, lower) in enumerate(pairwise(self.names)):
            if upper and lower and not upper & lower:  # a brace over two names joins players, not hands
                self.braced[track] = 0

    def mismatch(self, system: SeenSystem, number: int, track: int) -> float:
        staff = system.staves[number]
        clef = 1 - self.clefs[track][_opening_clef(system, number)] / self.systems
        brace = sum(abs(system.staves[number - up].braced - self.braced[track - up]) for up in (0, 1))
        name = bool(staff.name and self.names[track] and _initials(staff) not in self.names[track])
        size = abs(staff.space - self.sizes[track])
        return float(
            _OTHER_CLEF * clef + _OTHER_BRACE * brace + _OTHER_NAME * name + _OTHER_SIZE * size + _LOWER * track
        )


def line_up(systems: list[SeenSystem]) -> Lineup:
    """The fullest systems show every part. The others are matched to them by clefs, braces, names and size."""
    count = max(len(system.staves) for system in systems)
    usual = _UsualLooks([system for system in systems if len(system.staves) == count])
    tracks = {}
    for system in systems:
        staves = range(len(system.staves))
        if len(staves) == count:
            tracks[system] = list(staves)
        else:
            costs = [[usual.mismatch(system, staff, track) for track in range(count)] for staff in staves]
            tracks[system] = _match_in_order(np.array(costs))
    return Lineup(_parts_by_brace(usual.braced), tracks)


def name_parts(lineup: Lineup) -> list[Part]:
    """Each part under its first printed name, with the sound and transposition that the name implies."""
    names: dict[int, str] = {}
    lines: dict[int, int] = {}
    sung: set[int] = set()
    for system, tracks in lineup.tracks.items():
        parts = [lineup.parts[track] for track in tracks]
        for part, staff in zip(parts, system.staves, strict=True):
            lines[part] = staff.lines
            if staff.name:
                names.setdefault(part, staff.name.text)
        sung.update(parts[event.staff] for event in system.events if event.syllables)

    named = []
    for part, staves in enumerate(lineup.staff_counts):
        name, alone = names.get(part, ""), staves == 1
        program, transposition = identify(name, sung=alone and part in sung)
        named.append(Part(name, staves, [], lines[part] if alone else 5, program, transposition))
    return named


def _parts_by_brace(braced: np.ndarray) -> list[int]:
    groups = list(accumulate([0, *(int(chance < 0.5) for chance in braced[:-1])]))
    # A brace over more staves than one player has joins instruments, not hands.
    starts_a_part = [upper != lower or groups.count(upper) > _MOST_STAVES for upper, lower in pairwise(groups)]
    return list(accumulate([0, *map(int, starts_a_part)]))


def _initials(staff: SeenStaff) -> str:
    return staff.name.text[:_NAME_LETTERS].casefold() if staff.name else ""


def _opening_clef(system: SeenSystem, staff: int) -> Clef | None:
    return next((clef.likeliest for clef in system.bars[0].clefs if clef.staff == staff), None)


def _match_in_order(costs: np.ndarray) -> list[int]:
    """The cheapest way to give each row a column, keeping their order."""
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.r_[np.inf, np.minimum.accumulate(totals[row - 1])[:-1]]
    chosen, limit = [], costs.shape[1]
    for row_totals in totals[::-1]:
        limit = int(row_totals[:limit].argmin())
        chosen.append(limit)
    return chosen[::-1]
