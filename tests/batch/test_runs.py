"""Batches that are interrupted, repeated, or meet a file that fights back."""

import errno
import html
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from pictures import letters_in, save

from notula.batch import runner
from notula.batch.jobs import make_plan
from notula.batch.manifest import Manifest, sole_use
from notula.batch.pool import WorkerPool
from notula.batch.reading import InputReader
from notula.batch.results import Options

COLLECTION = {"a.png": "c", "box 1/b.png": "d", "box 1/deep/c.pdf": "efgab", "<i>é.png": "a"}


@pytest.fixture
def collection(tmp_path):
    for name, letters in COLLECTION.items():
        save(tmp_path / "in" / name, letters)
    return tmp_path / "in"


def results(folder):
    return {
        path.relative_to(folder).with_suffix("").as_posix(): letters_in(path) for path in folder.rglob("*.musicxml")
    }


EXPECTED = {name.rsplit(".", 1)[0]: letters for name, letters in COLLECTION.items()}


def manifest(folder):
    return {row["result"]: row for row in map(json.loads, (folder / "notula-manifest.jsonl").read_text().splitlines())}


def test_a_second_run_does_only_what_is_missing_or_changed(notula_command, collection, tmp_path):
    out = tmp_path / "out"
    (collection / "bad.png").write_bytes(b"junk")
    assert notula_command("read", "in", "-o", "out").returncode == 1
    assert results(out) == EXPECTED
    rows = manifest(out)
    assert (rows["bad.musicxml"]["status"], rows["box 1/deep/c.musicxml"]["pages"]) == ("failed", 5)
    summary = (out / "notula-summary.html").read_text(encoding="utf-8")
    assert summary.index("bad.png") < summary.index("&lt;i&gt;é.png")
    assert summary.count("data:image/jpeg") == 4

    save(collection / "bad.png", "b")
    save(collection / "a.png", "g")
    (collection / "<i>é.png").touch()
    (out / "box 1/b.musicxml").unlink()
    run = notula_command("read", "in", "-o", "out")
    assert (run.returncode, results(out)) == (0, EXPECTED | {"a": "g", "bad": "b"})
    assert "Read 3 files" in run.stderr and "2 done before" in run.stderr


def test_a_result_that_someone_edited_is_never_replaced(notula_command, tmp_path):
    source, result = save(tmp_path / "in/a.png", "c"), tmp_path / "out/a.musicxml"
    notula_command("read", "in", "-o", "out")
    result.write_text("corrected")
    assert notula_command("read", "in", "-o", "out").returncode == 0
    save(source, "d")
    for _ in range(2):
        assert (notula_command("read", "in", "-o", "out").returncode, result.read_text()) == (1, "corrected")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_killed_run_is_finished_by_the_next(notula_command, collection, tmp_path):
    out = tmp_path / "out"
    command = [sys.executable, "-m", "notula", "read", collection, "-o", out, "-j", "1"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: any(out.rglob("*.musicxml")))
        os.killpg(process.pid, signal.SIGKILL)
    assert results(out).items() < EXPECTED.items()
    with (out / "notula-manifest.jsonl").open("a") as file:
        file.write('\n{"format": 1, "inp')
    run = notula_command("read", collection, "-o", out)
    assert (run.returncode, results(out), len(manifest(out))) == (0, EXPECTED, 4)
    assert "done before" in run.stderr


def test_a_full_disk_loses_nothing(notula_command, tmp_path, monkeypatch):
    source, out = save(tmp_path / "in/a.png", "c"), tmp_path / "out"
    notula_command("read", source.parent, "-o", out)
    save(source, "d")

    def full(path):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    monkeypatch.setattr(runner, "replacing", full)
    jobs = make_plan([source.parent], out, merge=False, suffix=".musicxml").jobs
    with WorkerPool(1) as pool:
        reader = InputReader(pool, Options(), 60, lambda *_: None, len(jobs))
        (outcome,) = runner.Runner(jobs, reader, Manifest(out, Options()), force=False).run()
    assert "no space left" in outcome.message
    assert results(out) == {"a": "c"}
    assert (notula_command("read", source.parent, "-o", out).returncode, results(out)) == (0, {"a": "d"})


