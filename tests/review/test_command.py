import json
import socket
import time
from urllib.parse import urlsplit

import httpx
import pytest

from notula.errors import InputError
from notula.review.graph_file import sources_of

UP = {"action": "pitch", "system": 0, "bar": 0, "event": 0, "steps": 1}


def api(link):
    return link.replace("#", "api/scores/")


def test_corrections_outlive_a_killed_server_and_notula_read(start_server, notula_command, scan, tmp_path):
    folder = tmp_path / "work"
    process, link = start_server(folder, "review", scan)
    assert urlsplit(link).hostname == "127.0.0.1"
    second = notula_command("serve", "--no-browser", "--port", 0, "--folder", folder)
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "another Notula is serving this folder" in second.stderr
    with httpx.Client(timeout=60, trust_env=False) as client:
        while client.get(api(link)).json()["state"] == "reading":
            time.sleep(0.1)
        client.post(f"{api(link)}/corrections?revision=0", json=UP).raise_for_status()
        corrected = client.get(f"{api(link)}/download").content
        process.kill()
        process.communicate(timeout=60)  # which returns only once its workers have gone too

        assert notula_command("read", scan, "-o", "tune.json", "--force").returncode == 0
        _, again = start_server(folder, "review", tmp_path / "tune.json", port=urlsplit(link).port)
        assert again == link
        assert client.get(f"{api(link)}/download").content == corrected
        assert client.get(api(link)).json()["can_undo"]


def test_a_missing_file_or_a_busy_port_gets_one_line(notula_command):
    result = notula_command("review", "gone.pdf", "--no-browser", "--port", 0, "--folder", "work")
    assert (result.returncode, result.stderr) == (1, "notula: gone.pdf: no such file\n")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = notula_command("serve", "--no-browser", "--port", busy.getsockname()[1], "--folder", "work")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "already in use" in result.stderr


def test_a_graph_leads_to_its_pages(tmp_path, pdf):
    (tmp_path / "book.pdf").write_bytes(pdf(3))
    path = tmp_path / "book.json"

    def graph(source, *places, version=1):
        pages = [{"source": source, "place": place} for place in places]
        path.write_text(json.dumps({"format": "notula-graph", "version": version, "pages": pages}))
        return sources_of(path)

    assert graph("elsewhere/book.pdf", 0, 2) == ([tmp_path / "book.pdf"], "1,3")
    for arguments, cause in {
        ("gone.pdf", 0): "not to be found",
        ("book.pdf", 7): "no longer has",
        ("book.pdf", "x"): "not a Notula graph",
    }.items():
        with pytest.raises(InputError, match=cause):
            graph(*arguments)
    with pytest.raises(InputError, match="newer Notula"):
        graph("book.pdf", 0, version=99)


def test_two_pdfs_open_as_two_scores(start_server, pdf, tmp_path):
    for name, pages in {"march.pdf": 1, "waltz.pdf": 2}.items():
        (tmp_path / name).write_bytes(pdf(pages))
    _, link = start_server(tmp_path / "work", "review", tmp_path / "march.pdf", tmp_path / "waltz.pdf")
    scores = httpx.get(f"{link}api/scores", timeout=60, trust_env=False).json()
    assert {score["name"]: score["pages"] for score in scores} == {"march.pdf": 1, "waltz.pdf": 2}
