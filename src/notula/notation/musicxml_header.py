"""What a MusicXML file says before its music: the titles, the credits, and the list of parts."""

import re
from itertools import groupby

from lxml import etree

from notula import __version__
from notula.notation.heads import Drum
from notula.notation.music import Part
from notula.notation.musicxml_notes import Element, add
from notula.notation.score_data import ScoreData

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# An A4 page in tenths of a staff space, which count from its bottom left corner.
_SPACE_MILLIMETRES = 1.75
_WIDTH, _HEIGHT, _MARGIN = 1200, 1697, 60
_NAMES_DROP = 180  # from the top
_POINTS = {"title": 22, "subtitle": 14, "composer": 11, "lyricist": 11}
_SIDES = {"left": _MARGIN, "center": _WIDTH // 2, "right": _WIDTH - _MARGIN}


def printable(text: str) -> str:
    """Without the characters that XML forbids."""
    return _NOT_XML.sub(" ", text)


def header_of(score: ScoreData) -> Element:
    header = etree.Element("header")
    if score.title:
        add(add(header, "work"), "work-title", printable(score.title))
    for subtitle in _credited(score, "subtitle")[:1]:
        add(header, "movement-title", subtitle)
    identification = add(header, "identification")
    if score.composer:
        add(identification, "creator", printable(score.composer), type="composer")
    for role in ("lyricist", "arranger"):
        for name in _credited(score, role):
            add(identification, "creator", name, type=role)
    for rights in _credited(score, "rights"):
        add(identification, "rights", rights)
    encoding = add(identification, "encoding")
    add(encoding, "software", f"Notula {__version__}")
    for element in ("accidental", "beam", "stem"):
        add(encoding, "supports", element=element, type="yes")
    for name in ("new-system", "new-page"):
        add(encoding, "supports", element="print", type="yes", attribute=name, value="yes")
    if verses := _credited(score, "verses"):
        add(add(identification, "miscellaneous"), "miscellaneous-field", "\n\n".join(verses), name="verses")
    if score.title and _credited(score, "subtitle"):
        _lay_out_heading(header, score)
    _list_parts(add(header, "part-list"), score.parts)
    return header


def _lay_out_heading(header: Element, score: ScoreData) -> None:
    """Without it, MuseScore prints the movement's title for the work's. It tells credits by their places."""
    defaults = add(header, "defaults")
    scaling, page = add(defaults, "scaling"), add(defaults, "page-layout")
    add(scaling, "millimeters", _SPACE_MILLIMETRES)
    add(scaling, "tenths", 10)
    add(page, "page-height", _HEIGHT)
    add(page, "page-width", _WIDTH)
    margins = add(page, "page-margins", type="both")
    for side in ("left", "right", "top", "bottom"):
        add(margins, f"{side}-margin", _MARGIN)
    _add_credit(header, "center", _MARGIN, title=printable(score.title), subtitle=_credited(score, "subtitle")[0])
    _add_credit(header, "right", _NAMES_DROP, composer=printable(score.composer))
    _add_credit(header, "left", _NAMES_DROP, lyricist=", ".join(_credited(score, "lyricist")))


def _add_credit(header: Element, side: str, drop: int, **lines: str) -> None:
    """One block of text, with its lines by their roles. MuseScore 3 prints two in the middle over one another."""
    if not any(lines.values()):
        return
    credit = add(header, "credit", page=1)
    for role in lines:
        add(credit, "credit-type", role)
    for number, (role, text) in enumerate(lines.items()):
        place = {"default_x": _SIDES[side], "default_y": _HEIGHT - drop, "justify": side, "valign": "top"}
        add(credit, "credit-words", "\n" * number + text, font_size=_POINTS[role], **({} if number else place))


def _list_parts(listing: Element, parts: list[Part]) -> None:
    for alone, run in groupby(enumerate(parts, 1), lambda item: item[1].staves == 1):
        members = list(run)
        if bracketed := alone and len(members) > 1:
            group = add(listing, "part-group", type="start", number=1)
            add(group, "group-symbol", "bracket")
            add(group, "group-barline", "no" if any(part.sung for _, part in members) else "yes")
        for number, part in members:
            _list_part(listing, number, part)
        if bracketed:
            add(listing, "part-group", type="stop", number=1)


def _credited(score: ScoreData, role: str) -> list[str]:
    texts = (credit.text for credit in score.credits if credit.role == role)
    return ["\n".join(map(printable, text.splitlines())) for text in texts]


def _list_part(listing: Element, number: int, part: Part) -> None:
    entry, name = add(listing, "score-part", id=f"P{number}"), printable(part.name)
    add(entry, "part-name", name)
    instruments = drum_ids(part, number) or {Drum(): f"P{number}-I1"}
    for drum, instrument in instruments.items():
        described = add(entry, "score-instrument", id=instrument)
        add(described, "instrument-name", printable(drum.name) or name)
        if part.sound and part.program:
            add(described, "instrument-sound", part.sound)
    melodic = (number - 1) % 15
    for drum, instrument in instruments.items():
        midi = add(entry, "midi-instrument", id=instrument)
        add(midi, "midi-channel", melodic + 1 + (melodic >= 9) if part.program else 10)  # 10 is for drums
        add(midi, "midi-program", part.program or 1)
        if not part.program:
            add(midi, "midi-unpitched", drum.key + 1)  # MusicXML counts from 1


def drum_ids(part: Part, number: int) -> dict[Drum, str]:
    """An instrument for each drum of a part that is all percussion."""
    if part.program:
        return {}
    sounds = (head.sound for measure in part.measures for chord in measure.chords for head in chord.heads)
    drums = dict.fromkeys(sound for sound in sounds if isinstance(sound, Drum))
    return {drum: f"P{number}-I{index}" for index, drum in enumerate(drums, 1)}
