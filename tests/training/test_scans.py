"""Learning from scans and corrected readings."""

import numpy as np
import pytest
from editing import Editor
from engraved import kern, page
from PIL import Image

from notula.corrections.archive import pack
from notula.corrections.folder import Contents, Folder, PagePlace
from notula.notation.vocabulary import ATTRIBUTES
from notula.reader.recognise.detector import SHIPPED, Detector
from notula.review.tasks import read_sheet
from notula.training.sources import scanned_sheet, scans

# The second bar does not add up.
MUSIC = kern("=1;4c;4e;4g;4e;=2;4d;8f;=3;2e;2g;=4;4f;4a;4g;4d;=5;1c;==")


def labelled(folder):
    (sheet,) = map(scanned_sheet.ScannedSheet.load, folder.glob("*.npz"))
    return sheet


def steps(sheet):
    heads = sheet.of_kind("head")
    return [ATTRIBUTES["step"][label] for label in sheet.labels[heads, 1][np.argsort(sheet.points[heads, 0])]]


@pytest.fixture
def scan(tmp_path):
    Image.fromarray(page(MUSIC)).save(path := tmp_path / "scan.png")
    return path


def test_only_the_bars_that_add_up_teach_anything(scan, tmp_path, monkeypatch):
    assert list(scans.build([scan], tmp_path / "out", SHIPPED, pytest.fail)) == [(1, 1)]
    assert list(scans.build([scan], tmp_path / "out", SHIPPED, pytest.fail)) == []
    sheet = labelled(tmp_path / "out")
    assert steps(sheet) == [-6, -4, -2, -4, -4, -2, -3, -1, -2, -5, -6]
    monkeypatch.setattr(scanned_sheet, "_SCANNED_SHARE", 1)
    batch = next(scanned_sheet.ScanSampler([sheet], None).batches(8, np.random.default_rng(0)))
    heads = batch["groups"] == 0
    x, y = batch["points"][heads].astype(int).T
    assert np.median(batch["image"][batch["owner"][heads], 0, y, x]) > 0.5  # the labels lie on the ink
    assert 0.1 < np.isnan(batch["heat"][:, 0]).mean() < 0.95


def test_a_bar_that_a_person_has_passed_teaches_too(scan, tmp_path):
    folder = Folder(tmp_path / "reading")
    (folder.path / "sources").mkdir(parents=True)
    scan.rename(folder.source(0, "scan.png"))
    folder.save(Contents(names=["scan.png"], sheets=[PagePlace(0, 0, 1)]))
    read_sheet(folder, ["scan.png"], PagePlace(0, 0, 1), pictures=True)
    Editor(folder).in_bar("check", bar=1)
    pack(folder, tmp_path / "checked.notula")
    list(scans.build([tmp_path / "checked.notula"], tmp_path / "out", SHIPPED, pytest.fail))
    assert steps(labelled(tmp_path / "out"))[4:6] == [-5, -3]


def test_the_command_adapts_to_scans_alone(notula_command, scan, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "broken.png").write_text("no picture")
    run = notula_command("train", scan, "broken.png", "-o", "run", "--sheets", 2, "--minutes", 0.01, "--batch", 2)
    assert run.returncode == 0 and "broken.png" in run.stderr, run.stderr
    recipe = Detector(tmp_path / "run/printed.onnx").card["recipe"]
    assert (recipe["scanned_systems"], recipe["rate"]) == (1, 5e-4)
