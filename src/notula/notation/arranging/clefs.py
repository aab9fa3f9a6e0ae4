"""Choose clefs that keep moved notes near their staff."""

from collections.abc import Sequence

from notula.notation.arranging.staff import printed_heads
from notula.notation.music import Clef, Part

_STAFF_REACH = 5  # steps from the middle line that need no ledger line
_MOST_LEDGER_LINES = 1.0  # for each note on average; under that a clef is left as it is
_GAIN = 0.5  # another clef must leave at most this share of the ledger lines


def ledger_lines(degrees: list[int], clef: Clef) -> float:
    """For each note, on average."""
    return sum(max(0, abs(degree - clef.middle) - _STAFF_REACH + 1) // 2 for degree in degrees) / max(len(degrees), 1)


def degrees_by_clef(part: Part) -> dict[tuple[int, Clef], list[int]]:
    """What is printed on each staff under each of its clefs."""
    degrees: dict[tuple[int, Clef], list[int]] = {}
    for head, degree, clef in printed_heads(part):
        degrees.setdefault((head.staff, clef), []).append(degree)
    return degrees


def refit_clefs(part: Part, original: Part, choices: Sequence[Clef]) -> None:
    """Replace each clef that the move has left much too far from its notes."""
    before, better = degrees_by_clef(original), {}
    for (staff, clef), degrees in degrees_by_clef(part).items():
        lines = ledger_lines(degrees, clef)
        best = min(choices, key=lambda choice: ledger_lines(degrees, choice))
        worse = lines > max(_MOST_LEDGER_LINES, ledger_lines(before.get((staff, clef), []), clef))
        if worse and ledger_lines(degrees, best) <= _GAIN * lines:
            better[staff, clef] = best
    if better:
        replace_clefs(part, better)


def use_one_clef(part: Part, choices: Sequence[Clef]) -> None:
    """An instrument's usual clef, which is the first, unless another of its clefs fits much better."""
    degrees = [degree for _, degree, _ in printed_heads(part)]
    best, usual = min(choices, key=lambda choice: ledger_lines(degrees, choice)), choices[0]
    if ledger_lines(degrees, usual) <= max(_MOST_LEDGER_LINES, ledger_lines(degrees, best) / _GAIN):
        best = usual
    replace_clefs(part, {(change.staff, change.clef): best for measure in part.measures for change in measure.clefs})


def replace_clefs(part: Part, replacements: dict[tuple[int, Clef], Clef]) -> None:
    """By staff and old clef. A change to the clef that is already in force is dropped."""
    in_force: dict[int, Clef] = {}
    for measure in part.measures:
        changes, measure.clefs = measure.clefs, []
        for change in changes:
            clef = replacements.get((change.staff, change.clef), change.clef)
            if clef != in_force.get(change.staff):
                in_force[change.staff] = clef
                measure.clefs.append(change._replace(clef=clef))
