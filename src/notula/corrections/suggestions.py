"""The next likeliest readings of a doubtful bar, each as one correction."""

from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel

from notula.corrections.actions import Correction
from notula.corrections.other_pitches import other_pitches
from notula.corrections.other_rhythms import other_rhythms
from notula.corrections.suggested import Option
from notula.notation.music import Bar
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.voices import Chords

_MOST = 3
_UNLIKELIEST = 8.0  # a cost
_OTHER_STAFF = 1.5  # than those that are flagged
_SAME_NOTE_AGAIN = 0.5  # for each likelier option on its note, so that the three do not all stake on one doubt
_SAME_KIND_AGAIN = 0.7  # likewise, for each with the same action


class Suggestion(BaseModel):
    label: str
    x: float  # where on the scan it applies
    y: float
    correction: Correction


def suggest(printed: PrintedBar, bar: Bar, all_chords: Chords) -> list[Suggestion]:
    chords = {event: all_chords[event] for event in printed.seen.events if event in all_chords}
    options = [*other_rhythms(printed, chords, bar), *other_pitches(chords)]
    if bar.doubtful_staves:
        options = [
            option._replace(cost=option.cost + _OTHER_STAFF * (option.event.staff + 1 not in bar.doubtful_staves))
            for option in options
        ]
    best = sorted(_spread(options), key=lambda option: option.cost)[:_MOST]
    best = [option for option in best if option.cost < _UNLIKELIEST]
    suggestions = []
    for (_, _, event, change), label in zip(best, _labels(best, chords, bar), strict=True):
        where = {"page": bar.page, "bar": printed.seen.id} | ({} if change["action"] == "add" else {"event": event.id})
        point = {"x": change.get("x", event.x), "y": (event.top + event.bottom) / 2}
        suggestions.append(Suggestion.model_validate({"label": label, "correction": where | change} | point))
    return suggestions


def _spread(options: list[Option]) -> Iterator[Option]:
    """Each change once."""
    earlier: Counter[int] = Counter()
    kinds: Counter[str] = Counter()
    changes = set()
    for option in sorted(options, key=lambda option: option.cost):
        if (change := (option.event.id, repr(option.change))) not in changes:
            again = _SAME_NOTE_AGAIN * earlier[option.event.id] + _SAME_KIND_AGAIN * kinds[option.change["action"]]
            yield option._replace(cost=option.cost + again)
            kinds[option.change["action"]] += 1
            earlier[option.event.id] += 1
            changes.add(change)


def _labels(options: list[Option], chords: Chords, bar: Bar) -> list[str]:
    """Those that would read the same are told apart by the first thing in which they differ."""

    def details(option: Option) -> list[str]:
        chord = chords.get(option.event)
        beat = f"beat {chord.onset * bar.metre.unit // 4 + 1}" if chord else "passed over"
        rank = sum(other.x < option.event.x for other in chords if other.staff == option.event.staff) + 1
        return [
            beat,
            f"staff {option.event.staff + 1}",
            f"note {rank} of its staff",
            f"choice {options.index(option) + 1}",
        ]

    labels = []
    for option in options:
        alike = [details(other) for other in options if other.words == option.words]
        telling = next(i for i, column in enumerate(zip(*alike, strict=True)) if len(set(column)) == len(alike))
        labels.append(f"{option.words} ({details(option)[telling]})" if len(alike) > 1 else option.words)
    return labels
