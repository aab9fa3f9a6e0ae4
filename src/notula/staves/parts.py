"""Take a score in MEI apart into scores of one staff each."""

from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from notula.staves.scores import MEI

Element = etree._Element

ID = "{http://www.w3.org/XML/1998/namespace}id"
_WORDS_AND_MARKS = ("verse", "syl", "dynam", "hairpin", "dir", "tempo", "harm", "fing", "pedal", "reh", "mNum")
_FRAME = ("pgHead", "pgFoot", "label", "labelAbbr", "grpSym", "instrDef", "sb", "pb", "expansion")
_STYLING = ("cancelaccid", "scale", "color", "symbol", "func")  # the last would set an accidental over its note
# No token says that an octave sign is there, so it goes, and its notes are named where they stand.
_OCTAVE_ATTRIBUTES = ("oct.ges", "dis", "dis.place", "clef.dis", "clef.dis.place")


def single_staves(music: Element, *, marks: bool) -> Iterator[Element]:
    """Each staff of each movement as an `mei` element. `marks` keeps lyrics, dynamics and the like."""
    etree.strip_elements(music, "octave", *_FRAME, *(() if marks else _WORDS_AND_MARKS))
    for score in music.iter("score"):
        _plain_clefs(score)
        etree.strip_attributes(score, *_OCTAVE_ATTRIBUTES, *_STYLING)
        homes = {e.get(ID): staff.get("n") for staff in score.iter("staff") for e in staff.iter()}
        for number in dict.fromkeys(staff.get("n", "") for staff in score.iter("staff")):
            root = etree.Element("mei", xmlns=MEI, meiversion="5.1")
            holder = etree.SubElement(etree.SubElement(etree.SubElement(root, "music"), "body"), "mdiv")
            holder.append(_own_share(score, number, homes))
            _bring_home(root, number)
            yield root


def _plain_clefs(score: Element) -> None:
    """Under a clef with an 8, move the notes so that they stand where they did."""
    shifts: dict[str | None, int] = {}
    for holder in score.iter("staffDef", "staff"):
        number = holder.get("n")
        if holder.get("clef.shape"):
            shifts[number] = _shift(holder, "clef.")
        for element in holder.iter("clef", "note"):
            if element.tag == "clef":
                shifts[number] = shifts.get(number, 0) if element.get("sameas") else _shift(element, "")
            elif shifts.get(number) and element.get("oct"):
                element.set("oct", str(int(element.get("oct", "")) + shifts[number]))


def _shift(clef: Element, prefix: str) -> int:
    return int(clef.get(prefix + "dis", "0")) // 7 * (1 if clef.get(prefix + "dis.place") == "below" else -1)


def _own_share(element: Element, number: str, homes: dict[str | None, str | None]) -> Element:
    """A copy of what belongs to one staff. Copying all and pruning would cost as much again for each staff."""
    copy = etree.Element(element.tag)
    copy.attrib.update(element.items())
    for child in element:
        if child.tag in ("staff", "staffDef"):
            if child.get("n") == number:
                copy.append(deepcopy(child))
        elif element.tag == "measure":
            ends = " ".join(child.get(name, "") for name in ("startid", "endid", "plist")).split()
            places = {homes.get(end[1:]) for end in ends} or set(child.get("staff", "").split()[:1])
            if places == {number}:
                copy.append(deepcopy(child))
        elif len(own := _own_share(child, number, homes)) or child.tag != "staffGrp":
            copy.append(own)
    return copy


def _bring_home(root: Element, number: str) -> None:
    """Notes that crossed to another staff are drawn on their own."""
    for element in root.iterfind(".//*[@staff]"):
        if element.get("staff") != number and element.tag in ("note", "chord", "rest", "mRest"):
            whole = next(element.iterancestors("beam", "chord"), element)
            etree.strip_attributes(next(whole.iterancestors("beam"), whole), "stem.dir", "ploc", "oloc", "beam.with")
        element.set("staff", number)
