"""What is attached to one chord or rest. Each is hashable, and each mark has a `kind` of its own."""

from dataclasses import dataclass
from typing import Literal, get_args

ArticulationName = Literal["staccato", "staccatissimo", "accent", "tenuto", "marcato", "breath", "caesura"]
OrnamentName = Literal["trill", "turn", "mordent", "inverted_mordent"]
TechniqueName = Literal["up_bow", "down_bow", "harmonic", "stopped", "tap"]


@dataclass(frozen=True, slots=True)
class Articulation:
    name: ArticulationName
    kind: Literal["articulation"] = "articulation"


@dataclass(frozen=True, slots=True)
class Ornament:
    name: OrnamentName
    kind: Literal["ornament"] = "ornament"


@dataclass(frozen=True, slots=True)
class Technique:
    name: TechniqueName
    kind: Literal["technique"] = "technique"


@dataclass(frozen=True, slots=True)
class Fingering:
    finger: int
    kind: Literal["fingering"] = "fingering"


@dataclass(frozen=True, slots=True)
class Fermata:
    inverted: bool = False  # under the note
    kind: Literal["fermata"] = "fermata"


@dataclass(frozen=True, slots=True)
class Arpeggio:
    kind: Literal["arpeggio"] = "arpeggio"


@dataclass(frozen=True, slots=True)
class Bend:
    semitones: float
    kind: Literal["bend"] = "bend"


@dataclass(frozen=True, slots=True)
class Link:
    """One end of a way of getting from a note to the next."""

    name: Literal["hammer_on", "pull_off", "slide"]
    side: Literal["start", "stop"]
    kind: Literal["link"] = "link"


Mark = Articulation | Ornament | Technique | Fingering | Fermata | Arpeggio | Bend | Link


def mark_named(name: str, label: str = "") -> Mark:
    """The mark for a symbol kind of the vocabulary. The label is a finger, or "inverted" for such a fermata."""
    if name == "fingering":
        return Fingering(int(label))
    if name == "fermata":
        return Fermata(inverted=label == "inverted")
    return _PLAIN_MARKS[name]


_PLAIN_MARKS: dict[str, Mark] = {
    "arpeggio": Arpeggio(),
    **{name: Articulation(name) for name in get_args(ArticulationName)},
    **{name: Ornament(name) for name in get_args(OrnamentName)},
    **{name: Technique(name) for name in get_args(TechniqueName)},
}


@dataclass(frozen=True, slots=True)
class SlurEnd:
    side: Literal["start", "stop"]
    number: int  # shared by the two ends, and by no other slur that is open at the same time


@dataclass(frozen=True, slots=True)
class Tremolo:
    role: Literal["single", "start", "stop"]  # on one chord, or the first or second of two that alternate
    strokes: int
