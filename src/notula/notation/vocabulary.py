"""What the detector can say about a page: symbol kinds, their attributes and the dense maps.

Models, checkpoints and cached sheets all record the vocabulary that they were made with, and are matched to this
one by name. So an entry may be added anywhere in any list, but none may be renamed or moved to another group.
A kind that is removed is still drawn on cached sheets, as something that is no symbol.
An attribute's first label is what is assumed of a model that lacks the attribute.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

ACCIDENTALS = {"sharp": 1, "flat": -1, "natural": 0, "double_sharp": 2, "double_flat": -2}
KEY_SIGNS = {"key_sharp": 1, "key_flat": -1, "key_natural": 0}
# kind -> (MusicXML sign, octave change)
CLEFS = {
    "clef_g": ("G", 0),
    "clef_g_8vb": ("G", -1),
    "clef_g_8va": ("G", 1),
    "clef_f": ("F", 0),
    "clef_f_8vb": ("F", -1),
    "clef_c": ("C", 0),
    "clef_percussion": ("percussion", 0),
}
TIME_SIGNS = ("time_digit", "time_common", "time_cut")
ARTICULATIONS = ("staccato", "staccatissimo", "accent", "tenuto", "marcato")
ORNAMENTS = ("trill", "turn", "mordent", "inverted_mordent")
TECHNIQUES = ("up_bow", "down_bow", "harmonic", "fingering")
BARLINES = ("barline", "double_barline", "final_barline", "repeat_start", "repeat_end", "repeat_both")

# Each group has a heat map of its own, so that symbols of different groups may touch. A symbol's point is the middle
# of its box, unless a comment says otherwise. Attributes that a comment does not name mean nothing for that kind.
GROUPS: dict[str, tuple[str, ...]] = {
    "head": (
        "head",  # also a rhythm slash. A breve with a stem is a longa
        "range_head",  # the highest or lowest note of a range mark beside the clef, which is not played; has `step`
    ),
    "sign": (
        *("rest", "dot", "tuplet_digit"),
        "longa_rest",  # without a number; with one it is a `multi_rest`
        "multi_rest",  # in any style, on the middle line. Its number is made of `time_digit`s above the staff
        *CLEFS,  # on the line that they name
        "clef_tab",
        *("clef_8", "clef_15"),  # the small number under or over any clef: a second opinion beside `clef_g_8vb`
        *ACCIDENTALS,
        *KEY_SIGNS,
        *TIME_SIGNS,
        "time_plus",  # between the digits of an additive metre; has `step`
        *ARTICULATIONS,
        *ORNAMENTS,
        *TECHNIQUES,  # a `harmonic` over a cymbal is an open hi-hat
        "stopped",  # a plus: a closed hi-hat, or a stopped horn
        *("fermata", "arpeggio", "dynamic", "pedal_down", "pedal_up", "segno", "coda", "breath", "caesura"),
        *("bar_repeat", "two_bar_repeat", "four_bar_repeat"),  # the longer ones lie on a barline
        "beat_repeat",  # slashes with no stem; has `strokes`. Under chords, with nothing to repeat, they keep time
        *("octave_8", "octave_15"),  # `bracketed` where a line goes on from the system before
        "metronome_note",  # at its head; has `value_up` and `dots_up`
        "figure_digit",  # of a figured bass; has `digit`, and `size` "slashed" if a stroke raises it
        "figure_accidental",  # of a figured bass; has `accidental`
    ),
    "bar": ("staff_start", *BARLINES),  # on the middle of any staff, tablature too; they have `lines`
    "end": (
        *("curve_start", "curve_end", "octave_end"),
        "ending_start",  # at the bracket's corner; has `passes`, and the first of them as `digit`
        "ending_end",
        *("crescendo_start", "crescendo_end", "diminuendo_start", "diminuendo_end"),
        *("glissando_start", "glissando_end"),  # also of a slide between frets, or into or out of one note
    ),
    # Strings may be 1 to 1.6 spaces apart. Worn digits are read better at the wide end of that.
    "tablature": (
        "fret",  # a whole number or a cross, on its line; has `fret`, `string`, `lines` and `bracketed`
        "tab_stem",  # at the end where flags and beams are; has `value_up`, `dots_up`, `beam_up` and `next_up`
        *("hammer_on", "pull_off", "tap"),  # the letters. The slur between the frets is a curve like any other
        *("bend", "release"),  # at the arrow's head, with `other_end` where it starts; the first has `bend`
    ),
    "label": (
        "bar_number",  # its digits, like a rehearsal mark's letters, are on the map of words
        "rehearsal_mark",  # a letter or a word such as "Chorus". Both have `enclosure`
        "grid",  # a chord grid, whose box is its lattice; has `lines` for the strings and `fret` for the frets shown
    ),
}
KINDS = ("nothing", *(kind for kinds in GROUPS.values() for kind in kinds))

VALUES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
DYNAMICS = (
    *("p", "pp", "ppp", "pppp", "mp", "mf", "f", "ff", "fff", "ffff"),
    *("fp", "fz", "sf", "sfp", "sfpp", "sfz", "sffz", "rf", "rfz"),
)
BEAM_ROLES = ("none", "begin", "continue", "end")
REACHES = ("none", "down", "up", "both")
MAX_STEP = 22
MAX_FRET = 24
# MusicXML's names. Of the shape notes, do is a "triangle", mi a "diamond", sol "normal" and la a "square".
HEAD_SHAPES = (
    *("normal", "x", "diamond", "slash", "circle-x", "cross", "slashed", "circled"),
    *("triangle", "inverted triangle", "square", "re", "fa", "ti"),
)
# The times through on which an ending is played, whether printed as "1, 2, 3" or as "1.-3."
PASSES = ("other", "1", "2", "3", "4", "5", "1,2", "1,3", "2,3", "2,4", "3,4", "1,2,3", "2,3,4", "1,2,3,4", "1,2,3,4,5")
BENDS = ("none", "1/4", "1/2", "1", "1 1/2", "2")  # in tones, as printed at the arrow; "full" is 1

Label = str | int

# A head can carry two stems, so what depends on the stem comes twice. Rests and stemless heads
# use the "up" half.
ATTRIBUTES: dict[str, tuple[Label, ...]] = {
    "kind": KINDS,
    "step": tuple(range(-MAX_STEP, MAX_STEP + 1)),  # half spaces above the staff's middle line
    "stems": REACHES,
    "value_up": VALUES,
    "value_down": VALUES,
    "dots_up": (0, 1, 2, 3),
    "dots_down": (0, 1, 2, 3),
    "beam_up": BEAM_ROLES,
    "beam_down": BEAM_ROLES,
    "size": ("normal", "small", "slashed"),
    "shape": HEAD_SHAPES,
    "accidental": ("none", *ACCIDENTALS),
    "tie_out": (0, 1),
    "tie_in": (0, 1),
    "tremolo": (0, 1, 2, 3, "between"),
    "digit": tuple(range(10)),
    "dynamic": DYNAMICS,
    "joined": REACHES,  # whether a barline or a system's opening line runs on to other staves
    "brace": REACHES,
    "arch": ("over", "under"),
    "bracket": REACHES,  # of a `staff_start`, as `brace` is
    "lines": (5, 1, 4, 6, 7),  # of the staff
    "letter": ("none", *"ABCDEFGH"),  # printed inside a head
    "bracketed": ("none", "round", "angle"),  # a head or fret in round ones is a ghost note; in angled, a harmonic
    "cue": (0, 1),  # of a small head: a cue note, and not a grace note
    "strokes": (1, 2, 3, 4),  # of a beat repeat, or of the tremolo between a head and its partner
    "string": (1, 2, 3, 4, 5, 6, 7),  # counted from the top line
    "fret": (*range(MAX_FRET + 1), "x"),
    "bend": BENDS,
    "enclosure": ("none", "box", "circle"),
    "passes": PASSES,
}

# Offsets (x, y) from a symbol's point to other places.
VECTORS = (
    "top_left",
    "bottom_right",
    "tip_up",  # the far end of the stem
    "tip_down",
    "next_up",  # the tip of the next stem under the same beam
    "next_down",
    "other_end",  # of a curve, a hairpin, a glissando or a bend
)

MAPS = (
    *("staff", "line_staff", "tablature"),  # the middle of a staff of five lines, of one, and of any tablature
    *("beam", "curve", "hairpin", "ending"),
    "octave",  # also where the line goes on in a new system without a sign
    *("lyric", "words", "chord_name"),  # bands over text, in any script
    *("glissando", "pedal"),
    "wavy",  # the line after a trill, or a vibrato
    *("chant", "numbered"),  # the middle of a line of square notes, or of numbered notation. Neither has symbols
)


_Name = TypeVar("_Name", bound=Hashable)


class Vocabulary(NamedTuple):
    """All that one detector is asked."""

    groups: dict[str, tuple[str, ...]]
    attributes: dict[str, tuple[Label, ...]]
    vectors: tuple[str, ...]
    maps: tuple[str, ...]

    @classmethod
    def from_card(cls, card: dict[str, Any]) -> Vocabulary:
        """The vocabulary that a stored file describes."""
        attributes = {name: tuple(labels) for name, labels in card["attributes"].items()}
        members = card.get("members") or {group: GROUPS[group] for group in card["groups"]}
        groups = {group: tuple(k for k in kinds if k in attributes["kind"]) for group, kinds in members.items()}
        return cls(groups, attributes, tuple(card["vectors"]), tuple(card["maps"]))

    def to_card(self) -> dict[str, Any]:
        lists = {"attributes": self.attributes, "vectors": self.vectors, "maps": self.maps}
        return {"groups": list(self.groups), "members": self.groups, **lists}

    @property
    def labels(self) -> list[tuple[str, Label]]:
        """Every attribute with each of its labels, in the order of a model's output."""
        return [(name, label) for name, labels in self.attributes.items() for label in labels]

    def extended(self, other: Vocabulary) -> Vocabulary:
        """This vocabulary, with whatever the other has besides at the end of each list."""
        return Vocabulary(
            _merged(self.groups, other.groups),
            _merged(self.attributes, other.attributes),
            _union(self.vectors, other.vectors),
            _union(self.maps, other.maps),
        )


def _union(first: Iterable[_Name], second: Iterable[_Name]) -> tuple[_Name, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _merged(first: dict[str, tuple[_Name, ...]], second: dict[str, tuple[_Name, ...]]) -> dict[str, tuple[_Name, ...]]:
    return {key: _union(first.get(key, ()), second.get(key, ())) for key in _union(first, second)}


def places_in(names: Sequence[Hashable], wanted: Iterable[Hashable]) -> list[int]:
    """Where each wanted name stands among `names`, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return [places.get(name, -1) for name in wanted]


@dataclass(eq=False)
class LabelledSymbol:
    """All that is true of one symbol, by name. Lengths are in staff spaces."""

    x: float
    y: float
    labels: dict[str, Label]  # by attribute; one that does not apply is left out
    places: dict[str, tuple[float, float]]  # where each vector ends


PRINTED = Vocabulary(GROUPS, ATTRIBUTES, VECTORS, MAPS)
STACKED = ("lying", "curved")  # groups whose symbols may lie over one another in neighbouring cells
NODE = "mung:"  # begins the kinds that are MuNG classes, which a detector of handwriting finds as well

SPACE = 10.0  # pixels between staff lines, as the detector sees them
STRIDE = 4  # pixels in a cell of the detector's maps
