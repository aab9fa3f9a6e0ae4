"""The shipped detector on the rarer signs."""

import numpy as np
import pytest
from engraved import STYLE, kern, page, pitches

import notula
from notula.training.compare import as_xml
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.sheet import TextStyle

PLAIN = "".join(f'<note pname="{name}" oct="4" dur="4"/>' for name in "egfa")


def music(*bars):
    """MEI from pairs of a bar's notes and what is attached to them."""
    measures = "".join(f'<measure><staff n="1"><layer>{notes}</layer></staff>{more}</measure>' for notes, more in bars)
    return f"""<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
    <scoreDef meter.count="4" meter.unit="4"><staffGrp><staffDef n="1" lines="5" clef.shape="G" clef.line="2"/>
    </staffGrp></scoreDef><section>{measures}</section></score></mdiv></body></music></mei>"""


@pytest.mark.parametrize(
    ("sign", "found"),
    [
        ('<pedal staff="1" tstamp="2" dir="down"/><pedal staff="1" tstamp="4" dir="up"/>', "pedal[@type='stop']"),
        ('<repeatMark staff="1" tstamp="1" func="segno"/>', "sound[@segno]"),
        ('<repeatMark staff="1" tstamp="1" func="coda"/>', "sound[@coda]"),
        ('<fing staff="1" startid="#top" place="above">4</fing>', "fingering[.='4']"),
        ('<mordent staff="1" startid="#top" form="lower"/>', "mordent"),
        ('<turn staff="1" startid="#top"/>', "turn"),
        ('<arpeg plist="#chord"/>', "arpeggiate"),
        ('<dynam staff="1" tstamp="1">sfz</dynam>', "sfz"),
    ],
)
def test_signs_reach_the_musicxml(sign, found):
    heads = '<note pname="g" oct="4"/><note pname="b" oct="4"/><note xml:id="top" pname="e" oct="5"/>'
    bar = f'<chord xml:id="chord" dur="2">{heads}</chord><note pname="c" oct="5" dur="2"/>'
    assert as_xml(notula.read(page(music((PLAIN, ""), (bar, sign), (PLAIN, ""))))).find(f".//{found}") is not None


def test_a_bar_repeat_is_written_out():
    assert pitches(notula.read(page(music((PLAIN, ""), ("<mRpt/>", ""), (PLAIN, ""))))) == " ".join(["E4 G4 F4 A4"] * 3)


def test_cue_notes_keep_their_time():
    score = notula.read(
        page(music((PLAIN, ""), (PLAIN.replace("<note", '<note cue="true"'), ""), (PLAIN, ""), (PLAIN, "")))
    )
    assert [note.onset for note in score.notes] == list(range(16))
    assert len(as_xml(score).findall(".//type[@size='cue']")) == 4


def test_a_rehearsal_letter_is_no_chord_symbol():
    rng = np.random.default_rng(0)
    draft = engrave(music(*[(PLAIN, "")] * 4), rng, **STYLE)[0]
    line = next(mark for mark in draft.marks if mark.labels["kind"] == "barline")
    draft.text("B", (line.x - 1, line.y - 4.5), 3.2, TextStyle.BOLD)
    found = as_xml(notula.read(print_sheet(draft.finish(), rng, space=20)))
    assert (found.findtext(".//measure[2]//rehearsal"), found.find(".//harmony")) == ("B", None)


def test_midi_sounds_a_transposing_part_right(tmp_path):
    score = notula.read(
        page(
            kern('*I"Clarinet in A;=1;2cc;2dd;=2;1ee;=='),
        )
    )
    score.write(tmp_path / "part.mid")
    midi = pytest.importorskip("music21").converter.parse(tmp_path / "part.mid", forceSource=True)
    assert [note.pitch.midi for note in midi.recurse().notes] == [69, 71, 73]
