"""A page that crashes the server's worker."""

import os
from pathlib import Path

import faulty_tasks
from fastapi.testclient import TestClient

from notula.review import tasks
from notula.review.app import create_app
from notula.review.guard import Access
from notula.review.library import Library
from notula.review.limits import Limits
from notula.review.workspace import Workspace


def test_it_is_a_damaged_page_and_the_others_are_read(pdf, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(faulty_tasks.__file__).parent), prepend=os.pathsep)
    monkeypatch.setattr(tasks, "read_sheets", faulty_tasks.read_sheets_but_crash_on_the_second)
    app = create_app(Library(Workspace(tmp_path, Limits())), Access())
    with TestClient(app, base_url="http://127.0.0.1:8440") as client:
        graph = client.post("/api/read", files={"file": ("book.pdf", pdf(3))}, data={"format": "json"}).json()
    assert {bar["page"] for bar in graph["bars"]} == {1, 3}
    (warning,) = graph["warnings"]
    assert warning["message"] == "book.pdf: page 2 counts as damaged: it crashed the reader"
