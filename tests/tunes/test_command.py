"""`notula tunes`, from pictures to a table."""

import csv
import io
import shutil

import pytest
from engraved import TUNE, from_symbols, kern, page
from PIL import Image
from saved_readings import save_reading

from notula.corrections.archive import pack
from notula.tunes import index as indexing
from notula.tunes.search import TuneIndex

OTHER = kern("=1;4g;4g;4dd;4dd;=2;4ee;4ee;2dd;=3;4cc;4cc;4b;4b;=4;4a;4a;2g;==")
IN_TUNE, IN_OTHER = "E4 F#4 G#4 A4 B4 C5 B4 A4 G4", "C C G G A A G F F E"  # the first starts in bar 2


def hits(run):
    assert run.returncode == 0, run.stderr
    return list(csv.DictReader(io.StringIO(run.stdout)))


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    for name, music in {"tune": TUNE, "other": OTHER}.items():
        Image.fromarray(page(music)).save(tmp_path / f"scans/{name}.png")
    return tmp_path / "scans"


def test_scans_are_indexed_searched_and_kept_up_to_date(notula_command, scans, tmp_path):
    Image.new("L", (900, 900), 255).save(scans / "blank.png")
    assert "3 files read, 1 without music; 2 pages in all" in notula_command("tunes", "index", "i", "scans").stderr
    (hit,) = hits(notula_command("tunes", "search", "i", IN_TUNE))
    assert (hit["file"], hit["page"], hit["bar"], hit["part"]) == (str(scans / "tune.png"), "1", "2", "1")
    assert 0 < int(hit["left"]) < int(hit["right"]) < Image.open(scans / "tune.png").width
    assert hits(notula_command("tunes", "search", "i", "scans/other.png"))[0]["title"] == "other"

    (scans / "tune.png").unlink()
    assert "0 files read, 2 unchanged, 1 removed; 1 page" in notula_command("tunes", "index", "i", "scans").stderr
    assert notula_command("tunes", "search", "i", IN_TUNE, "-o", "hits.tsv").stderr == "0 pages\n"
    assert (tmp_path / "hits.tsv").read_text().split()[:5] == ["file", "page", "bar", "part", "probability"]


@pytest.mark.parametrize("kind", ["musicxml", "json"])
def test_a_batchs_results_are_indexed_without_their_scans(notula_command, scans, tmp_path, kind):
    assert notula_command("read", "scans", "-o", "results", "--format", kind).returncode == 0
    shutil.rmtree(scans)
    assert indexing.update_index(tmp_path / "i", [tmp_path / "results"]).read == 2
    (hit,) = TuneIndex(tmp_path / "i").search(IN_TUNE).hits
    assert (hit.file, hit.page, hit.bar, bool(hit.box)) == (str(scans / "tune.png"), 1, 2, kind == "json")


def test_readings_are_indexed_and_scores_are_queries(tmp_path):
    pack(save_reading(tmp_path, TUNE), tmp_path / "tune.notula")
    other = save_reading(tmp_path / "work", OTHER)
    assert indexing.update_index(tmp_path / "i", [tmp_path / "tune.notula", tmp_path / "work"], jobs=1).pages == 2
    for suffix in ("mid", "mxl"):
        from_symbols(OTHER).write(query := tmp_path / f"query.{suffix}")
        assert [hit[::4] for hit in TuneIndex(tmp_path / "i").search(query).hits] == [(str(other.path), 1)]


def test_an_interrupted_update_keeps_what_it_had_done(tmp_path):
    for name, music in {"a": TUNE, "b": OTHER, "c": OTHER}.items():
        from_symbols(music).write(tmp_path / f"{name}.musicxml")

    def interrupt(done, total):
        raise KeyboardInterrupt

    files = sorted(tmp_path.glob("*.musicxml"))
    with pytest.raises(KeyboardInterrupt):
        indexing.update_index(tmp_path / "i", files, jobs=1, progress=interrupt)
    assert indexing.update_index(tmp_path / "i", files, jobs=1)[:2] == (2, 1)
    from_symbols(OTHER).write(files[0])
    assert indexing.update_index(tmp_path / "i", files, jobs=1)[:2] == (1, 2)
    assert [len(TuneIndex(tmp_path / "i").search(query).hits) for query in (IN_TUNE, IN_OTHER)] == [0, 3]


def test_bad_input_gets_one_line_and_costs_nothing_else(notula_command, tmp_path):
    from_symbols(OTHER).write(tmp_path / "good.musicxml")
    (tmp_path / "bad.mid").write_text("MThd")
    run = notula_command("tunes", "index", "i", "bad.mid", "good.musicxml")
    assert (run.returncode, run.stderr.count("notula: ")) == (1, 1) and "1 file read" in run.stderr
    for arguments, status in (("i", "G A B"), 2), (("i", "G A B X"), 2), (("none", IN_OTHER), 1), (("i", "no.mid"), 1):
        run = notula_command("tunes", "search", *arguments)
        assert (run.returncode, run.stdout, run.stderr.count("\n")) == (status, "", 1)
    assert "not an index" in notula_command("tunes", "index", ".", "good.musicxml").stderr


def test_a_cluster_reads_the_scans(scans, tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings, local_directory=str(tmp_path / "dask")) as cluster:
        assert indexing.update_index(tmp_path / "i", [scans], cluster=cluster.scheduler_address).pages == 2
    assert [hit.file for hit in TuneIndex(tmp_path / "i").search(IN_TUNE).hits] == [str(scans / "tune.png")]
