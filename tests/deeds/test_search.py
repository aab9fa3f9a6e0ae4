import fnmatch
import itertools
import os
import random
from pathlib import Path

import pytest
from filelock import FileLock

from notula.deeds import index_writer
from notula.deeds.index import update_index
from notula.deeds.query import parse
from notula.deeds.search import Hit, Index
from notula.deeds.store import MANIFEST, Store
from notula.errors import InputError, UsageError
from notula.index_folder import LOCK


def found(index, query, **options):
    return [(Path(hit.file).name[0], round(hit.probability, 3)) for hit in index.search(query, **options).hits]


TWO_COLUMNS = {"a.idx": "VENTA 0.9\nCASA 0.4\nCASA 0.6\nAÑO 1\n", "b.idx": "BENTA 0.8\nCASAS 0.7\nVENTA 0.2\nANO 1\n"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("vénta", [("a", 0.9), ("b", 0.2)]),
        ("año", [("a", 1)]),
        ("venta casa", [("a", 0.6)]),
        ("casa OR casas", [("b", 0.7), ("a", 0.6)]),
        ("venta NOT casa", [("a", 0.4), ("b", 0.2)]),
        ("NOT año", [("b", 1)]),
        ("año OR benta AND casas", [("a", 1), ("b", 0.7)]),
        ("(año OR benta) AND casas", [("b", 0.7)]),
        ("cas*", [("b", 0.7), ("a", 0.6)]),
        ("?enta", [("a", 0.9), ("b", 0.8)]),
        ("añ*", [("a", 1)]),
        ("venta~", [("a", 0.9), ("b", 0.8)]),
        ("caz~2", [("a", 0.6)]),
        ("nada", []),
    ],
)
def test_queries(add, query, expected):
    assert found(add(TWO_COLUMNS), query) == expected


def test_threshold_and_limit(add):
    index = add(TWO_COLUMNS)
    assert found(index, "venta", threshold=0.9) == found(index, "venta", limit=1) == [("a", 0.9)]
    assert index.search("venta", limit=1).total == 2


def test_phrases_by_position_box_and_frame(add, tmp_path):
    with pytest.raises(UsageError, match="no word positions"):
        add(TWO_COLUMNS).search('"venta casa"')
    index = add(
        {
            "t.txt": "pago de carta\funa Carta\nde pago.\fcarta\fde pago",
            "boxes.idx": "7 CARTA 0.9 10 10 110 40\n7 DE 0.8 120 12 160 42\n7 PAGO 0.7 170 8 250 38\n"
            "8 CARTA 1 10 10 110 40\n8 DE 1 120 60 160 90\n8 DE 1 400 10 440 40\n8 PAGO 1 170 60 250 90\n",
            "frames.idx": "f.a CARTA 0.6 1 20 99\nf.a DE 0.6 21 29 99\nf.a PAGO 0.6 30 46 99\nf.b PAGO 1 30 46 99\n",
        }
    )
    folder = tmp_path.resolve()
    assert index.search("“carta de pag*”") == (
        [
            Hit(str(folder / "t.txt"), "2", 1, "CARTA DE PAGO", None, "", "una Carta de pago."),
            Hit(str(folder / "boxes.idx"), "7", 0.7, "CARTA DE PAGO", (10, 8, 250, 42), "", "CARTA DE PAGO"),
            Hit(str(folder / "frames.idx"), "f", 0.6, "CARTA DE PAGO", None, "a", "CARTA DE PAGO PAGO"),
        ],
        3,
        2,
    )


