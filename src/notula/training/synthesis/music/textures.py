"""Rewrite passages into crowded textures: second voices, shared heads, crossed staves, mixed and steep beams."""

from copy import deepcopy

from lxml import etree

from notula.notation.music import LETTERS
from notula.training.synthesis.dice import Dice

Element = etree._Element

_MIDDLE_C = 28  # its degree
_BEAMED_VALUES = {"eighth": 30, "16th": 35, "32nd": 28, "64th": 7}


def degree(note: Element) -> int:
    """Steps of the scale above the lowest C."""
    return 7 * int(note.findtext("pitch/octave", "4")) + LETTERS.index(note.findtext("pitch/step", "C"))


def set_degree(note: Element, new: int) -> None:
    _set(note, "pitch/step", LETTERS[new % 7])
    _set(note, "pitch/octave", min(9, max(0, new // 7)))


def _set(note: Element, tag: str, text: object) -> None:
    found = note.find(tag)
    (etree.SubElement(note, tag) if found is None else found).text = str(text)


def beamed_group(first: Element) -> list[Element]:
    """The notes from this one to the end of its beam."""
    notes = [first]
    for note in first.itersiblings("note"):
        notes.append(note)
        if note.findtext("beam") == "end":
            break
    return notes


def _bars(parts: list[Element]) -> list[Element]:
    return [bar for part in parts for bar in part.findall("measure")]


def second_voices(parts: list[Element], dice: Dice) -> None:
    for bar in dice.some(_bars(parts), 0.5):
        _second_voice(bar, dice)


def _second_voice(bar: Element, dice: Dice) -> None:
    """Double the bar's last voice with the other stems: in unison, close by, or holding each beam's first note."""
    last = max((i for i, element in enumerate(bar) if element.tag == "backup"), default=0)
    notes = [note for note in list(bar)[last:] if note.tag == "note" and note.find("grace") is None]
    if not notes or bar.find("note/time-modification") is not None:
        return
    if len({n.findtext("voice") for n in bar.findall("note") if n.findtext("staff") == notes[0].findtext("staff")}) > 1:
        return
    firsts = [note for note in notes if note.find("chord") is None]
    _set(etree.SubElement(bar, "backup"), "duration", sum(int(note.findtext("duration", "0")) for note in firsts))
    held = dice.pick(("quarter", "eighth", "half", "whole")) if dice.chance(0.45) else None
    unisons = dice.pick((0.2, 0.6, 1.0))
    other_values = dice.pick((0, 0.5))  # so that a dot is seen to be one voice's alone
    old_stem, new_stem, side = ("up", "down", -1) if dice.chance(0.6) else ("down", "up", 1)
    for note in firsts:
        copy = _doubled(note, new_stem, held)
        if copy.find("pitch") is not None and not dice.chance(unisons):
            set_degree(copy, degree(copy) + side * dice.pick((-1, 1, 1, 2, 2, 3, 5)))
            if dice.chance(other_values):
                _vary_value(copy, dice)
        bar.append(copy)
    for note in notes:
        _set(note, "stem", old_stem)


def _vary_value(note: Element, dice: Dice) -> None:
    if note.find("dot") is not None:
        etree.strip_elements(note, "dot")
    elif dice.chance(0.5):
        etree.SubElement(note, "dot")
    if note.findtext("type") in ("half", "quarter"):
        _set(note, "type", dice.pick(("half", "quarter")))


def _doubled(note: Element, stem: str, held: str | None) -> Element:
    """With a `held` value, a beam's first note takes it and the others fall silent."""
    if held and note.findtext("beam", "begin") != "begin":
        _set(silence := etree.Element("forward"), "duration", note.findtext("duration"))
        return silence
    copy = deepcopy(note)
    etree.strip_elements(copy, "notations", "lyric", "accidental", "tie")
    _set(copy, "voice", 9)
    _set(copy, "stem", stem)
    if held and copy.find("beam") is not None:
        etree.strip_elements(copy, "beam")
        _set(copy, "type", held)
        if held == "whole":
            etree.strip_elements(copy, "stem")
    return copy


def cross_staves(parts: list[Element], dice: Dice, share: float = 0.15) -> None:
    """Move the notes around middle C to the other staff of a keyboard part."""
    keyboards = [part for part in parts if part.findtext("measure/attributes/staves") == "2"]
    for bar in dice.some(_bars(keyboards), share):
        for note in bar.findall("note[pitch][staff]"):
            if note.findtext("staff") == "1" and degree(note) <= _MIDDLE_C + 2:
                _set(note, "staff", 2)
            elif note.findtext("staff") == "2" and degree(note) >= _MIDDLE_C:
                _set(note, "staff", 1)


def mixed_beams(parts: list[Element], dice: Dice) -> None:
    """Change how many beams each note has, so that inner beams start, stop and hook anywhere."""
    for bar in dice.some(_bars(parts), 0.6):
        value = "16th"
        for note in bar.findall("note[beam]"):
            if dice.chance(0.5):
                value = dice.weighted(_BEAMED_VALUES)
            _set(note, "type", value)
            if value != "64th" and note.find("dot") is None and dice.chance(0.15):
                etree.SubElement(note, "dot")


def dotted_pairs(parts: list[Element], dice: Dice) -> None:
    """Beamed notes go long and short by turns, or short and long, as in overtures and strathspeys."""
    snaps = dice.pick((0, 0.5, 1))
    for bar in dice.some(_bars(parts), 0.6):
        long, short = dice.pick((("eighth", "16th"), ("16th", "32nd")))
        for first in bar.findall("note[beam='begin']"):
            notes = beamed_group(first)
            if any(note.xpath("chord | grace | time-modification") for note in notes):
                continue
            for pair in zip(notes[::2], notes[1::2], strict=False):
                dotted, other = pair[::-1] if dice.chance(snaps) else pair
                for note, value in ((dotted, long), (other, short)):
                    etree.strip_elements(note, "dot")
                    _set(note, "type", value)
                etree.SubElement(dotted, "dot")


def broken_chords(parts: list[Element], dice: Dice) -> None:
    """Make beamed notes climb or fall by leaps, as an accompaniment's do, in one hand or from one to the other."""
    for bar in dice.some(_bars(parts), 0.85):
        way, value = dice.pick((1, 1, -1)), dice.pick(("eighth", "16th", "16th", "16th", "32nd"))
        for first in bar.findall("note[beam='begin']"):
            notes = [note for note in beamed_group(first) if note.find("pitch") is not None]
            if first.findtext("beam") != "begin" or len(notes) > 8 or any(n.find("chord") is not None for n in notes):
                continue
            now = degree(first) - way * len(notes)
            for note in notes:
                set_degree(note, now)
                _set(note, "type", value)
                etree.strip_elements(note, "stem", "tie", "tied")
                now += way * dice.pick((2, 2, 2, 3, 3, 4) if len(notes) < 6 else (1, 2, 2, 3))
    cross_staves(parts, dice, dice.pick((0, 0.5)))
    if dice.chance(0.5):
        second_voices(parts, dice)
