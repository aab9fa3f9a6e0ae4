"""MuseScore must play the written file in the order that Notula plays."""

import json
import os
import shutil
import subprocess

import mido
import pytest
from written import direct, score

from notula.notation.formats import musicxml_text
from notula.notation.music import EndingStop
from notula.notation.playing.order import playing_order
from notula.notation.signs import Coda, Segno, Words

KEYS = {"C4": 60, "D4": 62, "E4": 64, "F4": 65, "G4": 67, "A4": 69, "B4": 71}


def scale(*signs, **bars):
    """Seven bars with a note of their own. Each sign has its bar, from 1; each keyword has values by bar."""
    music = score(" | ".join(f"{name} {name} {name} {name}" for name in KEYS))
    for bar, sign, onset in signs:
        direct(music, bar, sign, onset)
    for name, values in bars.items():
        for bar, value in values.items():
            setattr(music.bars[bar - 1], name, value)
    return music


def forms():
    double = dict.fromkeys((3, 5), "double_barline")
    return {
        "coda": scale((4, Coda(), 0), (5, Words("D.C. al Coda"), 0), (6, Coda(), 0), barline=double),
        "segno": scale((1, Segno(), 3), (4, Words("Fine."), 0), (7, Words("Dal Segno"), 2), barline=double),
        "repeats": scale(barline={2: "repeat_end", 5: "repeat_end"}, repeat_times={2: 3}),
        "pieces": scale(barline={3: "final_barline", 6: "repeat_end"}, movement={4: ""}),
        "endings": scale(
            barline={3: "repeat_end"},
            ending_start={3: (1, 2), 4: (3,)},
            ending_stop={3: EndingStop((1, 2), True), 4: EndingStop((3,), False)},
        ),
    }


def test_markers_are_spelt_out():
    text = musicxml_text(forms()["coda"])
    assert [text.count(own) for own in ("<coda", 'tocoda="coda"', "D.C. al Coda")] == [1, 1, 1]
    assert musicxml_text(forms()["pieces"]).count('direction="forward"') == 1


def test_what_else_the_words_say_is_kept():
    text = musicxml_text(scale((3, Words("Fine"), 3), (7, Words("Menuetto da capo"), 2)))
    assert ">Menuetto<" in text
    assert ">D.C. al Fine<" in text


@pytest.mark.skipif(not shutil.which("musescore3"), reason="needs MuseScore 3")
def test_musescore_plays_each_form_as_notula_does(tmp_path):
    scores = forms()
    for name, music in scores.items():
        music.write(tmp_path / f"{name}.musicxml")
    jobs = [{"in": f"{name}.musicxml", "out": f"{name}.mid"} for name in scores]
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["musescore3", "-j", "jobs.json"], cwd=tmp_path, env=environment, timeout=600, check=True)
    for name, music in scores.items():
        notes = [own.note for own in mido.MidiFile(tmp_path / f"{name}.mid") if own.type == "note_on" and own.velocity]
        assert [list(KEYS.values()).index(key) for key in notes[::4]] == playing_order(music), name
