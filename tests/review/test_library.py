"""Keeping scores: the list, renaming, changing pages and reading again."""

import time

import pytest
from engraved import TUNE, kern
from lxml import etree
from saved_readings import save_reading


def listed(client, name):
    for _ in range(1200):
        entry = next(own for own in client.get("/api/scores").json() if own["id"] == name)
        if entry["state"] != "reading" and not entry["counting"]:
            return entry
        time.sleep(0.05)
    pytest.fail("it was never summed up")


def steps(client, name):
    return "".join(etree.fromstring(client.get(f"/api/scores/{name}/download").content).xpath("//step/text()"))


def test_the_list_has_the_title_and_what_is_left_to_check(client, workspace):
    name = save_reading(workspace.scores, kern("=1;1c;=2;4c;=3;1c;=4;1c;==")).path.name
    assert listed(client, name)["to_check"] == 1
    client.put(f"/api/scores/{name}/title", json={"title": "Air <1>"}).raise_for_status()
    client.post(f"/api/scores/{name}/corrections?revision=1", json={"action": "check", "system": 0, "bar": 1})
    entry = listed(client, name)
    assert (entry["title"], entry["to_check"]) == ("Air <1>", 0)
    assert b"Air &lt;1&gt;" in client.get(f"/api/scores/{name}/download").content


def test_pages_are_reordered_removed_and_added_with_their_corrections(client, scan, pdf):
    name = client.post("/api/scores", files={"file": ("a.pdf", pdf(3))}).json()["id"]
    listed(client, name)
    systems = client.get(f"/api/scores/{name}").json()["systems"]
    on_the_last_page = next(number for number, system in enumerate(systems) if system["page"] == 3)
    up = {"action": "pitch", "system": on_the_last_page, "bar": 0, "event": 0, "steps": 1}
    client.post(f"/api/scores/{name}/corrections?revision=0", json=up).raise_for_status()
    before = steps(client, name)
    plain, corrected = before[: len(before) // 3], before[-len(before) // 3 :]

    files = {"file": (scan.name, scan.read_bytes())}
    new = client.post(f"/api/scores/{name}/pages", data={"keep": [3, 1]}, files=files).raise_for_status().json()["id"]
    assert listed(client, new)["corrections"] == 1
    assert steps(client, new) == corrected + plain + plain != before
    assert client.get(f"/api/scores/{new}/thumbnail?page=3").content.startswith(b"\xff\xd8")
    assert steps(client, name) == before
    assert client.post(f"/api/scores/{name}/pages", data={"keep": [1, 1]}).status_code == 422


@pytest.mark.parametrize("damaged", ["reading.json", "corrections.json"])
def test_a_damaged_score_can_be_read_again_and_removed(client, workspace, scan, damaged):
    name = client.post("/api/scores", files={"file": (scan.name, scan.read_bytes())}).json()["id"]
    listed(client, name)
    (workspace.scores / name / damaged).write_text("{")
    assert "damaged" in listed(client, name)["error"]
    new = client.post(f"/api/scores/{name}/again").raise_for_status().json()["id"]
    assert (listed(client, new)["state"], listed(client, new)["origin"]) == ("done", "read again")
    assert client.delete(f"/api/scores/{name}").status_code == 204


def test_a_saved_reading_has_no_scan_to_read_again(client, workspace):
    name = save_reading(workspace.scores, TUNE).path.name
    assert "does not hold its scan" in client.post(f"/api/scores/{name}/again").json()["detail"]


def test_a_job_and_the_list_have_the_warnings_of_the_whole_score(client, workspace):
    uneven = kern(
        "".join(f"={bar};{';'.join(['4c'] * (2 + bar % 2))};" for bar in range(1, 16)), opening="*clefG2;*M3/4"
    )
    name = save_reading(workspace.scores, uneven).path.name
    assert [warning["kind"] for warning in listed(client, name)["warnings"]] == ["unsure_frame"]
    saved = client.get(f"/api/scores/{name}/download?format=notula").content
    job = client.post("/api/jobs", files={"file": ("a.notula", saved)}).headers["location"]
    while (progress := client.get(job).json())["state"] == "reading":
        time.sleep(0.05)
    assert "metre may be wrong" in progress["warnings"][0]["message"]
