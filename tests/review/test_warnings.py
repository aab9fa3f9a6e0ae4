"""Warnings in the answers that programs get."""

import io
import json
import random
import time

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from notula.notation.warning import ScoreWarning
from notula.review.app import create_app
from notula.review.guard import Access
from notula.review.library import Library
from notula.review.limits import Limits
from notula.review.page_warnings import warning_headers
from notula.review.workspace import Workspace


def png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


BLANK = png(Image.new("L", (400, 600), 255))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("work"), Limits())


@pytest.fixture(scope="module")
def client(workspace):
    with TestClient(create_app(Library(workspace), Access()), base_url="http://127.0.0.1:8440") as client:
        yield client


@pytest.fixture
def finished(client):
    def wait(path):
        while (progress := client.get(path).json())["state"] == "reading":
            time.sleep(0.05)
        return progress

    return wait


@pytest.fixture(scope="module")
def files(scan):
    whole = scan.read_bytes()
    named = {"tune.png": whole, "白紙.png": BLANK, "cut é.png": whole[: len(whole) // 2], "junk.pdf": b"%PDF-1.4 no"}
    return [("file", upload) for upload in named.items()]


def assert_all_are_named(warnings):
    told = sorted((warning["page"], warning["kind"], warning["message"].partition(": ")[0]) for warning in warnings)
    assert told == [(2, "skipped_page", "白紙.png"), (3, "damaged_page", "cut é.png"), (4, "damaged_page", "junk.pdf")]
    assert "sources" not in str(warnings)


def test_a_reading_names_its_lost_pages_and_has_the_rest(client, files):
    response = client.post("/api/read?format=json", files=files)
    assert response.json()["symbols"]
    assert_all_are_named(response.json()["warnings"])
    assert_all_are_named(json.loads(response.headers["notula-warnings"]))


def test_a_job_and_every_format_of_its_result_have_the_warnings(client, files, finished):
    job = client.post("/api/jobs", files=files).headers["location"]
    assert finished(job)["state"] == "done"
    assert_all_are_named(client.get(job).json()["warnings"])
    for kind in ("musicxml", "mxl", "mid", "mei", "json"):
        headers = client.get(f"{job}/result?format={kind}").headers
        assert headers["notula-warning-count"] == "3"
        assert_all_are_named(json.loads(headers["notula-warnings"]))


def test_pages_without_music_are_named_in_a_reading_that_kept_no_warnings(client, workspace, files, finished):
    name = client.post("/api/scores", files=files[:2]).json()["id"]
    warnings = finished(f"/api/scores/{name}")["warnings"]
    assert [warning["message"] for warning in warnings] == ["白紙.png: no music was found on page 2"]
    pages = workspace.scores / name / "pages"
    graph = {"pages": [[2, "白紙.png", 0, 900, 1200]], "symbols": [], "edges": []}
    seen = {"graph": graph, "systems": [], "tablature_pages": [], "thumbnails": []}
    version_1 = {"format": "notula-page", "version": 1, "sighting": seen, "frame": [1.0, 0.0, 0.0, 0.0], "crops": []}
    (pages / "2.json").write_text(json.dumps(version_1))
    (pages / "2.warnings").unlink()
    assert [score["warnings"] for score in client.get("/api/scores").json() if score["id"] == name] == [warnings]
    assert client.get(f"/api/scores/{name}/download").headers["notula-warning-count"] == "1"


@pytest.mark.parametrize("seed", range(20))
def test_the_header_is_short_plain_ascii_whatever_the_names(seed):
    chance = random.Random(seed)
    letters = chance.sample('a"\\\r\n\0\x7fé白\ud800\U0001d11e', chance.randint(1, 3))
    names = ["".join(chance.choices(letters, k=chance.randint(1, 400))) for _ in range(chance.randint(1, 1000))]
    warnings = [ScoreWarning("skipped_page", f"{name}: no music", page) for page, name in enumerate(names, 1)]
    warnings.append(ScoreWarning("damaged_page", f"{names[0]}: cut short", len(names) + 1))
    headers = warning_headers(warnings)
    text = headers["Notula-Warnings"]
    assert len(text) <= 2500 and text.isascii() and text.isprintable()
    assert json.loads(text)[0]["message"].endswith(": cut short")
    assert headers["Notula-Warning-Count"] == str(len(warnings))


@pytest.mark.parametrize("names", [["Scan.jpg", "Scan 2.jpg", "Scan 3.jpg"], ["X.jpeg", "X (1).jpeg", "X (10).jpeg"]])
def test_files_can_be_put_in_the_order_of_their_names(client, finished, names):
    files = [("file", (name, BLANK + name.encode())) for name in reversed(names)]
    score = client.post("/api/scores?order=name", files=files).json()["id"]
    assert [warning["message"].partition(":")[0] for warning in finished(f"/api/scores/{score}")["warnings"]] == names
