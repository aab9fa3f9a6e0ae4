"""Cut page-sized passages out of MusicXML scores."""

from copy import deepcopy

import numpy as np
from lxml import etree

Element = etree._Element

# What stays in force from bar to bar, in the order that the schema wants.
_STANDING = ("divisions", "key", "time", "staves", "clef", "staff-details", "transpose")


def excerpt(
    score: Element, rng: np.random.Generator, notes: int = 600, most_parts: int = 6, keyboards: bool = True
) -> Element:
    """A run of whole bars, from neighbouring parts, with about this many notes.

    Without `keyboards`, parts of several staves are passed over, unless there are no others.
    """
    parts = score.findall("part")
    if not keyboards:
        parts = [part for part in parts if part.findtext("measure/attributes/staves", "1") == "1"] or parts
    first_part = rng.integers(max(1, len(parts) - most_parts + 1))
    parts = parts[first_part : first_part + most_parts]
    bars = [part.findall("measure") for part in parts]
    counts = np.cumsum([sum(len(bar.findall("note")) + 1 for bar in row) for row in zip(*bars, strict=False)])
    start = int(np.searchsorted(counts, rng.uniform(-notes / 3, max(0, counts[-1] - notes))))
    stop = int(np.searchsorted(counts, counts[start] + notes)) + 1

    result = etree.Element("score-partwise", version="4.0")
    if start == 0:
        result.extend(deepcopy(e) for e in score if e.tag in ("work", "movement-title", "identification"))
    listing, kept = etree.SubElement(result, "part-list"), {part.get("id") for part in parts}
    listing.extend(deepcopy(entry) for entry in score.findall("part-list/score-part") if entry.get("id") in kept)
    if len(parts) > 1 and not any(part.find("measure/attributes/staves") is not None for part in parts):
        _bracket(listing, rng)
    for part, own in zip(parts, bars, strict=True):
        copy = etree.SubElement(result, "part", id=part.get("id", ""))
        copy.extend(deepcopy(bar) for bar in own[start:stop])
        _restate(own[:start], copy[0])
    etree.strip_elements(result, "print", "sound")
    return result


def _bracket(listing: Element, rng: np.random.Generator) -> None:
    opening = etree.Element("part-group", type="start", number="1")
    etree.SubElement(opening, "group-symbol").text = "bracket"
    etree.SubElement(opening, "group-barline").text = "yes" if rng.random() < 0.7 else "no"
    listing.insert(0, opening)
    etree.SubElement(listing, "part-group", type="stop", number="1")


def _restate(earlier: list[Element], bar: Element) -> None:
    """Open `bar` with the clefs, key and metre that the earlier bars left in force."""
    opening = []
    for element in bar:
        if element.tag == "note":
            break
        if element.tag == "attributes":
            opening.append(element)
    standing = {
        (_STANDING.index(element.tag), element.get("number", "1")): element
        for attributes in [*(a for b in earlier for a in b.findall("attributes")), *opening]
        for element in attributes
        if element.tag in _STANDING
    }
    merged = etree.Element("attributes")
    merged.extend(deepcopy(standing[key]) for key in sorted(standing))
    for element in opening:
        bar.remove(element)
    bar.insert(0, merged)
