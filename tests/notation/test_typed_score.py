from typing import Annotated, get_args

import pytest
from lxml import etree
from musicxml_checks import musescore_errors, schema_errors
from pydantic import Field, TypeAdapter
from written import chords_of, direct, part, pitch, score

from notula.notation import marks, signs
from notula.notation.figures import Figure
from notula.notation.heads import Drum, Fret, Pitched, Slash, Sound
from notula.notation.music import Clef, EndingStop

SIGNS = [
    signs.Dynamic("mf"),
    signs.HairpinStart("crescendo"),
    signs.OctaveLineStart(-2),
    signs.Pedal(down=True),
    signs.Metronome("quarter", 1, 60),
    signs.Words("D.S. al Coda"),
    signs.Rehearsal("B"),
    signs.Segno(),
    signs.Coda(),
    signs.ChordSymbol.parse("F#m7add9/C#"),
    signs.HairpinStop(),
    signs.OctaveLineStop(-2),
    signs.Figures((Figure(6), Figure(4, "sharp"))),
]
MARKS = [
    *map(marks.mark_named, ("marcato", "inverted_mordent", "up_bow", "arpeggio")),
    marks.Fingering(3),
    marks.Fermata(inverted=True),
    marks.Bend(semitones=1.5),
    marks.Link("slide", "start"),
]
SOUNDS = [Pitched(), Drum(42, "Closed hi-hat"), Fret(2, 1), Slash()]


@pytest.mark.parametrize(("union", "samples"), [(signs.Sign, SIGNS), (marks.Mark, MARKS), (Sound, SOUNDS)])
def test_every_member_of_a_union_is_stored_and_comes_back(union, samples):
    assert {type(sample) for sample in samples} == set(get_args(union))
    adapter = TypeAdapter(list[Annotated[union, Field(discriminator="kind")]])
    assert set(adapter.validate_json(adapter.dump_json(samples))) == set(samples)


@pytest.fixture
def band(tmp_path):
    """A file with every kind of sign, mark and head."""
    strings = tuple(map(pitch, ("E2", "A2", "D3", "G3", "B3", "E4")))
    guitar = part("C4/1|E4/1", clefs=[Clef("TAB", 5)], tablature={0: strings}, program=25)
    drums = part("F4+G5/1|G5/1", clefs=[Clef("percussion", 3)], program=0)
    music = score("C4+E4 D4 E4 F4|B4/1", guitar, drums)
    sounds = [Slash(), Fret(2, 1), Fret(1, 0), Drum(36, "Bass drum"), Drum(42, "Hi-hat"), Drum(42, "Hi-hat")]
    heads = [head for own in music.parts for chord in chords_of(own) for head in chord.heads]
    for head, sound in zip(heads[5:], sounds, strict=True):
        head.sound = sound
    for index, sign in enumerate(SIGNS):
        direct(music, 1, sign, onset=min(index // 4, 2))
    chords_of(music.parts[0])[0].marks = tuple(MARKS)
    first = music.bars[0]
    first.ending_start, first.ending_stop = (1, 2), EndingStop((1, 2), hooked=True)
    first.barline, first.repeat_times = "repeat_end", 3
    music.write(tmp_path / "band.musicxml")
    return tmp_path / "band.musicxml"


def test_frets_drums_and_slashes_are_written(band):
    root = etree.parse(band)
    assert root.xpath("//part[1]//note[notehead='slash']/@dynamics") == ["0"]
    assert root.xpath("//part[2]//technical/*/text()") == ["2", "1", "1", "0"]
    assert root.xpath("//part[2]//tuning-step/text()") == list("EADGBE")
    keys = {midi.get("id"): midi.findtext("midi-unpitched") for midi in root.iter("midi-instrument")}
    assert [keys[name] for name in root.xpath("//part[3]//instrument/@id")] == ["37", "43", "43"]


def test_signs_and_endings_are_written(band):
    root = etree.parse(band)
    assert [dict(sound.attrib) for sound in root.iter("sound")][:2] == [{"tempo": "90"}, {"dalsegno": "segno"}]
    assert [(line.get("type"), line.get("size")) for line in root.iter("octave-shift")] == [
        ("up", "15"),
        ("stop", "15"),
    ]
    assert root.xpath("//part[1]//ending/@number") == ["1, 2", "1, 2"]
    assert root.xpath("//part[1]//repeat/@times") == ["3"]


def test_the_file_passes_the_schema(band, shared):
    assert schema_errors([band], shared) == {}


def test_musescore_opens_the_file(band):
    assert musescore_errors([band]) == {}
