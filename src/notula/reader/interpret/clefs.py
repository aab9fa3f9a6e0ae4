"""Each track's clefs, decided over the whole piece so that one misread sign spoils nothing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from notula.notation.instruments import Name
from notula.notation.music import Clef
from notula.reader.interpret.parts import Lineup
from notula.reader.interpret.players import reads_an_octave_down
from notula.reader.interpret.timeline import ClefPlace, PrintedBar
from notula.reader.interpret.viterbi import cheapest_path
from notula.reader.record import ClefSetting, SeenStaff

TREBLE, LOW_TREBLE, BASS = Clef("G", 2), Clef("G", 2, -1), Clef("F", 4)
PERCUSSION, TAB = Clef("percussion", 3), Clef("TAB", 5)

_UNLIKE = 10.0  # the cost of a clef that a sign does not resemble at all
_IGNORED, _IGNORED_FOR_PRESENCE = 3.0, 2.0  # of taking a sign for no clef, and more for each unit of its log odds
_OCTAVE_ON_A_KEYBOARD = 5.0
_LOW_PLAYER = 4.0  # in favour of an 8 that is hard to see, under the clef of a tenor or a guitar
_UNANNOUNCED = 2.5  # of a line opening with another clef than the last one ended with
_NEW_PIECE = 1.0
_CHANGE = 2.5  # of a change within a line, less the log odds of its sign
# In handwriting any flourish may pass for a clef, so a change is believed only if a later clef bears it out.
_HAND_IGNORED = 5.5  # the most that it costs to take a sign within a line for no clef
_HAND_UNCONFIRMED = 6.0  # of a change at a line's start, or at the last sign of all
_HAND_RARE = 3.0  # of any clef but these
_USUAL = (("G", 2), ("F", 4), ("C", 3), ("C", 4), ("C", 1))
_SURE = 2.0  # log odds
_OPENING_REACH = 6.0  # from a line's start to its clef


class ClefFrom(NamedTuple):
    x: float
    clef: Clef


BarClefs = list[ClefFrom]  # from left to right; the first holds from before the bar


def clef_at(clefs: BarClefs, x: float) -> Clef:
    return next(clef for start, clef in reversed(clefs) if start < x)


def decide_clefs(bars: list[PrintedBar], lineup: Lineup, players: list[Name]) -> list[list[BarClefs]]:
    """By track and bar."""
    staff_counts, clefs = lineup.staff_counts, []
    for track, part in enumerate(lineup.parts):
        keyboard = staff_counts[part] > 1
        low = reads_an_octave_down(players[part], lineup.looks[track]) and not keyboard
        priors = {LOW_TREBLE: -_LOW_PLAYER} if low else {}
        own = _track_clefs(bars, track, _usual_clef(lineup, track), keyboard, priors)
        clefs.append(_lowered(own) if low and _first_staff(lineup, track).tablature else own)
    return clefs


def _lowered(clefs: list[BarClefs]) -> list[BarClefs]:
    """Notes and frets must agree, so a guitar's staff over tablature gets its 8 even where none is printed."""
    return [[ClefFrom(x, LOW_TREBLE if clef == TREBLE else clef) for x, clef in bar] for bar in clefs]


def _first_staff(lineup: Lineup, track: int) -> SeenStaff:
    return next(system.staves[tracks.index(track)] for system, tracks in lineup.tracks.items() if track in tracks)


def _usual_clef(lineup: Lineup, track: int) -> Clef:
    """For a track that shows none."""
    staff = _first_staff(lineup, track)
    if staff.kind == "percussion":
        return PERCUSSION
    if staff.kind == "tablature":
        return TAB
    return BASS if lineup.staff_in_part(track) else TREBLE


