"""Transposing, parts, printing and playing over HTTP."""

import io
import json
import zipfile

import mido
import pytest
import soundfile
from engraved import kern
from lxml import etree
from saved_readings import save_reading

TUNE = kern("=1;4c;4d;4e;4f;=2;2g;2e;=3:|!;1c;==")
DUET = kern("**kern,**kern;*clefF4,*clefG2;*M4/4,*M4/4;=1,=1;1C,1e;=2,=2;1D,1f;==,==")


@pytest.fixture
def keep(workspace):
    return lambda music: f"/api/scores/{save_reading(workspace.scores, music).path.name}"


def saved(client, score, name="a.notula"):
    return {"file": (name, client.get(f"{score}/download?format=notula").content)}


def opening(response):
    root = etree.fromstring(response.raise_for_status().content)
    return root.findtext(".//fifths"), root.findtext(".//pitch/step")


def test_options_are_parameters_or_form_fields_in_either_spelling(client, keep):
    files = saved(client, keep(TUNE))
    assert opening(client.post("/api/read?transpose=-m3", files=files)) == ("3", "A")
    assert opening(client.post("/api/read", files=files, data={"to-key": "Eb"})) == ("-3", "E")
    assert opening(client.post("/api/read?to_instrument=Bb+trumpet", files=files)) == ("2", "D")


def test_each_download_has_its_own_options_and_the_latest_corrections(client, keep):
    score = keep(TUNE)
    assert opening(client.get(f"{score}/download?to_key=D")) == ("2", "D")
    assert opening(client.get(f"{score}/download")) == ("0", "C")
    step_up = {"action": "pitch", "system": 0, "bar": 0, "event": 0, "steps": 1}
    client.post(f"{score}/corrections?revision=0", json=step_up).raise_for_status()
    assert opening(client.get(f"{score}/download")) == ("0", "D")
    client.post(f"{score}/undo?revision=1").raise_for_status()
    assert opening(client.get(f"{score}/download")) == ("0", "C")


def test_a_job_keeps_its_options_until_others_are_given(client, keep):
    job = client.post("/api/jobs?to_key=D", files=saved(client, keep(TUNE))).headers["location"]
    while client.get(job).json()["state"] == "reading":
        pass
    assert opening(client.get(f"{job}/result")) == ("2", "D")
    assert opening(client.get(f"{job}/result?to_key=F")) == ("-1", "F")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("transpose=up", "neither an interval"),
        ("transpose=2&to_key=D", "not both"),
        ("paper=a5", "paper"),
        ("practice=true", "choose mp3 or wav"),
        ("tempo=90&format=pdf", "choose mp3, wav or mid"),
        ("part=Oboe", "the parts are 1"),
        ("format=notula&transpose=2", "takes no options"),
        (f"to_instrument={'a' * 300}", "at most"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused_by_name(client, keep, query, cause):
    response = client.get(f"{keep(TUNE)}/download?{query}")
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_bad_wish_is_refused_before_the_file_is_looked_at(client):
    response = client.post("/api/read?to_key=H", files={"file": ("a.png", b"")})
    assert "is not a key" in response.json()["detail"]


def test_a_part_is_printed_and_the_stored_score_stays_as_it_was(client, keep):
    score = keep(DUET)
    before = client.get(f"{score}/download").content
    printed = client.get(f"{score}/download?format=pdf&voices=true&part=2&transpose=P4&paper=Letter")
    assert printed.headers["content-type"] == "application/pdf"
    assert b"612" in printed.content
    assert opening(client.get(f"{score}/download?voices=true&part=2")) == ("0", "C")
    (page,) = client.get(f"{score}/sheets?to_key=D").json()["pages"]
    assert page.count('class="keyAccid"') == 4
    assert client.get(f"{score}/download").content == before


def test_what_transposing_cannot_keep_is_in_the_warnings(client, keep):
    response = client.get(f"{keep(TUNE)}/download?to_instrument=piccolo")
    assert [warning["kind"] for warning in json.loads(response.headers["notula-warnings"])] == ["arranging"]


def test_practice_tracks_come_as_a_zip_at_the_tempo(client, keep):
    response = client.get(f"{keep(DUET)}/download?format=wav&practice=true&tempo=240")
    assert response.headers["content-disposition"].endswith('"a.zip"')
    with zipfile.ZipFile(io.BytesIO(response.content)) as tracks:
        assert len(names := tracks.namelist()) == 3
        assert names[0] == "a.wav"
        assert 2 <= soundfile.info(io.BytesIO(tracks.read(names[1]))).duration < 4


def test_the_page_plays_what_the_midi_file_does(client, keep):
    score = keep(TUNE)
    now, in_midi = 0.0, []
    for message in mido.MidiFile(file=io.BytesIO(client.get(f"{score}/download?format=mid").content)):
        now += message.time
        if message.type == "note_on" and message.velocity:
            in_midi.append((message.note, round(now, 2), message.velocity))
    bars = client.get(f"{score}/playback").json()["bars"]
    now, in_page = 0.0, []
    for bar in bars:
        in_page += [(key, round(now + start, 2), velocity) for _, key, start, _, velocity, _ in bar["tones"]]
        now += bar["seconds"]
    assert [bar["number"] for bar in bars] == [1, 2, 1, 2, 3]
    assert in_page == in_midi


def test_a_pickup_has_the_last_beats_and_compound_time_dotted_ones(client, keep):
    pickup, full = client.get(f"{keep(kern('**kern;*clefG2;*M6/8;4.c;=1;4.d;4.e;=='))}/playback").json()["bars"]
    assert (pickup["beats"], full["beats"]) == ([[2, 0]], [[1, 0], [2, 0.75]])


def test_a_name_without_a_suffix_downloads_whole(client, workspace):
    folder = save_reading(workspace.scores, TUNE)
    folder.save(folder.contents().model_copy(update={"names": ["Op. 13 No. 2"]}))
    response = client.get(f"/api/scores/{folder.path.name}/download")
    assert response.headers["content-disposition"].endswith("Op.%2013%20No.%202.musicxml")
