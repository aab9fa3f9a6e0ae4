"""Readings that version 1 saved open whole, with their undo and redo. Only the HTTP interface is used.

All in `v1/reading` was made from `examples/song.pdf` by commit 7a79f77:

    song.notula            a saved reading with every kind of correction, of which the last few are undone
    working-folder.tar.xz  the same in its working folder, less the pictures, which are those in `song.notula`
    steps.tar.xz           N.musicxml is the score with N corrections in force
    steps.json             each step's correction and the SHA-256 of its MusicXML; the bars that were accepted
    song.json.xz           the graph that `notula read` wrote
"""

import hashlib
import json
import lzma
import re
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import httpx
import pytest
from lxml import etree

STORED = Path(__file__).parent / "v1" / "reading"
SONG = Path(__file__).parents[2] / "examples" / "song.pdf"
RECORD = json.loads((STORED / "steps.json").read_bytes())
IN_FORCE, LAST = RECORD["in_force"], len(RECORD["steps"]) - 1
SYSTEMS = 3


def members(name):
    with tarfile.open(STORED / name) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


STEPS = members("steps.tar.xz")


@contextmanager
def serving(folder, *command):
    """Gives a client, and the id of the score that the command opened, if it opened one."""
    options = ["--no-browser", "--port", "0", "--folder", str(folder)]
    process = subprocess.Popen([sys.executable, "-m", "notula", *command, *options], stderr=subprocess.PIPE, text=True)
    try:
        line = process.stderr.readline()
        assert line.startswith("Notula is at"), line
        address, _, score = re.search(r"http\S+", line)[0].partition("#")
        with httpx.Client(base_url=f"{address}api/", timeout=120, trust_env=False) as client:
            yield client, score
    finally:
        process.terminate()
        process.communicate(timeout=30)


def music(musicxml):
    """What each bar holds, without what a later writer may well put otherwise, such as layout and the unit of time."""
    bars = {}
    for part_number, part in enumerate(etree.fromstring(musicxml).iter("part")):
        divisions = 1
        for bar_number, measure in enumerate(part.iter("measure")):
            divisions = int(measure.findtext("attributes/divisions", divisions))
            elements = measure.xpath("note | backup | forward | barline | attributes/*[not(self::divisions)]")
            bars[part_number, bar_number] = [words(element, divisions) for element in elements]
    return bars


def words(element, divisions):
    told = []
    for own in element.iter(etree.Element):
        text = Fraction(int(own.text), divisions) if own.tag == "duration" else (own.text or "").strip()
        meaning = [own.get(name) for name in ("type", "number", "direction", "symbol") if own.get(name)]
        told.append(":".join([own.tag, *meaning, str(text)]))
    return " ".join(told)


def assert_at_step(client, score, step):
    given = client.get(f"{score}/download").raise_for_status().content
    expected = RECORD["steps"][step]
    if hashlib.sha256(given).hexdigest() != expected["sha256"]:
        assert music(given) == music(STEPS[f"{step}.musicxml"]), f"step {step}: {expected['correction']}"


def accepted(client, score):
    views = [client.get(f"{score}/systems/{system}").json() for system in range(SYSTEMS)]
    return [[system, i] for system, view in enumerate(views) for i, bar in enumerate(view["bars"]) if bar["checked"]]


def walk(client, score, way, steps):
    standing = client.get(score).json()
    for step in steps:
        standing = client.post(f"{score}/{way}?revision={standing['revision']}").raise_for_status().json()
        assert_at_step(client, score, step)
    return standing


def assert_whole(client, score):
    layout = client.get(score).raise_for_status().json()
    assert (layout["name"], layout["title"], layout["state"]) == ("song.pdf", "Auld Lang Syne", "done")
    assert (len(layout["systems"]), layout["can_undo"], layout["can_redo"]) == (SYSTEMS, True, True)
    assert all(client.get(f"{score}/systems/{i}/scan").content.startswith(b"\xff\xd8") for i in range(SYSTEMS))
    assert_at_step(client, score, IN_FORCE)
    assert accepted(client, score) == RECORD["accepted"]


def test_the_samples_hold_every_kind_of_correction():
    assert len({step["correction"]["action"] for step in RECORD["steps"][1:]}) == 18
    for number, step in enumerate(RECORD["steps"]):
        assert hashlib.sha256(STEPS[f"{number}.musicxml"]).hexdigest() == step["sha256"]


def test_the_comparison_sees_whatever_a_correction_changed():
    scores = [STEPS[f"{step}.musicxml"] for step in range(LAST + 1)]
    assert len({repr(music(score)) for score in scores}) == len(set(scores))


@pytest.fixture
def working_folder(tmp_path):
    for name, content in members("working-folder.tar.xz").items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (score,) = (tmp_path / "scores").iterdir()
    with zipfile.ZipFile(STORED / "song.notula") as archive:
        archive.extractall(score, [name for name in archive.namelist() if name.endswith(".jpg")])
    return tmp_path


def test_a_working_folder_opens_with_every_step_of_undo_and_redo(working_folder):
    with serving(working_folder, "serve") as (client, _):
        (listed,) = client.get("scores").json()
        score = f"scores/{listed['id']}"
        assert_whole(client, score)
        assert not walk(client, score, "undo", range(IN_FORCE - 1, -1, -1))["can_undo"]
        assert not walk(client, score, "redo", range(1, LAST + 1))["can_redo"]
        assert accepted(client, score) == RECORD["accepted_at_last"]


def test_a_saved_reading_opens_with_its_undo_and_redo_and_can_be_saved_again(tmp_path):
    def bring(client, content):
        answer = client.post("scores", files={"file": ("song.notula", content)}).raise_for_status()
        return f"scores/{answer.json()['id']}"

    with serving(tmp_path, "serve") as (client, _):
        score = bring(client, (STORED / "song.notula").read_bytes())
        assert_whole(client, score)
        saved_again = client.get(f"{score}/download?format=notula").content
        client.delete(score).raise_for_status()
        score = bring(client, saved_again)
        assert_whole(client, score)
        assert not walk(client, score, "redo", range(IN_FORCE + 1, LAST + 1))["can_redo"]
        walk(client, score, "undo", range(LAST - 1, IN_FORCE - 10, -1))


def test_a_graph_leads_to_its_scan_and_so_to_its_corrections(working_folder):
    shutil.copy(SONG, working_folder)
    graph = working_folder / "song.json"
    graph.write_bytes(lzma.decompress((STORED / "song.json.xz").read_bytes()))
    with serving(working_folder, "review", str(graph)) as (client, score):
        while client.get(f"scores/{score}").json()["state"] == "reading":
            time.sleep(0.1)
        assert_whole(client, f"scores/{score}")
