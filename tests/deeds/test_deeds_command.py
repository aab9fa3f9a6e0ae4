import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_train_classify_and_segment(notula_command, labels, notary, tmp_path):
    assert notula_command("deeds", "train", labels, "-o", "model").returncode == 0
    notary.deed(tmp_path / "=poder.idx", "venta")
    (tmp_path / "empty.txt").touch()
    assert notula_command("deeds", "classify", "model", "=poder.idx", "empty.txt", "-o", "out.csv").returncode == 0
    rows = rows_of((tmp_path / "out.csv").read_text())
    assert [(row["file"], row["label"], row["review"]) for row in rows] == [
        ("empty.txt", "", "yes"),
        ("'=poder.idx", "venta", ""),
    ]
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, notary.pages("poder", 2) + notary.pages("venta", 3))))
    assert notula_command("deeds", "segment", "model", "bundle.txt", "-o", "catalogue.xlsx").returncode == 0
    sheet = openpyxl.load_workbook(tmp_path / "catalogue.xlsx").active
    assert [row[:3] for row in sheet.values] == [("first_page", "last_page", "type"), (1, 2, "poder"), (3, 5, "venta")]


def test_a_bad_file_is_reported_and_the_others_are_done(notula_command, model_file, notary, tmp_path):
    notary.deed(tmp_path / "in" / "good.idx", "venta")
    (tmp_path / "in" / "bad.idx").write_text("A 0.5\nB 7\n")
    classified = notula_command("deeds", "classify", model_file, "in", "--each")
    indexed = notula_command("deeds", "index", "index", "in")
    for result in classified, indexed:
        assert result.returncode == 1
        assert result.stderr.splitlines()[0].endswith(
            'bad.idx: line 2: the probability "7" is not a number from 0 to 1'
        )
    assert [(row["label"], row["reason"]) for row in rows_of(classified.stdout)] == [("", "unreadable"), ("venta", "")]
    hits = rows_of(notula_command("deeds", "search", "index", "sepan", "NOT", "navio", "--threshold", 0.5).stdout)
    assert [(hit["file"][-8:], hit["words"]) for hit in hits] == [("good.idx", "SEPAN")]
    assert hits[0]["context"].startswith("SEPAN CUANTOS")


def test_evaluate_and_words(notula_command, labels, notary, tmp_path):
    other = notary.table(tmp_path / "other", 3)
    result = json.loads(
        notula_command("deeds", "evaluate", labels, "--test", other, "--plot", "a.png", "--json").stdout
    )
    assert result["confusion"] == [[3, 0, 0], [0, 3, 0], [0, 0, 3]]
    assert [point["words"] for point in result["curve"]] == [2**power for power in range(3, 15)]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "0.0% (95% interval 0.0% to 7.9%)" in notula_command("deeds", "evaluate", labels, "--repeats", 1).stdout
    assert "F1  1.000" in notula_command("deeds", "evaluate", labels, "--test", other, "--segment").stdout
    assert len(rows_of(notula_command("deeds", "words", labels, "--words", 7).stdout)) == 7


def test_error_is_drawn_against_checks(notula_command, labels, tmp_path):
    options = "--checks", 3, "--round", 2, "--folds", 2, "--repeats", 1, "--plot", "a.svg", "--json"
    result = json.loads(notula_command("deeds", "evaluate", labels, *options).stdout)
    assert [(point["checked"], point["error"]) for point in result["checking"]] == [(0, 0), (2, 0), (3, 0)]
    assert "Deeds checked" in (tmp_path / "a.svg").read_text()


def test_error_is_drawn_by_units_batch_and_optimiser(notula_command, labels, notary, tmp_path):
    pytest.importorskip("torch")
    options = "--method mlp1 --units 8 --units 16 --batch 16 --batch 32 --optimiser sgd --optimiser adam --epochs 1"
    sizes = "--plot-words", 8, "--plot-words", 64
    other = notary.table(tmp_path / "other", 1)
    result = notula_command("deeds", "evaluate", labels, "--test", other, *options.split(), *sizes, "--plot", "a.svg")
    assert result.stdout.count("\nmlp1, ") == 16
    assert "mlp1, 16 units, batches of 32, adam" in (tmp_path / "a.svg").read_text()


def test_the_matrix_has_unlabelled_deeds_too(notula_command, tmp_path):
    for name, text in {"a": "PODER 0.8\nDE 0.8", "b": "CASA 1", "c": "CASA 0.5\nOTRA 0.5"}.items():
        (tmp_path / f"{name}.idx").write_text(text)
    (tmp_path / "t.csv").write_text("ruta,tipo\nc.idx,\na.idx,p\nb.idx,v\n")
    result = notula_command("deeds", "tfidf", "t.csv", "--file-column", "ruta", "--label-column", "tipo")
    # Half of a.idx is PODER, with an Idf of log(2 / 0.8). That of CASA is log(2).
    assert result.stdout == "file,label,CASA,PODER\na.idx,p,0,0.4581454\nb.idx,v,0.6931472,0\nc.idx,,0.3465736,0\n"
    assert "2 of 3 rows have a label" in result.stderr


def test_mistakes_get_one_line_and_lose_nothing(notula_command, labels, model_file, tmp_path):
    (tmp_path / "old.csv").write_text("old")
    table = labels.read_bytes()
    for status, cause, *arguments in (
        (2, "replace an input", "train", labels, "-o", labels),
        (1, "not a Notula deeds model", "classify", labels, labels, "-o", "old.csv"),
        (1, "no such file", "classify", model_file, "lost.idx", "-o", "old.csv"),
        (1, "no index here", "search", "nowhere", "venta"),
    ):
        result = notula_command("deeds", *arguments)
        assert (result.returncode, len(result.stderr.splitlines())) == (status, 1)
        assert cause in result.stderr
    assert ((tmp_path / "old.csv").read_text(), labels.read_bytes()) == ("old", table)


def test_help_imports_nothing_heavy_and_the_default_needs_no_torch(labels):
    script = (
        "import sys, pathlib, notula.cli.deeds; assert not {'numpy', 'polars'} & set(sys.modules);"
        "from notula.deeds import labels, model, model_file;"
        "model.train(labels.read_labels(pathlib.Path(sys.argv[1]))); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script, labels], check=False).returncode == 0
