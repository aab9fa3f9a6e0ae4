"""Ask the rhythm search about one bar, under one length after another."""

import math
from collections import Counter
from fractions import Fraction

from notula.notation.music import written_length
from notula.reader.interpret.cache import Answer, BarCache, Question, known_of
from notula.reader.interpret.rhythm.bar import BarContent, Demands, Placed, Rhythm
from notula.reader.interpret.rhythm.following import with_followers_moved
from notula.reader.interpret.rhythm.handwriting import HandwrittenSearch
from notula.reader.interpret.rhythm.loose import PrintedSearch
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import Beams, SeenEvent, Value

_MOST_EVENTS = 1000  # in one bar; more is noise
_SURELY_UNTIMED = -5.0  # an event with a lower drop cost is not even tried
_LIKELY_RIVAL = 2.0  # the cost of a value that the search should be free to choose
_BAR_REST_VALUES = ("whole", "breve", "long")
_BEATS = {
    written_length(name, dots): Value(name, dots, 0.0)
    for name, dots in (("eighth", 0), ("quarter", 0), ("quarter", 1), ("half", 0))
}


class BarTimer:
    def __init__(self, printed: PrintedBar, parts: list[int], may_be_short: bool, cache: BarCache | None) -> None:
        """`parts` gives each track's part."""
        self.printed, self.may_be_short, self._cache = printed, may_be_short, cache
        self.parts = [parts[track] for track in printed.tracks]
        self._grouping = tuple(map(self.parts.index, self.parts))
        self.release()

    def release(self) -> None:
        """Let go of all that the cache does not keep, so that a long piece takes little memory."""
        self._known = known_of(self.printed.seen, self._cache).answers
        self._searches: dict[
            tuple[SeenEvent, ...], PrintedSearch | HandwrittenSearch
        ] = {}  # by the events that need no search
        self._found: dict[tuple[tuple[int, int] | None, bool], Answer] = {}  # whatever the bound was

    def allow_short(self) -> None:
        self.may_be_short = True
        self._found.clear()

    def read(self, length: Fraction | None, *, amid_tuplets: bool = False, bound: float = math.inf) -> Answer:
        """The rhythm is empty if it would cost more than `bound`."""
        ratio = length.as_integer_ratio() if length else None
        if found := self._found.get((ratio, amid_tuplets)):
            return found
        question = Question(ratio, amid_tuplets, self.may_be_short, bound, self._grouping)
        if not (answer := self._known.get(question)):
            answer = self._known[question] = self._solve(Demands(length, self.may_be_short, amid_tuplets), bound)
        if answer.rhythm.cost < bound:
            self._found[ratio, amid_tuplets] = answer
        return answer

    def _solve(self, demands: Demands, bound: float) -> Answer:
        seen = self.printed.seen
        if seen.long_rest and not any(event.heads and event.presence > 0 for event in seen.events):
            return Answer(Rhythm.empty(0.0), [])  # the older rest of several bars is drawn with ordinary rests
        rests = _bar_rests(seen.events, demands.length)
        beats = _slashed_beats(seen.events, demands.length)
        settled = (*rests, *(beat.event for beat in beats))
        events = [event for event in seen.events if event not in settled and event.drop_cost > _SURELY_UNTIMED]
        if events and settled not in self._searches:
            content = BarContent(events[:_MOST_EVENTS], Beams(seen.events), seen.tuplets, self.parts)
            self._searches[settled] = (HandwrittenSearch if self.printed.page.handwritten else PrintedSearch)(content)
        rhythm = self._searches[settled].solve(demands, bound) if events else Rhythm.empty(0.0)
        rhythm = with_followers_moved(rhythm)
        if beats and demands.length and rhythm.cost < bound:
            rhythm = Rhythm(rhythm.cost, max(rhythm.length, demands.length), rhythm.placed + beats)
        return Answer(rhythm, rests)


def _slashed_beats(events: list[SeenEvent], length: Fraction | None) -> list[Placed]:
    """Slashes that have a staff to themselves share its bar evenly, if that makes each a beat."""
    beats = []
    for staff in sorted({event.staff for event in events if event.is_slash}) if length else ():
        own = [event for event in events if event.staff == staff and event.drop_cost > 0]
        share = Fraction(length or 0, len(own) or 1)
        if share in _BEATS and all(event.is_slash and not event.settings.value for event in own):
            for place, (before, event) in enumerate(zip([None, *own], own, strict=False)):
                beats.append(Placed(event, place * share, share, _BEATS[share], None, None, before))
    return beats


def _bar_rests(events: list[SeenEvent], length: Fraction | None) -> list[SeenEvent]:
    """Rests that fill the bar whatever its length, and so stand in its middle."""
    sure = [event for event in events if event.drop_cost > 0]
    on_staff = Counter(event.staff for event in sure)
    return [rest for rest in sure if not rest.heads and _fills(rest, length, alone=on_staff[rest.staff] == 1)]


def _fills(rest: SeenEvent, length: Fraction | None, *, alone: bool) -> bool:
    name, dots, _ = rest.values[0]
    if alone and length and written_length(name, dots) < length:  # perhaps a whole rest taken for a half
        return any(value.name in _BAR_REST_VALUES and not value.dots for value in rest.values)
    if not alone and any(value.cost < _LIKELY_RIVAL and value.name != name for value in rest.values):
        return False
    # Among other notes in a long bar, a whole rest means just what it says.
    return name in _BAR_REST_VALUES and not dots and (alone or not length or length <= written_length("whole"))
