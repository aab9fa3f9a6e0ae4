"""Rewrite passages into crowded textures: second voices, shared heads, crossed staves and mixed beams."""

from copy import deepcopy

import numpy as np
from lxml import etree

from notula.notation.music import LETTERS

Element = etree._Element


def degree(note: Element) -> int:
    return 7 * int(note.findtext("pitch/octave", "4")) + LETTERS.index(note.findtext("pitch/step", "C"))


def _set(note: Element, tag: str, text: object) -> None:
    found = note.find(tag)
    (etree.SubElement(note, tag) if found is None else found).text = str(text)


def second_voice(bar: Element, rng: np.random.Generator) -> None:
    """Double the bar's last voice with the other stems: in unison, close by, or holding each beam's first note."""
    last = max((i for i, element in enumerate(bar) if element.tag == "backup"), default=0)
    notes = [note for note in list(bar)[last:] if note.tag == "note" and note.find("grace") is None]
    firsts = [note for note in notes if note.find("chord") is None]
    alone = {
        n.findtext("voice") for n in bar.findall("note") if notes and n.findtext("staff") == notes[0].findtext("staff")
    }
    if len(alone) != 1 or bar.find("note/time-modification") is not None:
        return
    backup = etree.SubElement(bar, "backup")
    _set(backup, "duration", sum(int(note.findtext("duration", "0")) for note in firsts))
    holding, unisons, held = rng.random() < 0.4, rng.choice([0.2, 0.6, 1.0]), rng.choice(["quarter", "eighth", "half"])
    upper, lower, side = ("up", "down", 1) if rng.random() < 0.6 else ("down", "up", -1)
    for note in firsts:
        copy = deepcopy(note)
        etree.strip_elements(copy, "notations", "lyric", "accidental", "tie")
        _set(copy, "voice", 9)
        _set(copy, "stem", lower)
        if holding and copy.find("beam") is not None:
            if copy.findtext("beam") != "begin":
                _set(etree.SubElement(bar, "forward"), "duration", copy.findtext("duration"))
                continue
            etree.strip_elements(copy, "beam")
            _set(copy, "type", held)
        if copy.find("pitch") is not None and rng.random() > unisons:
            octave, letter = divmod(degree(copy) - side * int(rng.choice([-1, 1, 1, 2, 2, 3, 5])), 7)
            _set(copy, "pitch/step", LETTERS[letter])
            _set(copy, "pitch/octave", octave)
        bar.append(copy)
    for note in notes:
        _set(note, "stem", upper)


def cross_staves(bar: Element) -> None:
    """Move the notes around middle C to the other staff of a keyboard part."""
    for note in bar.findall("note[pitch][staff]"):
        if note.findtext("staff") == "1" and degree(note) <= 30:
            _set(note, "staff", 2)
        elif note.findtext("staff") == "2" and degree(note) >= 28:
            _set(note, "staff", 1)


def mix_beams(bar: Element, rng: np.random.Generator) -> None:
    """Change how many beams each note has, so that inner beams start, stop and hook anywhere."""
    values, shares = ["eighth", "16th", "32nd", "64th"], [0.3, 0.35, 0.28, 0.07]
    value = "16th"
    for note in bar.findall("note[beam]"):
        if rng.random() < 0.5:
            value = str(rng.choice(values, p=shares))
        _set(note, "type", value)
        if value != "64th" and note.find("dot") is None and rng.random() < 0.15:
            etree.SubElement(note, "dot")
