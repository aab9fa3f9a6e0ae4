"""Rewrite a passage note by note: other values, signs, clefs, grace notes, tuplets and tremolos."""

from itertools import pairwise

from lxml import etree

from notula.notation.music import LETTERS
from notula.notation.vocabulary import VALUES
from notula.training.synthesis.dice import Dice
from notula.training.synthesis.music.textures import beamed_group, degree, set_degree

Element = etree._Element

# Sign, line and octave change, and how often each is chosen.
_CLEFS = {
    **{("G", 2, 0): 5, ("F", 4, 0): 5, ("C", 3, 0): 3, ("C", 4, 0): 2, ("C", 1, 0): 1, ("C", 2, 0): 1},
    **{("G", 2, -1): 2, ("G", 2, 1): 1, ("F", 4, -1): 1, ("F", 3, 0): 1},
}
_OCTAVE_ON_STAFF = {"G": 5, "F": 3, "C": 4}  # the octave whose C lies on the staff under each clef
_ACCIDENTALS = {"sharp": 3, "flat": 3, "natural": 3, "double-sharp": 1, "flat-flat": 1}
_RESTS = dict(zip(VALUES, (3, 7, 15, 10, 10, 25, 20, 10), strict=False)) | {"long": 1}
_TUPLETS = {3: 5, 6: 2, 5: 2, **dict.fromkeys((7, 2, 4, 9, 10, 12, 8), 1)}
_TREMOLO = '<notations><ornaments><tremolo type="{}">{}</tremolo></ornaments></notations>'.format


def _some(parts: list[Element], path: str, share: float, dice: Dice) -> list[Element]:
    return dice.some((element for part in parts for element in part.findall(path)), share)


def _add(element: Element, xml: str) -> None:
    element.append(etree.fromstring(xml))


def _revalue(bar: Element, new: dict[str, str]) -> None:
    for value in bar.findall("note/type"):
        value.text = new.get(value.text or "", value.text)


def shorter_values(parts: list[Element], dice: Dice) -> None:
    """Add a beam or flag to all short notes and rests, bar by bar."""
    one_more = {"eighth": "16th", "16th": "32nd", "32nd": "64th"}
    for row in zip(*parts, strict=False):
        for bar in row * dice.pick((0, 1, 1, 1, 2)):
            _revalue(bar, one_more)


def longer_values(parts: list[Element], dice: Dice) -> None:
    """Open heads, above all in chords."""
    for bar in _some(parts, "measure", 0.6, dice):
        _revalue(
            bar, {"whole": dice.pick(("whole", "breve")), "half": "whole", "quarter": dice.pick(("half", "whole"))}
        )


def long_notes(parts: list[Element], dice: Dice) -> None:
    """Whole bars of them, between which there is room for tremolos and glissandi."""
    for bar in _some(parts, "measure", 0.8, dice):
        _revalue(bar, dict.fromkeys(("whole", "half", "quarter"), dice.pick(("whole", "whole", "half"))))
        for note in bar.findall("note[type='whole']"):
            etree.strip_elements(note, "stem", "beam")


def breves(parts: list[Element], dice: Dice) -> None:
    for bar in _some(parts, "measure", 0.5, dice):
        _revalue(bar, {"whole": "breve", "half": "breve", "quarter": dice.pick(("half", "whole", "breve"))})
        for note in bar.findall("note[type='breve']"):
            etree.strip_elements(note, "stem", "beam")


def more_signs(parts: list[Element], dice: Dice) -> None:
    """Accidentals, dots, and rests of every value."""
    for note in _some(parts, "measure/note[pitch]", dice.between(0.05, 0.3), dice):
        etree.strip_elements(note, "accidental")
        _add(note, f"<accidental>{dice.weighted(_ACCIDENTALS)}</accidental>")
    for note in _some(parts, "measure/note[type]", 0.08, dice):
        for _ in range(0 if note.findall("dot") else dice.pick((1, 1, 2))):
            _add(note, "<dot/>")
    for value in _some(parts, "measure/note[rest]/type", 0.3, dice):
        value.text = dice.weighted(_RESTS)


