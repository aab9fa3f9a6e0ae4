"""MusicXML `<note>` elements, with their children in the schema's order."""

from lxml import etree

from notula.notation.music import Chord, Head, written_length
from notula.notation.vocabulary import ARTICULATIONS, ORNAMENTS, TECHNIQUES, VALUES

Element = etree._Element

_NAMES = {"double_flat": "flat-flat", "marcato": "strong-accent", "breath": "breath-mark", "trill": "trill-mark"}
_VALUE_OF = {written_length(value): value for value in VALUES}
_FAMILIES = {
    "articulations": (*ARTICULATIONS, "breath"),
    "ornaments": ORNAMENTS,
    "technical": TECHNIQUES,
}


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    child = etree.SubElement(parent, tag)
    if text is not None:
        child.text = str(text)
    for name, value in attributes.items():
        if value is not None:
            child.set(name.replace("_", "-"), str(value))
    return child


def _name(kind: str) -> str:
    return _NAMES.get(kind) or kind.replace("_", "-")


def add_chord(measure: Element, chord: Chord, divisions: int) -> None:
    heads: tuple[Head | None, ...] = chord.heads or (None,)
    for index, head in enumerate(heads):
        note = add(measure, "note", print_object="no" if chord.hidden else None)
        if chord.name:
            note.set("id", f"{chord.name}-{index}")
        if chord.grace:
            add(note, "grace", slash="yes" if chord.slashed else None)
        if index:
            add(note, "chord")
        _sound(note, chord, head)
        if not chord.grace:
            add(note, "duration", chord.duration.numerator * divisions // chord.duration.denominator)
        ties = ["stop"] * head.tie_stop + ["start"] * head.tie_start if head else []
        for end in ties:
            add(note, "tie", type=end)
        add(note, "voice", chord.voice)
        _look(note, chord, head)
        notations = etree.Element("notations")
        for end in ties:
            add(notations, "tied", type=end)
        if not index:
            for number, beam in enumerate(chord.beams, 1):
                add(note, "beam", beam, number=number)
            _notations(notations, chord)
        if ("arpeggio", "") in chord.marks:
            add(notations, "arpeggiate")
        if len(notations):
            note.append(notations)
        for lyric in () if index else chord.lyrics:
            element = add(note, "lyric", number=lyric.verse)
            add(element, "syllabic", lyric.syllabic)
            add(element, "text", lyric.text)
            if lyric.extended:
                add(element, "extend")


def _sound(note: Element, chord: Chord, head: Head | None) -> None:
    if head is None:
        add(note, "rest", measure=None if chord.value else "yes")
        return
    if head.unpitched:
        place = add(note, "unpitched")
        add(place, "display-step", head.pitch.letter)
        add(place, "display-octave", head.pitch.octave)
        return
    pitch = add(note, "pitch")
    add(pitch, "step", head.pitch.letter)
    if head.pitch.alter:
        add(pitch, "alter", head.pitch.alter)
    add(pitch, "octave", head.pitch.octave)


def _look(note: Element, chord: Chord, head: Head | None) -> None:
    if chord.value:
        add(note, "type", chord.value, size="cue" if chord.small and not chord.grace else None)
    for _ in range(chord.dots):
        add(note, "dot")
    if head and head.accidental:
        add(note, "accidental", _name(head.accidental))
    actual, normal = chord.tuplet[:2] if chord.tuplet else (1, 1)
    if chord.tremolo and chord.tremolo[0] != "single":
        actual *= 2
    if actual > 1:
        ratio = add(note, "time-modification")
        add(ratio, "actual-notes", actual)
        add(ratio, "normal-notes", normal)
        if chord.tuplet and (unit := _VALUE_OF.get((chord.tuplet.end - chord.tuplet.start) / normal)) != chord.value:
            add(ratio, "normal-type", unit)
    if chord.stem:
        add(note, "stem", chord.stem)
    if head and head.shape != "normal":
        add(note, "notehead", head.shape)
    add(note, "staff", (head or chord).staff + 1)


def _notations(notations: Element, chord: Chord) -> None:
    for end, number in chord.slurs:
        add(notations, "slur", type=end, number=number)
    if tuplet := chord.tuplet:
        if chord.onset == tuplet.start:
            bracket = "yes" if tuplet.marked and not chord.beams else "no"
            add(notations, "tuplet", type="start", bracket=bracket, show_number=None if tuplet.marked else "none")
        if chord.end == tuplet.end:
            add(notations, "tuplet", type="stop")
    if chord.tremolo:
        add(add(notations, "ornaments"), "tremolo", chord.tremolo[1], type=chord.tremolo[0])
    if not chord.marks:
        return
    for family, kinds in _FAMILIES.items():
        if marks := [mark for mark in chord.marks if mark[0] in kinds]:
            group = add(notations, family)
            for kind, label in marks:
                add(group, _name(kind), label or None)
    for kind, label in chord.marks:
        if kind == "fermata":
            add(notations, "fermata", type=label)
