"""Follow each staff from system to system.

A track is one staff of the finished score. A system that leaves out resting staves shows only some of the tracks, and
it may be that none shows all. So the systems are lined up one by one, the fullest first, against the tracks known so
far, and a staff whose name no track bears starts a new one. The pieces are then lined up in the same way.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from notula.notation.instruments import read_name
from notula.reader.interpret.looks import OTHER_PLAYER, Look, looks_of, mismatch, name_mismatch
from notula.reader.interpret.pieces import Piece
from notula.reader.record import SeenSystem

# Costs, beside those of unlike looks.
_NEW_PLAYER = 6.0  # of a new track for a staff with a name of its own
_NEW_TRACK = 40.0  # for any other staff
_AS_BEFORE = -0.5  # a piece is for the players of the one before
_ORDER = 0.001  # with nothing to go by, a staff is the upper track, and a new track the lowest
_CLOSE_CALL = 0.3  # between the best way to line up a system and the next


class Tracks(NamedTuple):
    looks: list[Look]  # of each track
    of_system: dict[SeenSystem, list[int]]  # each staff's track
    unsure: list[SeenSystem]  # where another choice was nearly as good


def follow_staves(pieces: list[Piece]) -> Tracks:
    unsure: list[SeenSystem] = []
    by_piece = [_line_up_systems(piece.systems, unsure) for piece in pieces]
    tracks: list[Look] = []
    homes: dict[int, list[Look]] = {}  # for each piece, the track that each of its own has joined
    for index in sorted(range(len(pieces)), key=lambda index: -len(by_piece[index][0])):
        own, before = by_piece[index][0], homes.get(index - 1, [])
        homes[index], close = _join(own, tracks, _piece_mismatch(before, alone=len(own) == 1))
        if close:
            unsure.append(pieces[index].systems[0])

    numbers = {track: number for number, track in enumerate(tracks)}
    of_system: dict[SeenSystem, list[int]] = {}
    for index, (own, staves) in enumerate(by_piece):
        home = dict(zip(own, homes[index], strict=True))
        of_system |= {system: [numbers[home[track]] for track in staves[system]] for system in pieces[index].systems}
    return Tracks(tracks, of_system, unsure)


def _line_up_systems(
    systems: list[SeenSystem], unsure: list[SeenSystem]
) -> tuple[list[Look], dict[SeenSystem, list[Look]]]:
    """One piece's tracks, and those of each of its systems."""
    tracks: list[Look] = []
    staves = {}
    for system in sorted(systems, key=lambda system: -len(system.staves)):
        staves[system], close = _join(looks_of(system), tracks, mismatch)
        if close:
            unsure.append(system)
    return tracks, staves


def _piece_mismatch(before: list[Look], *, alone: bool) -> Callable[[Look, Look], float]:
    def cost(own: Look, track: Look) -> float:
        if own.names and track.names and _are_two_players(own, track, alone=alone):
            return 2 * OTHER_PLAYER
        return mismatch(own, track) + _AS_BEFORE * (track in before)

    return cost


def _are_two_players(own: Look, track: Look, *, alone: bool) -> bool:
    """In a set of parts, each name is printed in full, so any difference counts."""
    a, b = (read_name(next(iter(look.names))) for look in (own, track))
    other_key = a.sound == b.sound and None not in (a.key, b.key) and a.key != b.key
    # The score may be in C, and the player's own part transposed.
    out_of_a_score = alone and set(track.keys) == {0} and a.transposition(treble=True).fifths != 0
    return other_key or out_of_a_score or (alone and bool(a.sound) and name_mismatch(own, track) > 0)


def _join(staves: list[Look], tracks: list[Look], cost: Callable[[Look, Look], float]) -> tuple[list[Look], bool]:
    """Add these staves to `tracks`. Gives the track of each, and whether that was a close call."""
    if len(staves) == len(tracks) and not any(staff.names for staff in staves):
        homes, close = list(tracks), False
    else:
        costs = np.array([[cost(staff, track) for track in tracks] for staff in staves]).reshape(len(staves), -1)
        fresh = [_new_track_cost(staff, row) for staff, row in zip(staves, costs, strict=True)]
        known, homes = list(tracks), []
        for place, is_new in _align(costs, fresh):
            homes.append(Look() if is_new else known[place])
            if is_new:
                tracks.insert(place + len(tracks) - len(known), homes[-1])
        close = len(staves) < len(known) == len(tracks) and _margin(costs) < _CLOSE_CALL
    for home, staff in zip(homes, staves, strict=True):
        home.add(staff)
    return homes, close


def _new_track_cost(staff: Look, costs: np.ndarray) -> float:
    named = any(read_name(name).sound for name in staff.names)
    return _NEW_PLAYER if named and costs.min(initial=np.inf) > 0 else _NEW_TRACK


def _align(costs: np.ndarray, fresh: list[float]) -> list[tuple[int, bool]]:
    """The cheapest way to give each row a column, or a new one before some column, keeping their order."""
    rows, columns = costs.shape
    places = np.arange(columns + 1)
    matched, added = np.full((2, rows, columns + 1), np.inf)  # by row, and by the columns that are then behind
    best = np.zeros(columns + 1)
    for row in range(rows):
        matched[row, 1:] = best[:-1] + costs[row] + _ORDER * places[:-1]
        added[row] = best + fresh[row] - _ORDER * places
        best = np.minimum.accumulate(np.minimum(matched[row], added[row]))

    chosen, limit = [], columns
    for row in reversed(range(rows)):
        limit = int(np.minimum(matched[row], added[row])[: limit + 1].argmin())
        is_new = bool(added[row, limit] < matched[row, limit])
        limit -= not is_new
        chosen.append((limit, is_new))
    return chosen[::-1]


def _margin(costs: np.ndarray) -> float:
    """How much dearer the second cheapest way is to give each row a column."""
    through = _cheapest_up_to(costs) + _cheapest_up_to(costs[::-1, ::-1])[::-1, ::-1] - costs
    ranked = np.sort(through, axis=1)
    return float((ranked[:, 1] - ranked[:, 0]).min())


def _cheapest_up_to(costs: np.ndarray) -> np.ndarray:
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.r_[np.inf, np.minimum.accumulate(totals[row - 1])[:-1]]
    return totals