def test_random_queries_agree_with_reading_every_page(add, monkeypatch):
    monkeypatch.setattr(index_writer, "SEGMENT_SPOTS", 40)
    chance, words, pages = random.Random(0), ["".join(letters) for letters in itertools.product("AB", repeat=3)], {}
    for _ in range(25):
        names = chance.sample("abcdefghijklmnop", 2)
        pages |= {
            name: [(chance.choice(words), chance.randint(1, 8) / 8) for _ in range(chance.randint(0, 9))]
            for name in names
        }
        # A file read again must look changed, however coarse the clock.
        index = add(
            {f"{n}.idx": "".join(f"{w} {p}\n" for w, p in pages[n]) + "\n" * chance.randrange(999) for n in names}
        )

    def query(depth):
        kind = chance.choice(["word", "AND", "OR", "NOT"]) if depth else "word"
        if kind == "word":
            text = chance.choice([*words, "A*", "*B", "?A?", "*AB*", "B*A", "*"])
            return text, {
                n: max((p for w, p in page if fnmatch.fnmatch(w, text)), default=0) for n, page in pages.items()
            }
        (one, first), (other, second) = query(depth - 1), query(depth - 1)
        if kind == "NOT":
            return f"NOT {one}", {name: 1 - first[name] for name in pages}
        return f"({one} {kind} {other})", {n: (min if kind == "AND" else max)(first[n], second[n]) for n in pages}

    for text, expected in (query(3) for _ in range(100)):
        hits = found(index, text)
        assert sorted(hits) == sorted((name, chance) for name, chance in expected.items() if chance), text
        assert hits == sorted(hits, key=lambda hit: -hit[1])


@pytest.mark.parametrize(
    "query",
    [
        "",
        "a AND",
        "OR a",
        "(a",
        "a)",
        "()",
        '"a b',
        "a~3",
        "a*~",
        "-a",
        "a & b",
        "(" * 99 + "a",
        "NOT " * 99 + "a",
        "a " * 999,
        "a" * 9999,
    ],
    ids=lambda query: query[:12],
)
def test_bad_queries_are_refused(query):
    with pytest.raises(UsageError, match=r"^query: "):
        parse(query)


def test_any_text_is_a_query_or_a_clear_refusal(add):
    index, chance, answered = add({"a.txt": "venta de casa"}), random.Random(0), 0
    for _ in range(500):
        text = "".join(
            chance.choices([*"\"()*?~ '[\\.%;$ñ\0\udc80", " AND ", " NOT ", "venta", "de"], k=chance.randint(1, 6))
        )
        try:
            answered += index.search(text).total
        except UsageError as error:
            assert str(error).startswith("query: ")
    assert answered > 10


def test_unchanged_files_are_passed_over_and_small_updates_merged(add, tmp_path):
    for number in range(32):
        index = add({f"{number}.txt": "venta"})
    assert index.search("venta").total == 32
    assert update_index(tmp_path / "index", [tmp_path]) == (0, 32, 32)
    assert len(Store.open(tmp_path / "index").segments) <= 5


def test_an_update_interrupted_at_any_write_leaves_the_old_index(add, tmp_path, monkeypatch):
    add(TWO_COLUMNS)
    for writes in itertools.count():
        countdown = iter(range(writes))

        def interrupt(descriptor, countdown=countdown):
            if next(countdown, None) is None:
                raise KeyboardInterrupt

        monkeypatch.setattr(os, "fsync", interrupt)
        try:
            index = add({"a.idx": "VENTA 0.5\n" * 2, "c.txt": "venta de una casa"})
            break
        except KeyboardInterrupt:
            assert found(Index(tmp_path / "index"), "venta") == [("a", 0.9), ("b", 0.2)]
    assert writes >= 6
    assert found(index, "venta") == [("c", 1), ("a", 0.5), ("b", 0.2)]


def test_foreign_locked_and_damaged_folders_are_refused(add, tmp_path):
    add(TWO_COLUMNS)
    folder = tmp_path / "index"
    with pytest.raises(InputError, match="not an index"):
        update_index(tmp_path, [tmp_path / "a.idx"])
    with FileLock(folder / LOCK), pytest.raises(InputError, match="another update"):
        update_index(folder, [tmp_path / "a.idx"])
    next(folder.glob("*.pages.npy")).write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        Index(folder)
    (folder / MANIFEST).write_text('{"version": 99}')
    with pytest.raises(InputError, match="version 99"):
        Index(folder)
