"""The numbers in a bar: those of tuplets, and those over rests of several bars."""

from collections.abc import Sequence
from dataclasses import replace

from notula.notation.vocabulary import CLEFS
from notula.reader.layout.ids import Ids
from notula.reader.layout.runs import runs
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import Detection, log_odds
from notula.reader.record import SeenEvent, SeenLongRest, SeenTuplet

_FINGERS = 5  # a digit below this may well be a fingering
_FAINTEST_TUPLET = 0.02  # it, or a bass figure, needs this chance of being a tuplet's number
_ONLY_FINGERS = (0, 1, 2, 4)  # hardly any tuplet has these numbers, and no fingered page lacks them
_SURE_FINGERING = 0.7
_UNFINGERED_SHARE = 0.85  # of what looks like a fingering but can be none, this much are tuplets' numbers
_SECOND_DIGIT = (0.4, 1.4)  # from the first
_SAME_LEVEL = 0.4
_NEXT_DIGITS = 3  # among which the second is looked for

_COUNT_HEIGHT = (2.0, 6.0)  # above the middle line
_ON_THE_REST, _OVER_THE_REST = (1.0, 2.5), 1.8  # above its sign, and to either side
_OVER_THE_CLEF = 1.8  # to either side, where a number is that of the bar
_FAINTEST_COUNT = 0.4
_COUNT_GAP = 2.4
_MOST_DIGITS = 3


def _number(digits: list[SystemSymbol]) -> int:
    return int("".join(str(digit.best("digit")) for digit in digits))


def is_fingered(page: Sequence[Detection]) -> bool:
    sure = (own for own in page if own.kind == "fingering" and own.probability > _SURE_FINGERING)
    return any(own.best("digit") in _ONLY_FINGERS for own in sure)


def read_tuplets(symbols: Sequence[SystemSymbol], ids: Ids, *, fingered: bool) -> list[SeenTuplet]:
    """Every number on a staff that could be a tuplet's. The rhythm search decides which are."""
    digits = [symbol for symbol in symbols if _may_be_a_tuplet(symbol, fingered)]
    tuplets = []
    while digits:
        first = digits.pop(0)
        own = [first]
        if second := _second_digit(first, digits):
            digits.remove(second)
            own.append(second)
        if (number := _number(own)) > 1:
            x = (first.column + own[-1].column) / 2
            odds = log_odds(first.probability * _tuplet_chance(first, fingered))
            tuplets.append(SeenTuplet(*ids.identify(first, "tuplet_digit"), number, x, first.y, odds))
    return tuplets


def _tuplet_chance(digit: SystemSymbol, fingered: bool) -> float:
    """An upright number looks like a fingering, but it is none if it is too high or the page has no others."""
    chance, number = digit.chance("kind", "tuplet_digit"), digit.best("digit")
    if number > _FINGERS or not (fingered or number in _ONLY_FINGERS):
        chance += _UNFINGERED_SHARE * digit.chance("kind", "fingering")
    return chance


def _may_be_a_tuplet(symbol: SystemSymbol, fingered: bool) -> bool:
    if symbol.kind not in ("tuplet_digit", "fingering", "figure_digit"):
        return False
    no_finger = symbol.best("digit") >= _FINGERS and symbol.kind != "figure_digit"
    return _tuplet_chance(symbol, fingered) > (0 if no_finger else _FAINTEST_TUPLET)


def _second_digit(first: SystemSymbol, later: list[SystemSymbol]) -> SystemSymbol | None:
    if first.kind != "tuplet_digit" or first.best("digit") not in (1, 2):
        return None
    nearest, farthest = _SECOND_DIGIT
    beside = (digit for digit in later[:_NEXT_DIGITS] if nearest < digit.x - first.x < farthest)
    return next((digit for digit in beside if abs(digit.y - first.y) < _SAME_LEVEL), None)


def rest_counts(symbols: Sequence[SystemSymbol]) -> list[list[SystemSymbol]]:
    """The runs of large digits above a staff."""
    lowest, highest = _COUNT_HEIGHT
    digits = [s for s in symbols if s.kind == "time_digit" and s.probability > _FAINTEST_COUNT]
    above = [digit for digit in digits if lowest < digit.height < highest or _stands_on_a_rest(digit, symbols)]
    return runs([digit for digit in above if not _stands_over_a_clef(digit, symbols)], _COUNT_GAP)


def _stands_over_a_clef(digit: SystemSymbol, symbols: Sequence[SystemSymbol]) -> bool:
    clefs = (symbol for symbol in symbols if symbol.kind in CLEFS and symbol.probability > 0.5)
    return any(abs(clef.x - digit.x) < _OVER_THE_CLEF for clef in clefs)


def _stands_on_a_rest(digit: SystemSymbol, symbols: Sequence[SystemSymbol]) -> bool:
    """Band parts set the number so low that it reaches into the staff."""
    nearest, farthest = _ON_THE_REST
    rests = (symbol for symbol in symbols if symbol.kind == "multi_rest" and symbol.probability > _FAINTEST_COUNT)
    return any(abs(rest.x - digit.x) < _OVER_THE_REST and nearest < rest.y - digit.y < farthest for rest in rests)


def read_long_rest(
    counts: list[list[SystemSymbol]], symbols: list[SystemSymbol], events: list[SeenEvent], ids: Ids
) -> SeenLongRest | None:
    """From the counts and symbols in a bar. The older style has a number and ordinary rests, with no sign."""
    if any(event.heads and event.presence > 0 for event in events):
        counts = []
    signs = [symbol for symbol in symbols if symbol.kind == "multi_rest" and symbol.probability > _FAINTEST_COUNT]
    counted = _number(counts[-1][:_MOST_DIGITS]) if counts else 0
    if not counted and not signs:
        return None
    digits = [digit for count in counts for digit in count]
    figures = (
        replace(ids.glyph(own), probability=own.probability * float(own.spread("digit").max())) for own in digits
    )
    return SeenLongRest(ids.new(), counted or 1, (*map(ids.glyph, signs), *figures))
