"""Gather the heads that share a stem. Each head says where its stem ends, so the stems need not be traced."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from notula.reader.geometry import Point
from notula.reader.layout.staves import SystemSymbol

_DOWNWARDS = {"up": -1, "down": 1}  # the sign of y along a stem
_FAINTEST_HEAD = 0.2
_FAINTEST_IN_A_CHORD = 0.45  # a doubtful head alone is left to the rhythm, but in a chord it must earn its place
_SAME_STEM = 0.55  # between the tips that two heads point at
_SAME_STEM_OF_A_SECOND = 0.9
_BESIDE = (0.8, 1.5)  # between the centres of two heads that stand side by side
_STEM_SEARCH = 2  # whole staff spaces to either side of a head
_OTHER_SIZE = 0.8  # between two heads' chances of being full size
_PAST_THE_HEAD = 0.3  # a stem that ends this far beyond a head surely reaches it
_SHORT_OF_THE_HEAD, _SAME_TIP = 1.5, 3.0  # one that ends nearly there does, if the head sees the same tip
_STACK_WIDTH = 2.0  # of a chord without a stem
_RECENT_STACKS = 30


@dataclass(eq=False)
class Stack:
    """The heads on one stem, from its root to its tip; or heads without a stem; or one rest."""

    members: list[SystemSymbol]
    stem: str | None

    @property
    def last(self) -> SystemSymbol:
        return self.members[-1]

    @property
    def is_rest(self) -> bool:
        return self.last.kind == "rest"

    @property
    def tip(self) -> Point:
        return self.last.place(f"tip_{self.stem}") if self.stem else Point(self.last.x, self.last.y)

    @cached_property
    def weights(self) -> np.ndarray:
        """How much each member's opinion counts. The head nearest the tip sees the flags and beams best."""
        weights = np.array([member.probability for member in self.members])
        weights[-1] *= 2
        return np.asarray(weights / weights.sum())

    def chance(self, attribute: str, *labels: str | int) -> float:
        if len(self.members) == 1:
            return self.members[0].chance(attribute, *labels)
        return float(self.weights @ [member.chance(attribute, *labels) for member in self.members])


def stem_chance(head: SystemSymbol, stem: str) -> float:
    return head.chance("stems", stem, "both")


def stack_heads(symbols: list[SystemSymbol]) -> list[Stack]:
    """A head with two stems is in two stacks."""
    heads = [symbol for symbol in symbols if symbol.kind == "head" and symbol.probability > _FAINTEST_HEAD]
    stacks = [*_on_stems(heads, "up"), *_on_stems(heads, "down")]
    stemmed = {head for stack in stacks for head in stack.members}
    stacks += _without_stems([head for head in heads if head not in stemmed])
    return [_without_doubtful_heads(stack) for stack in stacks]


def _on_stems(heads: list[SystemSymbol], stem: str) -> list[Stack]:
    own = [head for head in heads if head.best("stems") in (stem, "both") or stem_chance(head, stem) > 0.5]
    stacks: list[Stack] = []
    by_place: dict[int, list[Stack]] = {}
    for head in sorted(own, key=lambda head: _DOWNWARDS[stem] * head.y):
        place = int(head.x)
        near = (s for x in range(place - _STEM_SEARCH, place + _STEM_SEARCH + 1) for s in by_place.get(x, ()))
        if stack := next((stack for stack in near if _share_a_stem(stack.last, head, stem)), None):
            stack.members.append(head)
        else:
            stacks.append(Stack([head], stem))
            by_place.setdefault(place, []).append(stacks[-1])
    return stacks


def _share_a_stem(first: SystemSymbol, second: SystemSymbol, stem: str) -> bool:
    """`second` is the nearer to the tip."""
    tip, own_tip = first.place(f"tip_{stem}"), second.place(f"tip_{stem}")
    interval = abs(first.step - second.step) if first.staff == second.staff else None
    apart = abs(first.x - second.x)
    if interval == 0 and apart < _BESIDE[0]:
        return False
    on_both_sides = interval == 1 and _BESIDE[0] < apart < _BESIDE[1]
    aligned = abs(tip.x - own_tip.x) < (_SAME_STEM_OF_A_SECOND if on_both_sides else _SAME_STEM)
    beyond = _DOWNWARDS[stem] * (tip.y - second.y)
    reaches = beyond > _PAST_THE_HEAD or (beyond > -_SHORT_OF_THE_HEAD and abs(tip.y - own_tip.y) < _SAME_TIP)
    same_size = abs(first.chance("size", "normal") - second.chance("size", "normal")) <= _OTHER_SIZE
    return aligned and reaches and same_size


def _without_stems(heads: list[SystemSymbol]) -> list[Stack]:
    stacks: list[Stack] = []
    for head in heads:
        for stack in stacks[-_RECENT_STACKS:]:
            first = stack.members[0]
            if first.staff == head.staff and head.x - first.x < _STACK_WIDTH:
                stack.members.append(head)
                break
        else:
            stacks.append(Stack([head], None))
    return stacks


def _without_doubtful_heads(stack: Stack) -> Stack:
    sure = [head for head in stack.members if head.probability > _FAINTEST_IN_A_CHORD]
    return Stack(sure or [max(stack.members, key=lambda head: head.probability)], stack.stem)
