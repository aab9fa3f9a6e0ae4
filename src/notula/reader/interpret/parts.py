"""Which staff of each system belongs to which part."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from statistics import fmean

from notula.notation.instruments import read_name
from notula.reader.interpret.looks import Look, name_mismatch
from notula.reader.interpret.pieces import Piece
from notula.reader.interpret.tracks import follow_staves
from notula.reader.record import SeenSystem

_MOST_STAVES = 3  # of one player, as an organ has
_ONE_STAFF_EACH = ("wind.", "brass.", "strings.")  # a brace over these joins players
_TWO_HANDS = ("keyboard.", "pluck.harp")  # these need no brace
_LIKELY_BRACE = 0.35  # under a half, since the ink has already ruled out the brackets
_ORCHESTRA = 7  # tracks; among so many, a brace over two treble staves joins the violins or the horns


@dataclass
class Lineup:
    parts: list[int]  # each track's part
    tracks: dict[SeenSystem, list[int]]  # each staff's track
    looks: list[Look]  # of each track
    names: list[str]  # likewise: the first that is printed, or nothing
    unsure: list[SeenSystem]  # where the staves could as well be other tracks

    @property
    def staff_counts(self) -> list[int]:
        """Of each part."""
        return [len(list(own)) for _, own in groupby(self.parts)]

    def staff_in_part(self, track: int) -> int:
        return track - self.parts.index(self.parts[track])

    def tracks_of(self, part: int) -> list[int]:
        return [track for track, own in enumerate(self.parts) if own == part]


def line_up(pieces: list[Piece]) -> Lineup:
    looks, tracks, unsure = follow_staves(pieces)
    names = [""] * len(looks)
    braces: dict[tuple[int, int], list[float]] = defaultdict(list)
    for system, own in tracks.items():
        for track, staff in zip(own, system.staves, strict=True):
            names[track] = names[track] or (staff.name.text if staff.name else "")
        for pair, staff in zip(pairwise(own), system.staves, strict=False):
            braces[pair].append(staff.braced)

    joined = [_are_one_player(upper, looks, names, braces[upper, upper + 1]) for upper in range(len(looks) - 1)]
    for pedals in range(2, len(looks)):
        if joined[pedals - 2] and braces[pedals - 1, pedals] and _are_pedals(pedals, looks, names):
            joined[pedals - 1] = True
    return Lineup(_number_parts(joined), tracks, looks, names, unsure)


def _are_one_player(upper: int, looks: list[Look], names: list[str], braces: list[float]) -> bool:
    """Of this track and the next. `braces` has the chance of a brace for each system where they are neighbours."""
    above, below = looks[upper : upper + 2]
    sounds = [read_name(name).sound for name in names[upper : upper + 2]]
    if not braces or name_mismatch(above, below) > 0 or any(sound.startswith(_ONE_STAFF_EACH) for sound in sounds):
        return False
    one_name = names[upper] == names[upper + 1] and names.count(names[upper]) <= _MOST_STAVES
    if one_name and sounds[0].startswith(_TWO_HANDS):
        return True
    two_trebles = all(clef.sign == "G" for look in (above, below) for clef in look.clefs)
    if two_trebles and len(looks) >= _ORCHESTRA and not any(sounds):
        return False
    return fmean(braces) >= _LIKELY_BRACE


def _are_pedals(track: int, looks: list[Look], names: list[str]) -> bool:
    """Whether a staff under a braced pair is an organist's third, which the brace mostly leaves out."""
    manuals = {read_name(name).sound for name in names[track - 2 : track]} - {""}
    if looks[track].clef_sign != "F" or looks[track].sung or manuals - {"keyboard.organ"}:
        return False
    if names[track]:
        return names[track].casefold().startswith(("ped", "péd")) or read_name(names[track]).sound == "keyboard.organ"
    return bool(manuals) or (track == len(looks) - 1 and all(look.sung for look in looks[: track - 2]))


def _number_parts(joined: list[bool]) -> list[int]:
    groups = list(accumulate([0, *(int(not own) for own in joined)]))
    # A brace over more staves than one player has joins instruments, not hands.
    starts_a_part = [upper != lower or groups.count(upper) > _MOST_STAVES for upper, lower in pairwise(groups)]
    return list(accumulate([0, *map(int, starts_a_part)]))
