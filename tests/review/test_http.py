import io
import json
import os
import threading
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from engraved import TUNE
from fastapi.testclient import TestClient
from lxml import etree
from PIL import Image
from saved_readings import save_reading

import notula
from notula.review.app import create_app
from notula.review.guard import Access
from notula.review.library import Library
from notula.review.limits import Limits, Refusal
from notula.review.workspace import Workspace

LIMITS = Limits(upload_bytes=3_000_000, pages=12, queue=2)
UP = {"action": "pitch", "system": 0, "bar": 0, "event": 0, "steps": 1}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("work"), LIMITS)


@pytest.fixture
def score(workspace):
    return f"/api/scores/{save_reading(workspace.scores, TUNE).path.name}"


def eventually(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    pytest.fail("it never happened")


def finished(client, path):
    return eventually(lambda: (job := client.get(path).json())["state"] != "reading" and job)


def first_step(response):
    return etree.fromstring(response.content).findtext(".//pitch/step")


def test_read_answers_as_the_library_does(client, scan, tmp_path):
    notula.read(scan).write(tmp_path / "tune.musicxml")
    response = client.post("/api/read", files={"file": (scan.name, scan.read_bytes())})
    assert response.content == (tmp_path / "tune.musicxml").read_bytes()
    assert response.headers["content-type"] == "application/vnd.recordare.musicxml+xml"


def test_a_file_name_stays_text_and_reaches_no_file(client, scan, workspace):
    name = "../../<b>é;x.png"
    response = client.post("/api/read?format=json", files={"file": (name, scan.read_bytes())})
    assert response.json()["pages"][0]["source"] == "<b>é;x.png"
    assert response.headers["content-disposition"] == "attachment; filename*=utf-8''%3Cb%3E%C3%A9%3Bx.json"
    assert not list(workspace.scores.parent.parent.rglob("*;x*"))


def test_a_job_gives_progress_and_every_format(client, pdf):
    response = client.post("/api/jobs?pages=2-3", files={"file": ("three.pdf", pdf(3))})
    assert (response.status_code, response.json()["pages"]) == (202, 2)
    job = response.headers["location"]
    assert finished(client, job)["pages_read"] == 2
    assert [page["number"] for page in client.get(f"{job}/result?format=json").json()["pages"]] == [2, 3]
    for kind, sign in {"musicxml": b"<score-partwise", "mxl": b"PK", "mid": b"MThd", "mei": b"<mei"}.items():
        assert sign in client.get(f"{job}/result?format={kind}").content[:1000]
    assert client.delete(job).status_code == 204
    assert client.get(job).status_code == 404


def test_a_full_queue_refuses_and_cancelling_makes_room(client, pdf, workspace, monkeypatch, score):
    release = threading.Event()
    read_pages = workspace.readings._read_pages
    monkeypatch.setattr(workspace.readings, "_read_pages", lambda *job: (release.wait(60), read_pages(*job)))
    files = {"file": ("long.pdf", pdf(12))}
    jobs = [client.post("/api/jobs", files=files).headers["location"] for _ in range(LIMITS.queue)]
    refused = client.post("/api/read", files=files)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "10")
    assert client.get(f"{jobs[0]}/result").status_code == 409
    assert client.post(f"{score}/corrections?revision=0", json=UP).status_code == 200
    for job in jobs:
        client.delete(job)
    release.set()
    assert eventually(lambda: not list(workspace.temporary().parent.iterdir()))
    workspace.readings.check_room()


