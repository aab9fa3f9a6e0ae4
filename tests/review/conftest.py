import io
import re
import shutil
import subprocess
import sys

import pytest
from engraved import kern
from engraved import page as engrave
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from saved_readings import save_reading

from notula.review.app import create_app
from notula.review.guard import Access
from notula.review.library import Library
from notula.review.limits import Limits
from notula.review.workspace import Workspace

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]

# The third bar is too short for the reader to mend.
SHORT_BAR = kern("=1;4c;4e;4g;4e;=2;4d;4f;4a;4f;=3;4e;8g;=4;4f;4a;4g;4d;=5;4e;4g;4f;4d;=6;2e;2c;==")


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    path = tmp_path_factory.mktemp("scans") / "tune.png"
    Image.fromarray(engrave(SHORT_BAR, space=18.0)).save(path)
    return path


@pytest.fixture(scope="session")
def pdf(scan):
    """Makes a PDF of that scan, so many times over."""

    def make(pages):
        image, buffer = Image.open(scan), io.BytesIO()
        image.save(buffer, "PDF", save_all=True, append_images=[image] * (pages - 1), quality=90)
        return buffer.getvalue()

    return make


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("work"), Limits())


@pytest.fixture(scope="module")
def client(workspace):
    with TestClient(create_app(Library(workspace), Access()), base_url="http://127.0.0.1:8440") as client:
        yield client


@pytest.fixture(scope="module")
def start_server():
    """Runs the command, and gives its process and the link that it prints."""
    running = []

    def start(folder, *arguments, port=0):
        options = ["--no-browser", "--port", str(port), "--folder", str(folder)]
        command = [sys.executable, "-m", "notula", *map(str, arguments), *options]
        running.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        line = process.stderr.readline()
        assert line.startswith("Notula is at"), line
        return process, re.search(r"http\S+", line)[0]

    yield start
    for process in running:
        process.terminate()
        process.communicate(timeout=30)


@pytest.fixture(scope="module")
def server(start_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    return folder, start_server(folder, "serve")[1]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def new_window(browser):
    """Opens windows. The test fails on any script error, and on any request to another machine."""
    pages, faults = [], []

    def open_window(address=None, **options):
        pages.append(
            page := browser.new_page(**{"viewport": {"width": 1200, "height": 800}, "has_touch": True} | options)
        )
        page.on("pageerror", faults.append)
        page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
        if address:
            page.goto(address)
            expect(page.locator(".engraving .note").first).to_be_visible()
        return page

    yield open_window
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(new_window):
    return new_window()


@pytest.fixture
def show(page, server):
    def open_score(music, **options):
        folder = save_reading(server[0] / "scores", music, **options)
        page.goto(f"{server[1]}#{folder.path.name}")
        expect(page.locator(".engraving .note").first).to_be_visible()
        return folder

    return open_score
