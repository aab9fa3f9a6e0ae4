"""How a staff looks, summed over the systems that show it, and how unlike two such looks are."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mode
from typing import TypeVar
from weakref import WeakKeyDictionary

from notula.notation.instruments import plain_name, read_name
from notula.notation.music import Clef
from notula.reader.record import SeenEvent, SeenSystem

Trait = TypeVar("Trait")

_SAME_COLUMN = 1.4  # staff spaces
_SUNG_SHARE = 0.2  # of a staff's notes; fewer syllables than this are a cue or a footer
_FEWEST_SYLLABLES, _MELISMA_SHARE = 2, 0.04

# The costs of taking two looks for one staff, if they differ in these.
_OTHER_CLEF, _OTHER_KEY, _OTHER_BRACE, _OTHER_KIND, _OTHER_SINGING = 1.5, 1.2, 1.0, 3.0, 1.5
_OTHER_SIZE = 4.0  # for each staff space
_OTHER_RANGE, _MOST_FOR_RANGE = 0.15, 1.0  # for each step between their average notes
_MOST_FOR_LOOKS = 5.0  # so that a name outweighs them all
_SAME_NAME, _UNLIKE_NAME, _OTHER_NUMBER, OTHER_PLAYER = -3.0, 1.0, 5.0, 8.0


@dataclass(eq=False)
class Look:
    systems: int = 0
    names: Counter[str] = field(default_factory=Counter)  # in the order in which they were added
    clefs: Counter[Clef] = field(default_factory=Counter)  # that open a line
    keys: Counter[int] = field(default_factory=Counter)  # less the key of the bass staves, which do not transpose
    kinds: Counter[tuple[str, int]] = field(default_factory=Counter)  # with the number of lines
    totals: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Look") -> None:
        self.systems += other.systems
        self.names.update(other.names)
        self.clefs.update(other.clefs)
        self.keys.update(other.keys)
        self.kinds.update(other.kinds)
        self.totals.update(other.totals)

    def mean(self, total: str) -> float:
        return self.totals[total] / self.systems

    @property
    def clef_sign(self) -> str:
        """The usual one."""
        return self.clefs.most_common(1)[0][0].sign if self.clefs else ""

    @property
    def height(self) -> float:
        """Of its average note, in steps above the middle line."""
        return self.totals["steps"] / max(1, self.totals["heads"])

    @property
    def thickness(self) -> float:
        """How many notes start together, on average."""
        return self.totals["heads"] / max(1, self.totals["columns"])

    @property
    def sung(self) -> bool:
        return self.totals["syllables"] > _SUNG_SHARE * self.totals["columns"]

    @property
    def has_words(self) -> bool:
        """A singer's line may be one long melisma."""
        return self.sung or self.totals["syllables"] >= max(_FEWEST_SYLLABLES, _MELISMA_SHARE * self.totals["columns"])


_known: WeakKeyDictionary[SeenSystem, list[Look]] = WeakKeyDictionary()  # a correction replaces only one system


def looks_of(system: SeenSystem) -> list[Look]:
    """For each staff. They are shared, so add nothing to them."""
    if system not in _known:
        _known[system] = _find_looks(system)
    return _known[system]


def _find_looks(system: SeenSystem) -> list[Look]:
    notes: list[list[SeenEvent]] = [[] for _ in system.staves]
    for event in system.events:
        if event.heads and event.drop_cost > 0:
            notes[event.staff].append(event)
    clefs = {clef.staff: clef.likeliest for clef in reversed(system.bars[0].clefs)}
    keys = {staff: _opening_key(system, staff) for staff in clefs}
    bass_keys = [keys[staff] for staff, clef in clefs.items() if clef.sign == "F"]
    bass_keys = bass_keys or (list(keys.values()) if len(keys) > 1 else [])

    looks = []
    for number, staff in enumerate(system.staves):
        look = Look(systems=1, kinds=Counter([(staff.kind, staff.lines)]), totals=_count(notes[number]))
        sizes = {"size": staff.space, "brace_below": staff.braced, "brace_above": system.staves[number - 1].braced}
        look.totals.update(sizes)
        if staff.name:
            look.names[staff.name.text] = 1
        if number in clefs:
            look.clefs[clefs[number]._replace(octave=0)] = 1  # its small 8 is often missed
            if bass_keys:
                look.keys[keys[number] - mode(bass_keys)] = 1
        looks.append(look)
    return looks


def _opening_key(system: SeenSystem, staff: int) -> int:
    return round(sum(own.sign.sharp - own.sign.flat for own in system.bars[0].key_signs if own.staff == staff))


def _count(notes: list[SeenEvent]) -> Counter[str]:
    return Counter(
        heads=sum(len(note.heads) for note in notes),
        steps=sum(head.step for note in notes for head in note.heads),
        columns=bool(notes) + sum(later.x - note.x > _SAME_COLUMN for note, later in pairwise(notes)),
        syllables=sum(bool(note.syllables) for note in notes),
    )


def mismatch(a: Look, b: Look) -> float:
    """The cost of taking the two for one staff of the score."""
    cost = _OTHER_CLEF * _unlike(a.clefs, b.clefs) + _OTHER_KEY * _unlike(a.keys, b.keys)
    cost += _OTHER_KIND * _unlike(a.kinds, b.kinds) + _OTHER_SIZE * abs(a.mean("size") - b.mean("size"))
    cost += _OTHER_BRACE * sum(abs(a.mean(side) - b.mean(side)) for side in ("brace_above", "brace_below"))
    if a.totals["heads"] and b.totals["heads"]:
        cost += _OTHER_SINGING * (a.has_words != b.has_words)
        cost += min(_MOST_FOR_RANGE, _OTHER_RANGE * abs(a.height - b.height))
    return min(cost, _MOST_FOR_LOOKS) + name_mismatch(a, b)


def name_mismatch(a: Look, b: Look) -> float:
    """Below nothing if they have a name in common, and nothing if either has none."""
    return min((_compare_names(one, other) for one in a.names for other in b.names), default=0.0)


def _unlike(a: Counter[Trait], b: Counter[Trait]) -> float:
    """From 0 to 1."""
    if not a or not b:
        return 0.0
    return 1 - sum(min(count / a.total(), b[trait] / b.total()) for trait, count in a.items())


def _compare_names(one: str, other: str) -> float:
    a, b = read_name(one), read_name(other)
    alike = (bool(a.sound) and a.sound == b.sound) or _abbreviates(one, other) or _abbreviates(other, one)
    if alike:
        return _OTHER_NUMBER if a.numbers and b.numbers and a.numbers.isdisjoint(b.numbers) else _SAME_NAME
    # "Sax." may be any saxophone, and "Basso" or "Alto" an instrument.
    one_family = a.sound.startswith(b.sound) or b.sound.startswith(a.sound)
    one_voice = a.sound.startswith("voice") != b.sound.startswith("voice") or "voice.vocals" in (a.sound, b.sound)
    return _UNLIKE_NAME if one_family or one_voice else OTHER_PLAYER


def _abbreviates(short: str, full: str) -> bool:
    """Whether its first word keeps the first letter of the other's, and some of the others in order."""
    if read_name(short).sound and "." not in short:
        return False
    words = ["".join(filter(str.isalpha, plain_name(name).partition(" ")[0])) for name in (short, full)]
    letters = iter(words[1])
    shorter = len(words[0]) < len(words[1]) or not read_name(short).sound
    return shorter and bool(words[0]) and words[0][0] == words[1][:1] and all(own in letters for own in words[0])
