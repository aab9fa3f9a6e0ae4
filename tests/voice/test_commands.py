import csv
import shutil
import typing
from pathlib import Path

import numpy as np
import pytest
import soundfile
from voice.vowels import speaker

from notula.cli.voice import Criterion
from notula.hmm.criteria import CRITERIA
from notula.voice.features import NAMES


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def mixed(tmp_path):
    """A folder in which only one file of three holds a voice."""
    (folder := tmp_path / "new").mkdir()
    soundfile.write(folder / "=hoarse.flac", speaker(True, 99), 25_000)
    soundfile.write(folder / "silent.wav", np.zeros(8000), 8000)
    (folder / "text.wav").write_text("not a sound")
    return folder


def test_features_go_on_after_a_bad_file(notula_command, tmp_path, mixed):
    done = notula_command("voice", "features", "new", "-o", "frames.csv")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "text.wav: damaged" in done.stderr
    table = rows(tmp_path / "frames.csv")
    assert list(table[0]) == ["file", "time", *NAMES] and len(table) == 29 + 49
    assert (table[-1]["energy"], table[-1]["hnr"]) == ("-140.0", "0.0")


def test_a_summary_is_printed_with_names_as_text(notula_command, tmp_path, mixed):
    shutil.copy(mixed / "=hoarse.flac", tmp_path)
    done = notula_command("voice", "features", "=hoarse.flac", "--summary")
    [row] = csv.DictReader(done.stdout.splitlines())
    assert (done.returncode, row["file"], row["seconds"]) == (0, "'=hoarse.flac", "0.6")


def test_train_then_score(notula_command, tmp_path, labels, mixed):
    shutil.copytree(labels.parent, tmp_path / "clinic")
    (tmp_path / "clinic/0.wav").unlink()
    done = notula_command("voice", "train", "clinic/labels.csv", "-o", "model", "--criterion", "MCE")
    assert done.returncode == 1 and "line 2" in done.stderr and "31 recordings of 16 speakers" in done.stderr
    done = notula_command("voice", "score", "model", "new", "missing.wav", "-o", "scores.csv")
    assert done.returncode == 1 and done.stderr.count("\n") == 3
    good, *bad = rows(tmp_path / "scores.csv")
    assert list(good) == ["file", "label", "p_dysphonic", "p_healthy", "reason"] and good["label"] == "dysphonic"
    assert float(good["p_dysphonic"]) + float(good["p_healthy"]) == pytest.approx(1)
    assert [row["reason"][:6] for row in bad] == ["silent", "damage", "no suc"]
    assert not any(row["label"] or row["p_healthy"] for row in bad)


def test_evaluate_writes_a_whole_report(notula_command, tmp_path, labels):
    done = notula_command("voice", "evaluate", labels, "-o", "report.html", "--splits", 2)
    assert (done.returncode, done.stderr) == (0, "") and "Age and sex" in done.stdout
    assert 'The positive class is "dysphonic"' in done.stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("10 states", "MDM against MCE", "Sensitivity", "Learning curves"))
    assert page.count("<img") == 3 and "nan" not in page.split("<img")[0]


def test_no_data_is_overwritten(notula_command, tmp_path, labels, mixed):
    (tmp_path / "old.csv").write_text("old")
    sound = (mixed / "silent.wav").read_bytes()
    assert notula_command("voice", "features", "missing.wav", "-o", "old.csv").returncode == 1
    assert notula_command("voice", "train", labels, "-o", "new/silent.wav").returncode == 2
    assert (tmp_path / "old.csv").read_text() == "old" and (mixed / "silent.wav").read_bytes() == sound


def test_the_command_offers_every_criterion():
    assert typing.get_args(typing.get_args(Criterion.__origin__)[0]) == CRITERIA


def test_no_file_of_a_folder_is_skipped_in_silence(notula_command, tmp_path):
    shutil.copytree(Path(__file__).parent / "phones", tmp_path / "new")
    for name in "dictation.dss", "notes.txt":
        (tmp_path / "new" / name).write_text("something")
    done = notula_command("voice", "features", "new", "--summary", "--pitch-range", 100, 300)
    table = list(csv.DictReader(done.stdout.splitlines()))
    assert len(table) == 6 and {row["pitch_floor_hz"] for row in table} == {"100.0"}
    assert "dictation.dss" in done.stderr and "mute.mp4" in done.stderr and "notes.txt" not in done.stderr


def test_a_stray_label_is_refused_before_training(notula_command, tmp_path, labels):
    shutil.copytree(labels.parent, tmp_path / "clinic")
    table = tmp_path / "clinic/labels.csv"
    table.write_text(table.read_text().replace("healthy,", "healthy.,", 4))
    done = notula_command("voice", "train", table, "-o", "model.json")
    assert done.returncode == 1 and 'line 2: the label "healthy." looks like "healthy"' in done.stderr