def test_another_inputs_result_is_never_replaced(notula_command, tmp_path):
    save(tmp_path / "a/page.png", "c")
    save(tmp_path / "b/page.png", "d")
    for folder in "ab":
        assert notula_command("read", folder, "-o", "out").returncode == 0
    assert results(tmp_path / "out") == {"page": "c", "page-b": "d"}
    assert "2 done before" in notula_command("read", "a", "b", "-o", "out").stderr
    (tmp_path / "a").rename(tmp_path / "moved")
    assert "1 done before" in notula_command("read", "moved", "-o", "out").stderr
    save(tmp_path / "b/page.png", "e")
    assert notula_command("read", "b", "-o", "out").returncode == 0
    assert results(tmp_path / "out") == {"page": "c", "page-b": "e"}


def test_a_second_batch_waits_for_the_first(tmp_path):
    source, out = save(tmp_path / "in/a.png", "c"), tmp_path / "out"
    with sole_use(out, on_waiting=pytest.fail):
        command = [sys.executable, "-m", "notula", "read", source.parent, "-o", out]
        second = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "waiting for another batch" in second.stderr.readline()
        assert results(out) == {}
    second.communicate()
    assert (second.returncode, results(out)) == (0, {"a": "c"})


def test_an_overlay_is_replaced_only_while_it_is_unedited(notula_command, tmp_path):
    source, overlay = save(tmp_path / "in/a.png", "c"), tmp_path / "out/a.overlay.png"
    notula_command("read", "in", "-o", "out", "--overlay")
    first = overlay.read_bytes()
    save(source, "d")
    assert notula_command("read", "in", "-o", "out", "--overlay").returncode == 0
    assert overlay.read_bytes() != first
    overlay.write_bytes(b"my marks")
    run = notula_command("read", "in", "-o", "out", "--overlay", "--pages", "1")
    assert (run.returncode, overlay.read_bytes()) == (1, b"my marks")
    assert not list(overlay.parent.glob("*.part"))


def test_damage_is_an_error_in_every_run_and_is_told_everywhere(notula_command, tmp_path):
    out = tmp_path / "out"
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.txt").touch()
    with zipfile.ZipFile(tmp_path / "in/book.zip", "w") as book:
        book.write(save(tmp_path / "1.png", "c"), "1.png")
        book.writestr("2<b>.png", b"junk")
        book.write(save(tmp_path / "3.png", "e"), "3.png")
    message = f"{Path('in/book.zip')}: page 2, 2<b>.png: the file is truncated or damaged"
    for edited in False, False, True:
        if edited:
            (out / "book.musicxml").write_bytes((out / "book.musicxml").read_bytes() + b"\n")
        run = notula_command("read", "in", "-o", "out")
        assert (run.returncode, results(out)) == (1, {"book": "ce"})
        assert all(words in run.stderr for words in (message, "1 with damaged pages", "notes.txt"))
        assert ("done before" in run.stderr) == edited
        warning = {"kind": "damaged_page", "message": message, "page": 2, "bar": None}
        assert manifest(out)["book.musicxml"]["warnings"] == [warning]
        summary = (out / "notula-summary.html").read_text(encoding="utf-8")
        assert html.escape(message) in summary and "notes.txt" in summary


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_file_that_hangs_is_named_and_the_rest_are_read(notula_command, tmp_path):
    save(tmp_path / "in/b.png", "d")
    os.mkfifo(tmp_path / "in/a.png")
    run = notula_command("read", "in", "-o", "out", "--timeout", "4")
    assert (run.returncode, results(tmp_path / "out")) == (1, {"b": "d"})
    assert "a.png: given up" in run.stderr


def test_a_cluster_that_loses_a_worker_gives_the_local_results(notula_command, collection, tmp_path):
    distributed = pytest.importorskip("distributed")
    save(collection / "long.pdf", "cdefgabcdefg")
    assert notula_command("read", collection, "-o", "local").returncode == 0
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings, local_directory=str(tmp_path / "dask")) as cluster:
        out = tmp_path / "remote"
        command = [
            sys.executable,
            "-m",
            "notula",
            "read",
            collection,
            "-o",
            out,
            "--cluster",
            cluster.scheduler_address,
        ]
        with subprocess.Popen(command) as process:
            wait_for(lambda: any(out.rglob("*.musicxml")))
            assert process.poll() is None
            os.kill(cluster.workers[0].pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert process.returncode == 0
    local, remote = (
        {p.relative_to(f): p.read_bytes() for p in f.rglob("*.musicxml")} for f in (tmp_path / "local", out)
    )
    assert len(local) == 5 and local == remote


def test_options_of_handwriting_are_in_the_manifest_only_where_used(tmp_path):
    assert set(Manifest(tmp_path, Options()).settings) == {"notula", "pages", "model", "split", "overlay"}
    assert Manifest(tmp_path, Options(handwritten=True)).settings["handwritten"]
