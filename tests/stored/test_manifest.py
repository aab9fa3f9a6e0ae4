"""The result folder that the first release made of `scans/`, which held the example and an empty file."""

import json
import shutil
from pathlib import Path

import pytest

from notula.batch.jobs import Job
from notula.batch.manifest import Manifest, facts_of
from notula.batch.results import Options
from notula.errors import InputError

STORED = Path(__file__).parent / "v1" / "batch"
LINES = [json.loads(line) for line in (STORED / "notula-manifest.jsonl").read_text().splitlines()]


@pytest.fixture
def results(tmp_path):
    (tmp_path / "scans").mkdir()
    shutil.copy(Path(__file__).parents[2] / "examples/song.pdf", tmp_path / "scans")
    return shutil.copytree(STORED, tmp_path / "results")


def test_the_manifest_opens_whole(results):
    manifest = Manifest(results, Options())
    assert list(manifest.entries.values()) == LINES
    facts = facts_of(manifest.entries["song.musicxml"])
    assert (facts.pages, facts.bars, facts.warnings) == (1, 17, [])
    assert manifest.entries["empty.musicxml"]["cause"] == "scans/empty.pdf: the file is empty"


def test_with_the_same_settings_its_input_is_finished(results):
    manifest = Manifest(results, Options())
    manifest.settings = LINES[1]["settings"]
    job = Job([results.parent / "scans/song.pdf"], results / "song.musicxml")
    assert manifest.finished(job, manifest.stamp(job)).bars == 17


def test_its_own_result_is_renewed_and_its_other_lines_are_kept(notula_command, results):
    assert notula_command("read", "scans", "-o", "results", "--pages", "1").returncode == 0
    assert [path.name for path in results.glob("*.musicxml")] == ["song.musicxml"]
    assert Manifest(results, Options()).entries["empty.musicxml"] == LINES[0]


def test_an_edited_result_is_still_protected(notula_command, results):
    (results / "song.musicxml").write_text("corrected")
    run = notula_command("read", "scans", "-o", "results", "--pages", "1")
    assert (run.returncode, (results / "song.musicxml").read_text()) == (1, "corrected")
    assert "exists already" in run.stderr


@pytest.mark.parametrize(("line", "cause"), [('{"format": 2}', "newer Notula"), ('{"format": 1}', "damaged")])
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, line, cause):
    (tmp_path / "notula-manifest.jsonl").write_text(line)
    with pytest.raises(InputError, match=cause):
        Manifest(tmp_path, Options())
