import json
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from lxml import etree
from pictures import letters_in, picture, save
from PIL import Image

import notula

EXAMPLE = Path(__file__).parents[1] / "examples/song.pdf"


def test_the_result_goes_beside_the_input_and_over_nothing(notula_command, tmp_path):
    source = save(tmp_path / "my scans" / "Für Élise v1.2.png", "g")
    result = source.with_name("Für Élise v1.2.musicxml")
    run = notula_command("read", source)
    assert (run.returncode, run.stdout, letters_in(result)) == (0, "", "g")
    assert run.stderr == f"{result}: 1 page, 3 bars, none to check\n"
    result.write_text("my corrections")
    run = notula_command("read", source)
    assert (run.returncode, result.read_text()) == (1, "my corrections")
    assert "--force" in run.stderr
    assert notula_command("read", source, "--force").returncode == 0
    assert sorted(source.parent.iterdir()) == [result, source]
    assert letters_in(result) == "g"


@pytest.mark.parametrize("name", ["book.pdf", "book.tiff"])
def test_pages_of_a_long_file_make_one_score(notula_command, tmp_path, name):
    save(tmp_path / name, "cdefgab")
    assert notula_command("read", name, "--pages", "2-5,7", "--overlay").returncode == 0
    assert letters_in(tmp_path / "book.musicxml") == "defgb"
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [f"book.p{n}.overlay.png" for n in (2, 3, 4, 5, 7)]


def test_merge_joins_in_natural_order(notula_command, tmp_path):
    names = [save(tmp_path / name, letter) for name, letter in (("p10.png", "a"), ("P2.jpg", "f"), ("p1.png", "d"))]
    assert notula_command("read", *names, "--merge", "-o", "all.musicxml").returncode == 0
    assert letters_in(tmp_path / "all.musicxml") == "dfa"


def test_split_writes_each_piece(notula_command, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "a.pdf")
    save(tmp_path / "b.png", "g")
    assert notula_command("read", "a.pdf", "b.png", "--merge", "--split", "-o", "book.musicxml").returncode == 0
    pieces = [etree.parse(tmp_path / f"book.{n}.musicxml") for n in (1, 2)]
    assert [(len(p.findall("part")), len(p.findall("part[1]/measure"))) for p in pieces] == [(2, 17), (1, 3)]


def test_a_damaged_file_among_merged_ones_costs_its_page(notula_command, tmp_path):
    names = [save(tmp_path / f"{letter}.png", letter).name for letter in "cde"]
    (tmp_path / "d.png").write_bytes(b"")
    run = notula_command("read", *names, "--merge", "-o", "all.musicxml")
    assert (run.returncode, letters_in(tmp_path / "all.musicxml")) == (1, "ce")
    assert run.stderr.endswith("to check; d.png: the file is empty (page 2 of the input)\n")


def huge_png(side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b"")


