"""Search in every script and across the ends of lines, and the words around a hit."""

# ruff: noqa: RUF001

import random
from pathlib import Path

import numpy as np
import pytest

from notula.deeds import index_writer
from notula.deeds.labels import Labelled
from notula.deeds.model import train
from notula.deeds.query import parse
from notula.errors import UsageError
from notula.words import fold, split_unspaced


@pytest.mark.parametrize(
    ("text", "query", "other"),
    [
        ("立賣契人今將田地出賣", "田地", "地田"),
        ("今將田\n地出賣", "田地", "田出"),
        ("今 將 田 地", "田地", "將地"),
        ("今將田地出賣", "將?地", "今?地"),
        ("今將田地出賣", "今*出賣", "出*今"),
        ("乾隆12年立契", "12年", "2年"),
        ("田" * 200 + "契約", "契約", "約契"),
        ("土地をｶﾞｲｺｸに売る", "ガイコク", "カイコク"),
        ("토지를 매매한다", "토지", "지토"),
        ("สัญญาซื้อขายที่ดิน", "ที่ดิน", "ทีดน"),
        ("កិច្ចសន្យាលក់ដី", "លក់", "ដីលក់"),
        ("བོད་ཀྱི་ཡི་གེ", "ཡི་གེ", "གེ་ཡི"),
        ("رجع الى بلده", "إلى", "على"),
        ("شَهِدَ الشاهد", "شهد", "شاهد"),
        ("شهـــد", "شَهِ*", "شا*"),
        ("کتاب ۱۲۳", "كتاب 123", "124"),
        ("בְּרֵאשִׁית בָּרָא", "בראשית", "ראשית"),
        ("כבוד הר״ר משה", 'הר"ר', "רר"),
        ("ܟܬܳܒܳܐ", "ܟܬܒܐ", "ܟܬܒ"),
        ("भूमि विक्रय", "भूमि", "भम"),
        ("τῷ λόγῳ", "λογω", "λογο"),
        ("бг҃ъ", "бгъ", "бг"),
    ],
    ids=range(22),
)
def test_words_are_found_in_every_script(add, text, query, other):
    index = add({"a.txt": text})
    assert (index.search(query).total, index.search(other).total) == (1, 0)


def test_unspaced_words_are_found_within_the_entries_of_an_index(add):
    index = add({"a.idx": "今將田地 0.8\n出賣 0.6\n"})
    assert [(hit.words, hit.probability) for hit in index.search("田地").hits] == [("今將田地", 0.8)]
    with pytest.raises(UsageError, match="needs a script with spaces"):
        parse("田地~")


def test_folding_twice_changes_nothing_and_splitting_loses_nothing():
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices("añÑéßſ田地がทีىةإَבְּ 1٣。", k=8))
        assert fold(fold(text)) == fold(text)
        assert fold("".join(split_unspaced(text))) == fold(text)


def test_deeds_in_an_unspaced_script_are_classified(tmp_path):
    texts = ["立賣契人今將田地出賣", "今將房屋出賣立賣契", "立借約人借到銀十兩", "今借到銀五兩立借約", "某將山地出賣"]
    documents = [tmp_path / f"{number}.txt" for number in range(5)]
    for document, text in zip(documents, texts, strict=True):
        document.write_text(text, encoding="utf-8")
    model = train(Labelled(tmp_path, documents[:4], np.array(["sale", "sale", "loan", "loan"])))
    assert model.classify(documents[4:])[0].label == "sale"


ENDS = [*"-¬\u00ad\u2010\u2011\u2013\u2014⸗=„:~_", "--", " -", ",,", "-\u200e"]
BREAKS = [*(f"{end}\n" for end in ENDS), "¬\n¬", "=\n=", "„\n„", ">\n<", "\n-", "-\n\n", "-\f", "-\n12\f13\n"]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_every_kind_of_hyphen_is_mended(add, case):
    index = add({f"{number}.txt": case(f"mi testa{sign}mento y") for number, sign in enumerate(BREAKS)})
    assert index.search("testamento").total == len(BREAKS)
    assert index.search('"mi testamento y"').total == len(BREAKS) - 2  # a phrase stays on its page


def test_words_that_may_be_whole_are_kept_too(add):
    index = add({"a.txt": "de Puerto-\nReal doy fe=\ny firmo la pa-\nga\nnada"})
    for query in '"de puerto real doy"', "puertoreal", '"doy fe y firmo"', "paga":
        assert index.search(query).total == 1, query
    for query in "pa", "ganada", '"de real"':
        assert index.search(query).total == 0, query


def test_words_are_mended_across_files_and_in_any_script(add):
    index = add({"1.txt": "mi testa-", "2.txt": "2\nmento שָׁל-\nוֹם", "3.idx": "SETE> 1.0\n<CIENTOS 1.0\n"})
    found = [Path(hit.file).name for word in ("testamento", "שלום", "setecientos") for hit in index.search(word).hits]
    assert found == ["1.txt", "2.txt", "3.idx"]


def test_a_hit_shows_the_words_around_it(add):
    long = "relleno " * 30 + "vendió, por 12 reales, la viña " + "relleno " * 30
    index = add(
        {
            "a.txt": f"antes\f{long}\fdespués 今將田地出賣",
            "b.idx": "DE 0.9\nCASA 0.2\nLA 0.9\nCOSA 0.1\nOTRA 0.9\n" + "RELLENO 1\n" * 20 + "SU 1\nCASA 0.8\n",
        }
    )
    around = "relleno " * 4 + "vendió, por 12 reales, la viña" + " relleno" * 5
    assert [hit.context for hit in index.search("reales").hits] == [around]
    assert [(hit.words, hit.context) for hit in index.search("田地").hits] == [("田地", "después 今將田地出賣")]
    assert index.search("casa").hits[0].context.endswith("RELLENO SU CASA")
    assert index.search("cosa").hits[0].context.startswith("DE LA OTRA")


def test_the_words_around_survive_replacing_and_merging(add, monkeypatch):
    monkeypatch.setattr(index_writer, "SEGMENT_SPOTS", 30)
    chance, texts = random.Random(0), {}
    for number in range(20):
        name = chance.choice("abcdefgh") + ".txt"
        texts[name] = f"año {number} carta" + " ñ" * chance.randrange(5)
        index = add({name: f"portada\f{texts[name]}\f\ffin"})
        assert {Path(hit.file).name: hit.context for hit in index.search("carta").hits} == texts
