"""MusicXML `<direction>` and `<harmony>` elements."""

import re

from notula.notation.harmony import parse_harmony
from notula.notation.music import Direction, written_length
from notula.notation.musicxml_notes import Element, add

# What words tell a player to do. A score's one segno and one coda are named after themselves.
_JUMPS = {
    r"\bD\. ?C\b|\bda capo\b": ("dacapo", "yes"),
    r"\bD\. ?S\b|\bdal segno\b": ("dalsegno", "segno"),
    r"^to coda": ("tocoda", "coda"),
    r"^fine\b": ("fine", "yes"),
}


def add_direction(measure: Element, direction: Direction, offset: int) -> None:
    """`offset` is in divisions, from the place in the file to the direction's time."""
    kind, label = direction.kind, direction.label
    if kind == "harmony":
        _harmony(measure, direction, offset)
        return
    element = add(measure, "direction", placement="above" if direction.above else "below")
    content, sound = add(element, "direction-type"), {}
    if kind == "dynamics":
        add(add(content, kind), label)
    elif kind == "octave-shift":
        way, size = label.split()
        add(content, kind, type=way, size=size, number=direction.staff + 1)
    elif kind == "metronome":
        value, dots, rate = label.split()
        mark = add(content, kind)
        add(mark, "beat-unit", value)
        for _ in range(int(dots)):
            add(mark, "beat-unit-dot")
        add(mark, "per-minute", rate)
        sound = {"tempo": f"{float(int(rate) * written_length(value, int(dots))):g}"}
    elif kind in ("words", "rehearsal"):
        add(content, kind, label)
        sound = dict(jump for pattern, jump in _JUMPS.items() if re.search(pattern, label, re.IGNORECASE))
    elif kind in ("segno", "coda"):
        add(content, kind)
        sound = {kind: kind}
    elif kind == "pedal":
        add(content, kind, type=label, line="no", sign="yes")
    else:
        add(content, kind, type=label, number=direction.staff + 1)
    _position(element, direction, offset)
    if sound:
        add(element, "sound", **sound)


def _position(element: Element, direction: Direction, offset: int) -> None:
    if offset:
        add(element, "offset", offset, sound="yes")
    add(element, "staff", direction.staff + 1)


def _harmony(measure: Element, direction: Direction, offset: int) -> None:
    harmony = parse_harmony(direction.label)
    if not harmony:
        return
    element = add(measure, "harmony")

    def pitch(tag: str, letter: str, alter: int) -> None:
        parent = add(element, tag)
        add(parent, f"{tag}-step", letter)
        if alter:
            add(parent, f"{tag}-alter", alter)

    pitch("root", *harmony.root)
    add(element, "kind", harmony.kind, text=harmony.text or None)
    if harmony.bass:
        pitch("bass", *harmony.bass)
    for degree in harmony.degrees:
        parent = add(element, "degree")
        for tag, value in zip(("value", "alter", "type"), degree, strict=True):
            add(parent, f"degree-{tag}", value)
    _position(element, direction, offset)
