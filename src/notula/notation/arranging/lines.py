"""Deal out the notes of one staff among the singers who share it. Each singer's share is a line; line 0 is the top."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from notula.notation.building import home_staff
from notula.notation.heads import Head
from notula.notation.music import Chord, Measure, Part

# The share of a staff's sounding time that must have so many notes at once, for it to have so many lines.
# Less is a passing divisi. Two lines often sing in unison, so they need the least.
_LEAST_SHARE = {2: 0.15, 3: 0.6, 4: 0.6}
_STEM_ORDER = {"up": 0, "down": 2}


class Share(NamedTuple):
    """What one line takes of a chord or rest."""

    chord: Chord
    heads: tuple[Head, ...]


def staff_shares(measure: Measure, staff: int, staves: int) -> list[Share]:
    """A note that is printed on the other staff stays with its voice; a chord across both is cut between them."""
    shares = []
    for chord in (chord for chord in measure.chords if not chord.hidden):
        home = home_staff(chord.voice)
        if len({head.staff for head in chord.heads}) > 1:
            if heads := tuple(head for head in chord.heads if head.staff == staff):
                shares.append(Share(chord, heads))
        elif (home if home < staves else chord.staff) == staff:
            shares.append(Share(chord, chord.heads))
    return shares


def thickness(part: Part, staff: int) -> dict[int, float]:
    """The share of the staff's sounding time with at least 2, 3 and 4 notes at once."""
    time: Counter[int] = Counter()
    for measure in part.measures:
        changes: Counter[Fraction] = Counter()
        for chord, heads in staff_shares(measure, staff, part.staves):
            changes[chord.onset] += len(heads)
            changes[chord.end] -= len(heads)
        sounding = 0
        for now, following in pairwise(sorted(changes)):
            sounding += changes[now]
            time[sounding] += int(96 * (following - now))
    total = max(time.total() - time[0], 1)
    return {count: sum(t for notes, t in time.items() if notes >= count) / total for count in _LEAST_SHARE}


def count_lines(part: Part, staff: int) -> int:
    shares = thickness(part, staff)
    return max((count for count, least in _LEAST_SHARE.items() if shares[count] >= least), default=1)


