"""MusicXML `<note>` elements, with their children in the schema's order."""

from typing import NamedTuple

from lxml import etree

from notula.notation.heads import LETTERED, Drum, Fret, Head, Slash
from notula.notation.marks import Arpeggio, Articulation, Bend, Fermata, Fingering, Link, Mark, Ornament, Technique
from notula.notation.music import Chord
from notula.notation.spelling import key_alter
from notula.notation.values import WRITTEN_VALUES, written_length

Element = etree._Element

_NAMES = {"double_flat": "flat-flat", "marcato": "strong-accent", "breath": "breath-mark", "trill": "trill-mark"}
_VALUE_OF = {written_length(value): value for value in WRITTEN_VALUES}
_CIRCLE = Technique("harmonic")
_FAMILIES = {"articulations": (Articulation,), "ornaments": (Ornament,), "technical": (Technique, Fingering)}


class Setting(NamedTuple):
    """What the notes of a measure depend on."""

    divisions: int
    kit: dict[Drum, str]  # the ids of the part's drums, if it has several
    key: int


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    child = etree.SubElement(parent, tag)
    if text is not None:
        child.text = str(text)
    for name, value in attributes.items():
        if value is not None:
            child.set(name.replace("_", "-"), str(value))
    return child


def xml_name(kind: str) -> str:
    return _NAMES.get(kind) or kind.replace("_", "-")