LOCKED = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj
3 0 obj<</Filter/Standard/V 1/R 2/P -4/O(0123456789abcdef0123456789abcdef)/U(0123456789abcdef0123456789abcdef)>>endobj
trailer<</Root 1 0 R/Encrypt 3 0 R/ID[(a)(a)]>>
%%EOF"""


def test_each_bad_input_gets_one_line_and_the_rest_are_read(notula_command, tmp_path):
    def cut(name, letters):
        return save(tmp_path / name, letters).read_bytes()[: -(tmp_path / name).stat().st_size // 3]

    Image.new("L", (900, 1200), 255).save(tmp_path / "blank.png")
    bad = {
        "empty.pdf": (b"", "empty"),
        "notes.docx": (b"PK words", "not a PDF or an image"),
        "locked.pdf": (LOCKED, "password-protected"),
        "huge.png": (huge_png(40_000), "million pixels"),
        "large.png": (huge_png(13_000), "million pixels"),
        **{name: (cut(name, "c"), "truncated") for name in ("cut1.pdf", "cut2.png", "cut3.jpg")},
        "cut4.tif": (cut("cut4.tif", "c"), "truncated"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    causes = {name: cause for name, (_, cause) in bad.items()} | {
        "missing.pdf": "no such file",
        "blank.png": "no music",
    }
    run = notula_command("read", *causes, save(tmp_path / "good.png", "e"))
    assert run.returncode == 1
    for name, cause in causes.items():
        assert [cause in line for line in run.stderr.splitlines() if name in line] == [True], run.stderr
    assert len(run.stderr.splitlines()) == len(causes) + 2
    assert [path.name for path in tmp_path.glob("*.musicxml")] == ["good.musicxml"]


@pytest.mark.parametrize(
    "arguments",
    [(), ("a.png", "-o", "a.docx"), ("a.png", "--pages", "5-2"), ("a.png", "b.png", "-o", "x.mid"), ("a.png", "--no")],
)
def test_wrong_usage_exits_with_2(notula_command, arguments):
    run = notula_command("read", *arguments)
    assert run.returncode == 2
    assert "Traceback" not in run.stderr


def test_a_page_past_the_end_is_named(tmp_path):
    with pytest.raises(notula.InputError, match="no page 3; the last is 2"):
        notula.read(save(tmp_path / "two.pdf", "cd"), pages="2-3")


def test_help_and_reading_import_nothing_needless():
    code = "import sys, notula.cli.main; a = set(sys.modules); notula.read(sys.argv[1]); print(*a); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code, EXAMPLE], capture_output=True, text=True, check=True).stdout
    for_help, for_reading = (set(line.split()) for line in output.splitlines())
    assert not for_help & {"numpy", "onnxruntime", "cv2", "lxml"}
    assert not for_reading & {"torch", "music21", "verovio"}


@pytest.fixture(scope="module")
def score():
    return notula.read(EXAMPLE)


def test_every_format_holds_the_notes(score, tmp_path):
    for suffix in ("musicxml", "mxl", "mid", "mei"):
        score.write(tmp_path / f"song.{suffix}")
    assert zipfile.ZipFile(tmp_path / "song.mxl").read("score.musicxml") == (tmp_path / "song.musicxml").read_bytes()
    assert len(etree.parse(tmp_path / "song.mei").findall(".//{*}note")) == len(score.notes)
    midi = pytest.importorskip("music21").converter.parse(tmp_path / "song.mid", forceSource=True)
    assert {pitch.midi for note in midi.recurse().notes for pitch in note.pitches} == {n.midi for n in score.notes}
    assert score._repr_svg_().count('class="note"') > 50


def test_the_json_graph_is_whole(score, tmp_path):
    score.write(tmp_path / "song.json")
    graph = json.loads((tmp_path / "song.json").read_text())
    page, symbols = graph["pages"][0], graph["symbols"]
    assert (graph["format"], graph["version"]) == ("notula-graph", 1)
    assert [symbol["id"] for symbol in symbols] == list(range(len(symbols)))
    for symbol in symbols:
        left, top, right, bottom = symbol["box"]
        assert 0 <= left < right <= page["width"] and 0 <= top < bottom <= page["height"]
        assert 0 <= symbol["probability"] <= 1
    assert {edge["relation"] for edge in graph["edges"]} >= {"chord", "beam", "dot", "accidental", "tuplet", "syllable"}
    assert {symbols[note["symbol"]]["kind"] for note in graph["notes"]} == {"head"}
    first = next(note for note in graph["notes"] if note["part"] == 1)
    assert (first["pitch"], first["onset"], first["duration"], first["voice"]) == ("C4", 3, 1, 1)


def test_a_file_name_stays_text_in_the_title(tmp_path):
    source = tmp_path / "<b>&amp;\x01.png"
    picture("g").save(source)
    notula.read(source).write(tmp_path / "out.musicxml")
    assert etree.parse(tmp_path / "out.musicxml").findtext("work/work-title") == "<b>&amp; "


def test_a_failed_write_leaves_the_old_file(score, tmp_path, monkeypatch):
    target = tmp_path / "song.musicxml"
    target.write_text("old")
    monkeypatch.setattr("notula.notation.musicxml._measures", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        score.write(target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("song.musicxml", "old")]


def test_evaluate_pools_by_folder(notula_command, tmp_path):
    for place in ("truth/a/one", "truth/b/two", "readings/one"):
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        notula.read(save(tmp_path / "x.png", "g")).write(tmp_path / f"{place}.musicxml")
    rows = json.loads(notula_command("evaluate", "truth", "readings", "--json").stdout)
    assert {name: (row["failed"], row["notes"]) for name, row in rows.items()} == {
        "a/": (0, 0),
        "b/": (1, 100),
        "total": (1, 33.33),
    }
