import json
import shutil
from pathlib import Path

import pytest
import soundfile
from lxml import etree
from pictures import letters_in, save
from written import part, score

import notula

SAVED = Path(__file__).parent / "stored/v1/reading/song.notula"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_hymn_gets_a_track_for_each_voice_and_none_is_replaced_unasked(tmp_path, notula_command):
    score(part("E4+G4/2 F4+A4/2|E4+C5/1", "C3+G3/2 F3+C4/2|C3+G3/1")).write(tmp_path / "hymn.pdf")
    command = "read", "hymn.pdf", "--practice", "-o", "tracks", "--tempo", "60"
    run = notula_command(*command)
    expected = ["hymn.Alto.mp3", "hymn.Bass.mp3", "hymn.Soprano.mp3", "hymn.Tenor.mp3", "hymn.mp3"]
    assert run.returncode == 0 and names_in(tmp_path / "tracks") == expected
    assert soundfile.info(tmp_path / "tracks/hymn.Alto.mp3").duration == pytest.approx(9.5, abs=0.2)
    (tmp_path / "tracks/hymn.mp3").unlink()
    again = notula_command(*command)
    assert again.returncode == 1 and "exists already" in again.stderr
    assert names_in(tmp_path / "tracks") == expected[:-1]


def test_a_batch_is_done_again_for_another_key_and_tells_what_could_not_be_kept(tmp_path, notula_command):
    save(tmp_path / "scans/a.png", "c")
    assert notula_command("read", "scans", "-o", "out", "--transpose=-m3", "--part", "1").returncode == 0
    assert letters_in(tmp_path / "out/a.musicxml") == "a"
    assert "1 done before" in notula_command("read", "scans", "-o", "out", "--transpose", "-m3", "--part", "1").stderr
    run = notula_command("read", "scans", "-o", "out", "--to-instrument", "piccolo")
    entry = json.loads((tmp_path / "out/notula-manifest.jsonl").read_text())
    assert "too low" in run.stderr and entry["warnings"][0]["kind"] == "arranging"


def test_a_saved_reading_is_printed_with_its_corrections(tmp_path, notula_command):
    shutil.copy(SAVED, tmp_path)
    assert notula_command("read", "song.notula", "--part", "1", "--to-key", "G").returncode == 0
    notula.read(SAVED).write(tmp_path / "expected.musicxml", parts=1, to_key="G")
    assert (tmp_path / "song.musicxml").read_bytes() == (tmp_path / "expected.musicxml").read_bytes()
    assert len(etree.parse(tmp_path / "song.musicxml").findall("part")) == 1
    run = notula_command("read", "song.notula", "--part", "oboe", "-o", "oboe.pdf")
    assert run.returncode == 1 and "the parts are 1 " in run.stderr and not (tmp_path / "oboe.pdf").exists()


def test_only_a_pdf_that_notula_printed_is_replaced_without_force(tmp_path, notula_command):
    scan = save(tmp_path / "a.pdf", "c").read_bytes()
    score("C4/1").write(tmp_path / "printed.pdf")
    before = (tmp_path / "printed.pdf").read_bytes()
    assert notula_command("read", SAVED, "-o", "a.pdf").returncode == 1
    assert notula_command("read", SAVED, "-o", "printed.pdf").returncode == 0
    assert (tmp_path / "a.pdf").read_bytes() == scan and (tmp_path / "printed.pdf").read_bytes() != before


@pytest.mark.parametrize(
    "options",
    [("--transpose", "M5"), ("--tempo", "80"), ("--practice", "--format", "mei"), ("--format", "pdf")],
    ids=" ".join,
)
def test_senseless_options_get_one_line(tmp_path, notula_command, options):
    run = notula_command("read", "a.png", *options)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1) and not names_in(tmp_path)