def blank():
    Image.fromarray(np.full((600, 400), 255, np.uint8)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.pdf", b"", "the file is empty"),
        ("words.txt", b"hello", "not a PDF or an image"),
        ("cut.pdf", b"%PDF-1.4 and no more", "the PDF is truncated"),
        ("blank.png", blank(), "no music found"),
        ("old.notula", b"PK junk", "the saved reading is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_junk_is_refused_by_name_and_cause(client, name, content, cause):
    response = client.post("/api/read", files={"file": (name, content)})
    assert (response.status_code, response.json()["detail"]) == (422, f"{name}: {cause}")


def test_limits_on_pages_and_bytes(client, pdf, score):
    response = client.post("/api/read", files={"file": ("long.pdf", pdf(13))})
    assert (response.status_code, response.json()["detail"]) == (413, "long.pdf: 13 pages, and the limit is 12")
    assert client.post("/api/read", files={"file": ("a.pdf", bytes(LIMITS.upload_bytes))}).status_code == 413
    unannounced = iter([b" " * LIMITS.other_bytes, b"{}"])
    assert client.post(f"{score}/corrections?revision=0", content=unannounced).status_code == 413


def test_bad_requests_name_what_is_wrong(client, score):
    assert client.post("/api/read").json()["detail"] == "file: Field required"
    assert "format" in client.post("/api/read?format=doc", files={"file": ("a.pdf", b"x")}).json()["detail"]
    assert "list of pages" in client.post("/api/read?pages=x", files={"file": ("a.pdf", b"x")}).json()["detail"]
    syllable = {"action": "syllable", "system": 0, "bar": 0, "event": 0}
    wrong = [UP | {"event": 99}, UP | {"bar": -1}, UP | {"system": 9}, UP | {"action": "x"}, []]
    for body in [*map(json.dumps, [*wrong, syllable | {"text": "\0"}, syllable | {"text": "\ud800"}]), "[" * 30000]:
        response = client.post(
            f"{score}/corrections?revision=0", content=body, headers={"content-type": "application/json"}
        )
        assert response.status_code in (400, 422), body
    assert client.get(score).json()["revision"] == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.org"},
        {"host": "127.0.0.1.example.org"},
        {"host": "["},
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:9"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/api/scores", headers=headers).status_code == 403


def test_any_other_address_needs_the_token(workspace):
    with pytest.raises(ValueError, match="needs a token"):
        Access("0.0.0.0")
    client = TestClient(create_app(Library(workspace), Access("0.0.0.0", "sesame")), base_url="http://localhost")
    assert {client.get(path).status_code for path in ("/", "/?token=x", "/api/scores", "/openapi.json")} == {401}
    right = {"authorization": "Bearer sesame"}
    assert client.get("/api/scores", headers=right).status_code == 200
    assert client.get("/api/scores", headers=right | {"host": "example.org"}).status_code == 403
    assert client.get("/?token=sesame").url.query == b""
    assert client.get("/api/scores").status_code == 200


@pytest.mark.parametrize("path", ["/static/%2e%2e/app.py", "/api/scores/%2e%2e", "/api/jobs/%2e%2e/result"])
def test_no_path_leads_out(client, path):
    assert client.get(path).status_code == 404


def test_openapi_describes_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/read", "/api/jobs/{job}", "/api/scores/{score}/corrections"} <= set(paths)
    assert all(
        route["description"] and "4XX" in route["responses"] for path in paths.values() for route in path.values()
    )


def test_a_stale_window_cannot_correct(client, score):
    change = client.post(f"{score}/corrections?revision=0", json=UP).json()
    note = change["view"]["bars"][0]["notes"][0]
    assert note["pitch"] == "D4"
    assert f'id="{note["id"]}"' in change["view"]["svg"]
    assert client.post(f"{score}/corrections?revision=0", json=UP).status_code == 409
    assert first_step(client.get(f"{score}/download")) == "D"
    assert client.post(f"{score}/undo?revision=1").json()["can_redo"]
    assert client.post(f"{score}/undo?revision=2").status_code == 409


def test_a_list_of_corrections_is_made_whole_or_not_at_all(client, score):
    assert client.post(f"{score}/corrections?revision=0", json=[UP, UP | {"event": 99}]).status_code == 422
    assert client.get(f"{score}/standing").json()["revision"] == 0
    change = client.post(f"{score}/corrections?revision=0", json=[UP, UP]).json()
    assert change["view"]["bars"][0]["notes"][0]["pitch"] == "E4"
    assert first_step(client.get(f"{score}/download")) == "E"


def test_a_tagged_request_that_comes_twice_is_met_once(client, score):
    for _ in range(2):
        change = client.post(f"{score}/corrections?revision=0&tag=a", json=UP).json()
        assert (change["revision"], change["undo_tag"]) == (1, "a")
    client.post(f"{score}/undo?revision=1")
    assert client.post(f"{score}/corrections?revision=2", json=UP).json()["undo_tag"] == ""


def test_a_saved_reading_opens_with_its_corrections_and_writes_nowhere_else(client, score, workspace):
    client.post(f"{score}/corrections?revision=0", json=UP)
    saved = io.BytesIO(client.get(f"{score}/download?format=notula").content)
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("../../escaped.json", "{}")
    copy = f"/api/scores/{client.post('/api/scores', files={'file': ('a.notula', saved.getvalue())}).json()['id']}"
    assert copy != score
    assert first_step(client.get(f"{copy}/download")) == "D"
    client.post(f"{copy}/undo?revision=1")
    assert first_step(client.get(f"{copy}/download")) == "C"
    assert not list(workspace.scores.parent.rglob("escaped*"))
    assert client.delete(copy).status_code == 204
    assert client.get(copy).status_code == 404


def test_a_stopped_reading_keeps_its_pages_and_goes_on(client, pdf, workspace, monkeypatch):
    read_pages = workspace.readings._read_pages

    def one_page(folder, contents, pictures, stop):
        read_pages(folder, contents.model_copy(update={"sheets": contents.sheets[:1]}), pictures, stop)
        stop.wait(60)
        read_pages(folder, contents, pictures, stop)

    with monkeypatch.context() as patch:
        patch.setattr(workspace.readings, "_read_pages", one_page)
        score = f"/api/scores/{client.post('/api/scores', files={'file': ('two.pdf', pdf(2))}).json()['id']}"
        eventually(lambda: client.get(score).json()["systems"])
        assert client.post(f"{score}/corrections?revision=0", json=UP).status_code == 200
        client.post(f"{score}/stop")
        assert finished(client, score)["state"] == "cancelled"
    client.post(f"{score}/resume")
    layout = finished(client, score)
    assert (layout["state"], layout["pages_read"], layout["can_undo"]) == ("done", 2, True)

    # As a killed server would leave it.
    (workspace.scores / layout["id"] / "pages" / "2.json").unlink()
    assert finished(client, score)["pages_read"] == 2


@pytest.mark.parametrize("degrees", [90, 187])
def test_a_turned_scan_is_shown_upright_with_its_notes_in_place(client, scan, degrees):
    Image.open(scan).rotate(degrees, Image.BICUBIC, True, fillcolor=255).save(buffer := io.BytesIO(), "PNG")
    score = f"/api/scores/{client.post('/api/scores', files={'file': ('a.png', buffer.getvalue())}).json()['id']}"
    left, top, right, _ = finished(client, score)["systems"][0]["crop"]
    image = Image.open(io.BytesIO(client.get(f"{score}/systems/0/scan").content))
    notes = [note for bar in client.get(f"{score}/systems/0").json()["bars"][:2] for note in bar["notes"]]
    zoom = image.width / (right - left)
    assert len(notes) > 4
    assert max(image.getpixel((zoom * (note["x"] - left), zoom * (note["y"] - top))) for note in notes) < 100
    assert np.ptp([note["y"] + note["step"] / 2 for note in notes]) < 0.6


def test_a_crashed_worker_costs_one_request(client, workspace, score):
    with pytest.raises(Refusal, match="crashed"):
        workspace.clerk.submit(os._exit, 1).result()
    assert client.get(f"{score}/systems/0").json()["svg"].startswith("<svg")


def test_finished_jobs_expire(client, workspace, scan, monkeypatch):
    job = client.post("/api/jobs", files={"file": (scan.name, scan.read_bytes())}).headers["location"]
    finished(client, job)
    monkeypatch.setattr(workspace, "limits", replace(LIMITS, job_seconds=-1))
    assert eventually(lambda: client.get(job).status_code == 404)