def _track_clefs(
    bars: list[PrintedBar], track: int, default: Clef, keyboard: bool, priors: dict[Clef, float]
) -> list[BarClefs]:
    printed = [(i, place) for i, bar in enumerate(bars) for place in bar.clefs.get(track, ())]
    read = _read([(bars[i], place) for i, place in printed], priors, keyboard=keyboard) if printed else []
    changes: list[BarClefs] = [[] for _ in bars]
    for (i, place), clef in zip(printed, read, strict=True):
        changes[i].append(ClefFrom(place.x, clef))
    for i, bar in enumerate(bars):
        for setting in sorted(bar.seen.settings.clefs, key=lambda setting: setting.x):
            if bar.tracks[setting.staff] == track:
                _overrule(changes, i, bar, setting)

    current, by_bar = read[0] if read else default, []
    for own in changes:
        by_bar.append([ClefFrom(-math.inf, current), *own])
        current = by_bar[-1][-1].clef
    return by_bar


def _read(printed: list[tuple[PrintedBar, ClefPlace]], own_priors: dict[Clef, float], *, keyboard: bool) -> list[Clef]:
    """The clef in force after each of these signs."""
    named = {reading.clef for _, place in printed for reading in place.seen.readings}
    clefs = sorted(named | {clef._replace(octave=0) for clef in named})
    priors = np.array(
        [_OCTAVE_ON_A_KEYBOARD * (keyboard and clef.octave != 0) + own_priors.get(clef, 0) for clef in clefs]
    )
    if printed[0][0].page.handwritten:
        priors = priors + [_HAND_RARE * (clef[:2] not in _USUAL) for clef in clefs]
    costs = [_costs(bar, place, clefs) + priors for bar, place in printed]
    changes = [_change_cost(bar, place, last=place is printed[-1][1] and not keyboard) for bar, place in printed]
    return [clefs[state] for state in cheapest_path(costs, changes)]


def _costs(bar: PrintedBar, place: ClefPlace, clefs: list[Clef]) -> np.ndarray:
    by_look, ignoring = dict(place.seen.readings), _IGNORED + _IGNORED_FOR_PRESENCE * place.seen.presence
    if bar.page.handwritten and not _opens_a_line(bar, place):
        ignoring = min(ignoring, _HAND_IGNORED)
    return np.array([min(by_look.get(clef, _UNLIKE), ignoring) for clef in clefs])


def _opens_a_line(bar: PrintedBar, place: ClefPlace) -> bool:
    return bool(bar.opens) and place.x < bar.seen.left + _OPENING_REACH


def _change_cost(bar: PrintedBar, place: ClefPlace, *, last: bool) -> float:
    restated = _opens_a_line(bar, place)
    if restated and bar.movement is not None:
        return _NEW_PIECE
    if bar.page.handwritten and (restated or last):
        return _HAND_UNCONFIRMED
    return _UNANNOUNCED if restated else max(0.0, _CHANGE - place.seen.presence)


def ignored_clefs(bars: list[PrintedBar], clefs: list[list[BarClefs]]) -> Iterator[PrintedBar]:
    """The bars with a clear clef that was taken for none, or for another sign."""
    for index, bar in enumerate(bars):
        for track, places in bar.clefs.items() if not bar.seen.settings.clefs else ():
            taken = {own.clef.sign for own in clefs[track][index]}
            if any(place.seen.presence > _SURE and place.seen.likeliest.sign not in taken for place in places):
                yield bar


def _overrule(changes: list[BarClefs], index: int, bar: PrintedBar, setting: ClefSetting) -> None:
    """A corrected clef holds until the next printed one. At a line's start, it also mends the lines that repeat it."""
    earlier = [own.clef for own in changes[index] if own.x < setting.x]
    after_a_note = any(e.staff == setting.staff and e.x < setting.x and e.presence > 0 for e in bar.seen.events)
    if bar.opens and earlier and not after_a_note:
        _replace_repeats(changes[index + 1 :], earlier[-1], setting.clef)
    changes[index] = sorted([*changes[index], ClefFrom(setting.x, setting.clef)], key=lambda own: own.x)


def _replace_repeats(later: list[BarClefs], misread: Clef, right: Clef) -> None:
    for clefs in later:
        for i, own in enumerate(clefs):
            if own.clef != misread:
                return
            clefs[i] = ClefFrom(own.x, right)