class Dealer:
    """Follows one staff from bar to bar."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.last: dict[int, int] = {}  # each line's latest MIDI key

    def deal(self, shares: list[Share]) -> list[list[Share]]:
        """Each line's part of one bar, in order of time."""
        lines: list[list[Share]] = [[] for _ in range(self.count)]
        mains = sorted((share for share in shares if not share.chord.grace), key=lambda share: share.chord.onset)
        busy_until = [Fraction(0)] * self.count
        for onset, group in groupby(mains, key=lambda share: share.chord.onset):
            free = [line for line in range(self.count) if busy_until[line] <= onset]
            for line, share in self._column(_from_the_top(list(group)), free, mains):
                lines[line].append(share)
                busy_until[line] = max(busy_until[line], share.chord.end)
                if share.heads:
                    self.last[line] = share.heads[0].pitch.midi
        for grace in (share for share in shares if share.chord.grace):
            _add_grace(grace, lines)
        return [sorted(line, key=lambda share: (share.chord.onset, not share.chord.grace)) for line in lines]

    def _column(self, column: list[Share], free: list[int], bar: list[Share]) -> list[tuple[int, Share]]:
        """Give the chords that start together to the lines that are free."""
        if len(column) > len(free):
            column = [share for share in column if share.heads] or column[: len(free)]
        if len(column) > len(free):  # a line divides, with stems of its own
            lines = free or list(range(self.count))
            return [(self._likeliest(share, lines, column), share) for share in column]
        if sum(max(len(share.heads), 1) for share in column) < len(free):
            return self._too_few(column, free, bar)
        dealt = []
        for place, share in enumerate(column):
            room = len(free) - (len(column) - place - 1)  # each later chord needs a line too
            taken = min(max(len(share.heads), 1), room)
            dealt += self._divide(share, free[:taken])
            free = free[taken:]
        return dealt

    def _likeliest(self, share: Share, lines: list[int], column: list[Share]) -> int:
        if len(column) > 1 and share is column[0]:
            return lines[0]
        if len(column) > 1 and share is column[-1]:
            return lines[-1]
        return lines[-1] if share.chord.stem == "down" else lines[0]

    def _too_few(self, column: list[Share], free: list[int], bar: list[Share]) -> list[tuple[int, Share]]:
        """With fewer notes than lines, some sing in unison, unless another voice comes in while those notes last."""
        notes = [note for share in column for note in _one_by_one(share)]
        start, end = column[0].chord.onset, min(share.chord.end for share in column)
        entering = [share for share in bar if start < share.chord.onset < end]
        if entering and len(free) == self.count:
            is_lower = _height(column[0]) > _height(entering[0])
            return list(zip(free[-len(notes) :] if is_lower else free, notes, strict=False))
        return [(line, notes[place * len(notes) // len(free)]) for place, line in enumerate(free)]

    def _divide(self, share: Share, lines: list[int]) -> list[tuple[int, Share]]:
        """Cut a chord from the top down. A spare note goes to the nearest line, or to one whose octave it is."""
        heads = _downwards(share.heads)
        if len(lines) == 1:
            return [(lines[0], Share(share.chord, heads))]

        def cost(groups: list[tuple[Head, ...]]) -> int:
            total = 0
            for line, group in zip(lines, groups, strict=True):
                keys = [head.pitch.midi for head in group]
                total += (keys[0] - keys[-1]) % 12 + abs(keys[0] - self.last.get(line, keys[0]))
            return total

        cuts = combinations(range(1, len(heads)), len(lines) - 1)
        best = min(([heads[a:b] for a, b in pairwise((0, *own, len(heads)))] for own in cuts), key=cost)
        return [(line, Share(share.chord, group)) for line, group in zip(lines, best, strict=True)]


def _downwards(heads: tuple[Head, ...]) -> tuple[Head, ...]:
    return tuple(sorted(heads, key=lambda head: -head.pitch.midi))


def _one_by_one(share: Share) -> list[Share]:
    """A chord's notes from the top, or the rest itself."""
    return [Share(share.chord, (head,)) for head in _downwards(share.heads)] or [share]


def _height(share: Share) -> tuple[int, int]:
    return _STEM_ORDER.get(share.chord.stem or "", 1), share.chord.voice


def _from_the_top(column: list[Share]) -> list[Share]:
    """Stems tell the voices apart even where they cross. Without them the pitch does, and for rests the voice."""
    if not all(share.heads for share in column):
        notes = [share for share in column if share.heads]
        if len(column) == 2 and notes and notes[0].chord.stem:
            return sorted(column, key=lambda share: _height(share)[0])
        return sorted(column, key=lambda share: share.chord.voice)
    if all(share.chord.stem for share in column):
        return sorted(column, key=lambda share: (_height(share)[0], -max(h.pitch.midi for h in share.heads)))
    return sorted(column, key=lambda share: (_height(share)[0], share.chord.voice))


def _add_grace(grace: Share, lines: list[list[Share]]) -> None:
    """It goes to the top line that has the note which it leads to, or failing that any note of its voice."""

    def nearness(line: list[Share]) -> int:
        own = [share.chord for share in line if share.chord.voice == grace.chord.voice and not share.chord.grace]
        return bool(own) + any(chord.onset == grace.chord.onset for chord in own)

    max(lines, key=nearness).append(grace)


def as_chord(share: Share) -> Chord:
    """A chord of its own, on the first staff."""
    heads = tuple(replace(head, staff=0) for head in sorted(share.heads, key=lambda head: head.pitch))
    return replace(share.chord, heads=heads, staff=0, voice=1, name=None)