def add_chord(measure: Element, chord: Chord, setting: Setting) -> None:
    divisions, kit, key = setting
    heads: tuple[Head | None, ...] = chord.heads or (None,)
    for index, head in enumerate(heads):
        sound = head.sound if head else None
        note = add(measure, "note", print_object="no" if chord.hidden else None)
        if isinstance(sound, Slash) or (head and chord.echo):
            note.set("dynamics", "0")  # or programs would play the line that it stands on, or play it twice
        if chord.name:
            note.set("id", f"{chord.name}-{index}")
        if chord.grace:
            add(note, "grace", slash="yes" if chord.slashed else None)
        elif chord.cue:
            add(note, "cue")
        if index:
            add(note, "chord")
        _sound(note, chord, head, key)
        if not chord.grace:
            add(note, "duration", chord.duration.numerator * divisions // chord.duration.denominator)
        for end in () if chord.cue else _ties(head):  # a silent note has only the tie's look
            add(note, "tie", type=end)
        if kit and isinstance(sound, Drum):
            add(note, "instrument", id=kit[sound])
        add(note, "voice", chord.voice)
        _look(note, chord, head)
        if not index:
            for number, beam in enumerate(chord.beams, 1):
                add(note, "beam", beam, number=number)
        _notations(note, chord, head, first=not index)
        if not index:
            _lyrics(note, chord)


def _ties(head: Head | None) -> list[str]:
    return ["stop"] * head.tie_stop + ["start"] * head.tie_start if head else []


def _lyrics(note: Element, chord: Chord) -> None:
    for lyric in chord.lyrics:
        element = add(note, "lyric", number=lyric.verse, placement="above" if lyric.above else None)
        add(element, "syllabic", lyric.syllabic)
        add(element, "text", lyric.text)
        if lyric.extended:
            add(element, "extend")


def _sound(note: Element, chord: Chord, head: Head | None, key: int) -> None:
    if head is None:
        add(note, "rest", measure=None if chord.value else "yes")
        return
    if isinstance(head.sound, Drum):
        place = add(note, "unpitched")
        add(place, "display-step", head.pitch.letter)
        add(place, "display-octave", head.pitch.octave)
        return
    pitch = add(note, "pitch")
    add(pitch, "step", head.pitch.letter)
    # A slash follows the key, or programs would give it a natural.
    if alter := key_alter(key, head.pitch.degree) if isinstance(head.sound, Slash) else head.pitch.alter:
        add(pitch, "alter", alter)
    add(pitch, "octave", head.pitch.octave)


def _look(note: Element, chord: Chord, head: Head | None) -> None:
    if chord.value:
        add(note, "type", chord.value, size="cue" if chord.small and not chord.grace else None)
    for _ in range(chord.dots):
        add(note, "dot")
    if head and head.accidental:
        add(note, "accidental", xml_name(head.accidental))
    actual, normal = (chord.tuplet.actual, chord.tuplet.normal) if chord.tuplet else (1, 1)
    if chord.tremolo and chord.tremolo.role != "single":
        actual *= 2
    if actual > 1:
        ratio = add(note, "time-modification")
        add(ratio, "actual-notes", actual)
        add(ratio, "normal-notes", normal)
        if chord.tuplet and (unit := _VALUE_OF.get((chord.tuplet.end - chord.tuplet.start) / normal)) != chord.value:
            add(ratio, "normal-type", unit)
    is_slash = head and isinstance(head.sound, Slash)
    if chord.stem or is_slash:
        add(note, "stem", chord.stem or "none")
    if is_slash:
        add(note, "notehead", "slash")
    elif head and head.shape == LETTERED:
        add(add(note, "notehead-text"), "display-text", head.pitch.letter)
    elif head and (head.shape != "normal" or head.ghost):
        add(note, "notehead", head.shape, parentheses="yes" if head.ghost else None)
    add(note, "staff", (head or chord).staff + 1)


def _notations(note: Element, chord: Chord, head: Head | None, *, first: bool) -> None:
    """What belongs to the whole chord goes on its first note."""
    notations = etree.Element("notations")
    for end in _ties(head):
        add(notations, "tied", type=end)
    if first:
        _spans(notations, chord)
        if chord.marks:
            _marks(notations, chord.marks, on_a_drum=bool(head and isinstance(head.sound, Drum)))
    if head and isinstance(head.sound, Fret):
        technical = add(notations, "technical")
        add(technical, "string", head.sound.string)
        add(technical, "fret", head.sound.fret)
    if any(isinstance(mark, Arpeggio) for mark in chord.marks):
        add(notations, "arpeggiate")
    if len(notations):
        note.append(notations)


def _spans(notations: Element, chord: Chord) -> None:
    for slur in chord.slurs:
        add(notations, "slur", type=slur.side, number=slur.number)
    if tuplet := chord.tuplet:
        if chord.onset == tuplet.start:
            bracket = "yes" if tuplet.marked and not chord.beams else "no"
            add(notations, "tuplet", type="start", bracket=bracket, show_number=None if tuplet.marked else "none")
        if chord.end == tuplet.end:
            add(notations, "tuplet", type="stop")
    if chord.tremolo:
        add(add(notations, "ornaments"), "tremolo", chord.tremolo.strokes, type=chord.tremolo.role)


def _marks(notations: Element, marks: tuple[Mark, ...], *, on_a_drum: bool) -> None:
    for family, types in _FAMILIES.items():
        if members := [mark for mark in marks if isinstance(mark, types)]:
            group = add(notations, family)
            for mark in members:
                if isinstance(mark, Fingering):
                    add(group, "fingering", mark.finger)
                elif mark == _CIRCLE and on_a_drum:  # an open hi-hat, which programs know by this name
                    add(group, "open-string")
                elif mark == _CIRCLE:
                    add(add(group, "harmonic"), "natural")
                elif isinstance(mark, Articulation | Ornament | Technique):
                    add(group, xml_name(mark.name))
    for mark in marks:
        if isinstance(mark, Fermata):
            add(notations, "fermata", type="inverted" if mark.inverted else "upright")
        elif isinstance(mark, Bend):
            add(add(add(notations, "technical"), "bend"), "bend-alter", f"{mark.semitones:g}")
        elif isinstance(mark, Link) and mark.name == "slide":
            add(notations, "slide", type=mark.side, line_type="solid")
        elif isinstance(mark, Link):
            letter = mark.name[0].upper() if mark.side == "start" else None
            add(add(notations, "technical"), xml_name(mark.name), letter, type=mark.side)
