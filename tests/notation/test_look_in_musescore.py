"""MuseScore must show what the page shows."""

import os
import shutil
import subprocess

import pytest
from lxml import etree
from written import chords_of, part, score

from notula.notation.credits import Credit
from notula.notation.heads import Drum, Slash
from notula.notation.marks import Technique

pytestmark = pytest.mark.skipif(not shutil.which("musescore3"), reason="needs MuseScore 3")


def opened(music, folder):
    """In MuseScore's own format."""
    music.write(folder / "score.musicxml")
    command = ["musescore3", "-o", "score.mscx", "score.musicxml"]
    subprocess.run(command, cwd=folder, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, timeout=300, check=True)
    return etree.parse(folder / "score.mscx")


def texts(found, path):
    return [" ".join("".join(own.itertext()).split()) for own in found.xpath(path)]


def test_a_subtitle_does_not_replace_the_title_and_later_pieces_keep_theirs(tmp_path):
    music = score("C4/1 | D4/1", title="Morning Song")
    music.composer, music.credits = "Tom Berg", [Credit("subtitle", "for two voices")]
    music.bars[1].movement = "Evening Song"
    found = opened(music, tmp_path)
    assert texts(found, "//Text[style='Title']/text") == ["Morning Song for two voices"]
    assert texts(found, "//Text[style='Composer']/text") == ["Tom Berg"]
    assert texts(found, "//StaffText/text") == ["Evening Song"]


def test_slashes_get_no_stem_and_no_natural(tmp_path):
    music = score(part("B4 B4 B4 B4", key=-3))
    for chord in chords_of(music.parts[0]):
        chord.heads[0].sound = Slash()
    found = opened(music, tmp_path)
    assert (len(found.xpath("//Chord/noStem")), found.xpath("//Accidental")) == (4, [])


def test_an_open_hi_hat_has_its_circle(tmp_path):
    music = score(part("G5/1", program=0))
    (chord,) = chords_of(music.parts[0])
    chord.heads[0].sound, chord.marks = Drum(46, "Open hi-hat"), (Technique("harmonic"),)
    assert texts(opened(music, tmp_path), "//Articulation/subtype") == ["brassMuteOpen"]
