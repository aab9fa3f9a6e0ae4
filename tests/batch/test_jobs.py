import os
import random
from pathlib import Path

import pytest

from notula.batch.jobs import make_plan


def targets(inputs, **options):
    plan = make_plan([Path(name) for name in inputs], Path("out"), merge=False, suffix=".xml", **options)
    return [job.target.as_posix() for job in plan.jobs]


def test_clashing_stems_are_told_apart_by_type_or_folder():
    assert targets(["a.png", "a.pdf", "b.png"]) == ["out/a-png.xml", "out/a-pdf.xml", "out/b.xml"]
    assert targets(["x/p.png", "y/P.png"]) == ["out/p-x.xml", "out/P-y.xml"]


@pytest.mark.parametrize("seed", range(20))
def test_no_two_inputs_share_a_result(seed):
    rng = random.Random(seed)
    parts = ("", "x/", "y/", "y/x/"), ("a", "A", "a-x", "a-png", "a-x-2", "é", "e\u0301"), (".png", ".PNG", ".pdf")
    inputs = list({"".join(map(rng.choice, parts)) for _ in range(30)})
    assert len({name.casefold().replace("e\u0301", "é") for name in targets(inputs)}) == len(inputs)


def test_a_name_leaves_room_for_its_pieces_and_pages():
    names = ["op.pdf", "op.1.pdf", "b.pdf", "b.p2.png"]
    assert targets(names) == ["out/op.xml", "out/op.1.xml", "out/b.xml", "out/b.p2.xml"]
    assert targets(names, numbered=True) == ["out/op-pdf.xml", "out/op.1.xml", "out/b-pdf.xml", "out/b.p2.xml"]


@pytest.mark.parametrize(
    ("given", "merged"),
    [
        (["b.png", "a.png", "b.png"], ["b.png", "a.png", "b.png"]),
        (["Scan 2.jpg", "Scan 10.jpg", "Scan.jpg"], ["Scan.jpg", "Scan 2.jpg", "Scan 10.jpg"]),
    ],
)
def test_the_order_of_merged_files(given, merged):
    (job,) = make_plan([Path(name) for name in given], None, merge=True, suffix=".xml").jobs
    assert [source.name for source in job.sources] == merged


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def accounted_for(folder):
    plan = make_plan([folder], None, merge=False, suffix=".musicxml")
    lists = (
        [job.sources[0] for job in plan.jobs],
        [own.path for own in plan.left_out],
        [f.source for f in plan.failures],
    )
    return [[path.relative_to(folder).as_posix() for path in paths] for paths in lists]


def test_all_in_a_folder_is_read_or_named_but_litter_and_its_own_results(tmp_path):
    touch(tmp_path, "p1.png", "p2.JFIF", "p3", "notes.txt", ".old/p0.png", "x.overlay.png", "other.musicxml")
    touch(tmp_path, ".DS_Store", "._p1.png", "notula-summary.html", "p1.musicxml", "p1.p2.overlay.png")
    left_out = [".old", "notes.txt", "other.musicxml", "p3", "x.overlay.png"]
    assert accounted_for(tmp_path) == [["p1.png", "p2.JFIF"], left_out, []]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_linked_folders_are_read_once(tmp_path):
    touch(tmp_path, "in/real/a.png", "elsewhere/b.png")
    links = {"again": "real", "far": "../elsewhere", "gone": "nothing", "loop": "loop", "up": ".."}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert accounted_for(tmp_path / "in") == [["far/b.png", "real/a.png"], ["again", "gone", "loop", "up"], []]


def test_a_folder_that_cannot_be_opened_is_a_failure(tmp_path, monkeypatch):
    touch(tmp_path, "a.png", "closed/b.png")
    scandir = os.scandir

    def refuse(path):  # permissions would not keep root out
        if path.name == "closed":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert accounted_for(tmp_path) == [["a.png"], [], ["closed"]]