def note_styles(parts: list[Element], dice: Dice) -> None:
    styles = [
        *(_TREMOLO("single", strokes) for strokes in (1, 2, 3)),
        *(f"<notehead>{shape}</notehead>" for shape in ("x", "diamond")),
        "<notations><arpeggiate/></notations>",
    ]
    for bar in _some(parts, "measure", 0.3, dice):
        style = dice.pick(styles)
        for note in bar.findall("note[pitch]"):
            if "tremolo" not in style or note.find("beam") is None or style == _TREMOLO("single", 1):
                _add(note, style)


def repeated_notes(parts: list[Element], dice: Dice) -> None:
    """String parts shorten a run of equal notes to one with strokes through its stem."""
    for bar in _some(parts, "measure", 0.4, dice):
        strokes, value = dice.pick((1, 1, 1, 2)), dice.pick(("half", "half", "quarter"))
        for note in bar.findall("note[pitch]"):
            written = note.find("type")
            if written is not None and written.text in ("half", "quarter") and not note.xpath("beam | grace"):
                written.text = value
                _add(note, _TREMOLO("single", strokes))


def without_lyrics(parts: list[Element], _: Dice) -> None:
    """So that the notes can stand close."""
    for part in parts:
        etree.strip_elements(part, "lyric")


def more_rests(parts: list[Element], dice: Dice) -> None:
    """In the place of single notes, under a beam too."""
    for bar in _some(parts, "measure", 0.5, dice):
        if bar.find("note/chord") is None:
            for note in dice.some(bar.findall("note[pitch]"), 0.25):
                if note.findtext("beam", "continue") == "continue" and note.find("grace") is None:
                    etree.strip_elements(note, "pitch", "stem", "accidental", "notations", "lyric", "tie")
                    note.insert(0, etree.Element("rest"))


def rolls(parts: list[Element], dice: Dice) -> None:
    """Strokes through a drum's stem."""
    for note in _some(parts, "measure/note[unpitched]", dice.pick((0, 0.15)), dice):
        if note.find("chord") is None:
            _add(note, _TREMOLO("single", dice.pick((1, 2, 3, 3) if note.find("beam") is None else (1, 1, 2))))


def tremolos_between(parts: list[Element], dice: Dice) -> None:
    """Between two notes or chords in a row, which become open or stay unbeamed."""
    for bar in _some(parts, "measure", 0.5, dice):
        firsts = [note for note in bar.findall("note") if note.find("chord") is None]
        for a, b in list(pairwise(firsts))[::2]:
            alike = all(a.findtext(tag) == b.findtext(tag) for tag in ("voice", "staff", "type"))
            plain = not any(note.xpath("rest | beam | grace | time-modification | .//tremolo") for note in (a, b))
            if alike and plain and a.findtext("type") in ("whole", "half", "quarter"):
                strokes = dice.pick((1, 2, 2, 3, 3))
                _add(a, _TREMOLO("start", strokes))
                _add(b, _TREMOLO("stop", strokes))


def cues(parts: list[Element], dice: Dice) -> None:
    for bar in _some(parts, "measure", 0.2, dice):
        stem = dice.pick(("up", "up", "down"))
        for note in bar.xpath("note[not(grace)]"):  # type: ignore[union-attr]
            _add(note, "<cue/>")  # type: ignore[arg-type]
        for element in bar.iter("stem"):
            element.text = stem


def ties(parts: list[Element], dice: Dice) -> None:
    """Between neighbours of one pitch."""
    for part in parts:
        for a, b in dice.some(list(pairwise(part.iter("note")))[::2], 0.25):
            if a.find("pitch") is not None and b.find("pitch") is not None and degree(a) == degree(b):
                _add(a, '<notations><tied type="start"/></notations>')
                _add(b, '<notations><tied type="stop"/></notations>')


