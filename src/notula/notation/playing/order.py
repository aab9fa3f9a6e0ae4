"""The order in which a score's bars are played. Each piece repeats, jumps and ends within itself.

A place in the form is a barline, given by the index of the bar after it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.jumps import Jump, jumps_in
from notula.notation.music import Bar, Direction
from notula.notation.playing.repeats import play_out, play_straight
from notula.notation.score_data import ScoreData
from notula.notation.signs import Coda, Segno, Words

_TO_CODA = re.compile(r"^(to|al|alla|zur)( the)? coda", re.IGNORECASE)
_NAMES_CODA = re.compile(r"coda", re.IGNORECASE)
_NAMES_FINE = re.compile(r"\bfine?\b", re.IGNORECASE)
_WITH_REPEATS = re.compile(r"\b(con|with|mit) (r[ei]p|wied)", re.IGNORECASE)
_TRIO = re.compile(r"\W*trio\b", re.IGNORECASE)


@dataclass
class _Form:
    """The places of a score's signs."""

    returns: dict[int, str] = field(default_factory=dict)  # the words of each D.C. and D.S.
    segnos: set[int] = field(default_factory=set)
    codas: set[int] = field(default_factory=set)  # both where to leave for a coda and where one starts
    fines: set[int] = field(default_factory=set)
    trios: set[int] = field(default_factory=set)


class Return(NamedTuple):
    """A D.C. or D.S."""

    place: int
    start: int  # that it leads back to
    stop: int | None  # of a Fine, or where the coda is gone to
    to_a_segno: bool
    to_a_coda: bool


def playing_order(score: ScoreData) -> list[int]:
    """Indices into `score.bars`, with repeats, endings, D.C., D.S., codas and Fine followed.

    A coda is printed after its jump. So after going back, playing always goes on behind the jump, and no bar is lost.
    """
    form = _read_form(score)
    order: list[int] = []
    for piece, home in _homes(form, score.pieces):
        forwards = list(play_out(score.bars, piece))
        last_turn = {index: turn for turn, index in enumerate(forwards)}
        for turn, index in enumerate(forwards):
            order.append(index)
            if index + 1 in form.returns and turn == last_turn[index]:
                order += _replay(score.bars, form, home, index + 1)
    return order


def find_returns(score: ScoreData) -> list[Return]:
    """Each D.C. and D.S.; nothing at all if any lacks a sign that its words name."""
    form, returns = _read_form(score), []
    for piece, home in _homes(form, score.pieces):
        for jump in sorted(place for place in form.returns if place - 1 in piece):
            back, words = _return_at(jump, form, home), form.returns[jump]
            if not back or (back.stop is None and (_NAMES_CODA.search(words) or _NAMES_FINE.search(words))):
                return []
            returns.append(back)
    return returns


def _homes(form: _Form, pieces: list[range]) -> Iterator[tuple[range, list[range]]]:
    """Each piece, with those that its jumps may lead into."""
    for number, piece in enumerate(pieces):
        goes_back = number and _returns_to_previous(form, pieces[number - 1], piece)
        yield piece, [pieces[number - 1], piece] if goes_back else [piece]


def speaks_of_form(words: str) -> bool:
    return bool(jumps_in(words) or _NAMES_CODA.search(words) or _TRIO.match(words))


def _returns_to_previous(form: _Form, previous: range, piece: range) -> bool:
    """A trio is printed like a piece of its own, but its D.C. means the minuet."""
    if any(place - 1 in previous for place in form.returns) or any(place - 1 in piece for place in form.fines):
        return False
    return piece.start in form.trios or any(place - 1 in previous for place in form.fines)


def _replay(bars: list[Bar], form: _Form, home: list[range], jump: int) -> list[int]:
    """The bars that a D.C. or D.S. has played again."""
    if not (back := _return_at(jump, form, home)):
        return []
    stop = back.stop or min(jump, next(piece.stop for piece in home if back.start in piece))
    walk = play_out if _WITH_REPEATS.search(form.returns[jump]) else play_straight
    return [index for piece in home for index in walk(bars, piece) if back.start <= index < stop]


def _return_at(jump: int, form: _Form, home: list[range]) -> Return | None:
    words, start = form.returns[jump], home[0].start
    if to_a_segno := Jump.DAL_SEGNO in jumps_in(words):
        # A segno in the jump's own bar is part of its words.
        segnos = [place for place in form.segnos if start <= place < jump - 1]
        if not segnos:
            return None
        start = max(segnos)
    stop = _end_of_replay(form, range(start + 1, jump), words, has_coda=jump < home[-1].stop)
    return Return(jump, start, stop, to_a_segno, to_a_coda=stop in form.codas and jump < home[-1].stop)


def _end_of_replay(form: _Form, between: range, words: str, *, has_coda: bool) -> int | None:
    fine = max((place for place in form.fines if place in between), default=None)
    to_coda = min((place for place in form.codas if place in between and has_coda), default=None)
    if _NAMES_FINE.search(words) and not _NAMES_CODA.search(words):
        return fine
    return to_coda or fine


def _read_form(score: ScoreData) -> _Form:
    form = _Form(trios={index for index, bar in enumerate(score.bars) if _TRIO.match(bar.movement or "")})
    for piece in score.pieces:
        for index, direction in _directions(score, piece):
            _enter(form, score.bars, piece, index, direction)
    return form


def _directions(score: ScoreData, piece: range) -> Iterator[tuple[int, Direction]]:
    for part in score.parts:
        for index in piece:
            yield from ((index, direction) for direction in part.measures[index].directions)


def _enter(form: _Form, bars: list[Bar], piece: range, index: int, direction: Direction) -> None:
    late = 2 * direction.onset >= bars[index].length
    match direction.sign:
        case Segno():
            form.segnos.add(index + late)
        case Coda():
            form.codas.add(_nearest_division(bars, piece, index, after=late))
        case Words(text):
            jumps = jumps_in(text)
            if Jump.DA_CAPO in jumps or Jump.DAL_SEGNO in jumps:
                form.returns[_closing_place(bars, piece, index, direction)] = text
            elif Jump.FINE in jumps:
                form.fines.add(_closing_place(bars, piece, index, direction))
            elif _TO_CODA.match(text):
                form.codas.add(_closing_place(bars, piece, index, direction))
            elif _TRIO.match(text):
                form.trios.add(index)


def _divides(bars: list[Bar], piece: range, place: int) -> bool:
    """Whether a section ends at this place."""
    return place == piece.stop or (piece.start < place < piece.stop and bars[place - 1].barline != "barline")


def _nearest_division(bars: list[Bar], piece: range, index: int, *, after: bool) -> int:
    """The barline that a sign stands on. If only one of the bar's two ends a section, it is that one."""
    left, right = _divides(bars, piece, index), _divides(bars, piece, index + 1)
    return index + (right if left != right else after)


def _closing_place(bars: list[Bar], piece: range, index: int, direction: Direction) -> int:
    """Words act at the end of their bar, but those that belong to a double barline may begin a little off it."""
    if not _divides(bars, piece, index + 1):
        if not direction.onset and _divides(bars, piece, index):
            return index
        if _divides(bars, piece, index + 2):
            return index + 2
    return index + 1