def change_clefs(parts: list[Element], dice: Dice) -> None:
    """Change clefs, and move the notes that follow so that they stay near the staff."""
    for part in parts:
        octaves: dict[str, int] = {}  # by staff
        for note in part.findall("measure/note[pitch]"):
            staff = note.findtext("staff", "1")
            if note.findtext("beam", "begin") == "begin" and note.find("chord") is None and dice.chance(0.12):
                sign, line, shift = dice.weighted(_CLEFS)
                clef = f"<sign>{sign}</sign><line>{line}</line><clef-octave-change>{shift}</clef-octave-change>"
                note.addprevious(etree.fromstring(f'<attributes><clef number="{staff}">{clef}</clef></attributes>'))
                octaves[staff] = _OCTAVE_ON_STAFF[sign] + shift
            if staff in octaves:
                letter = degree(note) % 7
                set_degree(note, 7 * (octaves[staff] - (LETTERS[letter] in "FGAB")) + letter)


def grace_notes(parts: list[Element], dice: Dice) -> None:
    for note in _some(parts, "measure/note[pitch]", 0.08, dice):
        if note.find("chord") is not None or note.find("grace") is not None:
            continue
        count = dice.pick((1, 1, 1, 1, 2, 2, 3, 4, 7))
        value = dice.pick(("eighth", "eighth", "16th", "quarter") if count == 1 else ("16th", "32nd"))
        slash = "yes" if count == 1 and value != "quarter" and dice.chance(0.6) else "no"
        place = "".join(f"<{tag}>{note.findtext(tag, '1')}</{tag}>" for tag in ("voice", "staff"))
        for i in range(count):
            grace = etree.fromstring(
                f'<note><grace slash="{slash}"/><pitch><step/><octave/></pitch><type>{value}</type>{place}</note>'
            )
            set_degree(grace, degree(note) + dice.count(-2, 3))
            if count > 1:
                _add(grace, f'<beam number="1">{"begin" if i == 0 else "end" if i == count - 1 else "continue"}</beam>')
            if dice.chance(0.1):
                _add(grace, "<accidental>sharp</accidental>")
            note.addprevious(grace)


def tuplets(parts: list[Element], dice: Dice) -> None:
    """Put a number over some beams."""
    for first in _some(parts, "measure/note[beam='begin']", 0.25, dice):
        notes = beamed_group(first)
        if any(note.find(tag) is not None for note in notes for tag in ("time-modification", "grace")):
            continue
        number = dice.weighted(_TUPLETS)
        ratio = f"<actual-notes>{number}</actual-notes><normal-notes>{number - 1}</normal-notes>"
        for note in notes:
            _add(note, f"<time-modification>{ratio}</time-modification>")
        style = f'bracket="{dice.pick(("no", "no", "yes"))}" placement="{dice.pick(("above", "below"))}"'
        _add(first, f'<notations><tuplet type="start" {style}/></notations>')
        _add(notes[-1], '<notations><tuplet type="stop"/></notations>')


def octave_lines(parts: list[Element], dice: Dice) -> None:
    shift = '<direction><direction-type><octave-shift type="{}" size="{}"/></direction-type></direction>'
    for bar in _some(parts, "measure", 0.2, dice):
        notes = [note for note in bar.findall("note[pitch]") if note.findtext("staff", "1") == "1"]
        if len(notes) > 2 and notes[0].find("chord") is None:
            size, octaves = (8, 1) if dice.chance(0.8) else (15, 2)
            notes[0].addprevious(etree.fromstring(shift.format("down", size)))
            notes[-1].addnext(etree.fromstring(shift.format("stop", size)))
            for note in notes:
                set_degree(note, degree(note) + 7 * octaves)


def reversed_stems(parts: list[Element], dice: Dice) -> None:
    for bar in _some(parts, "measure", 0.4, dice):
        direction = dice.pick(("up", "down"))
        for stem in bar.iter("stem"):
            stem.text = direction
