import random
import re
from collections import Counter

import pytest
from lxml import etree

from notula.deeds import formats
from notula.deeds.corpus import load
from notula.deeds.formats import read_file, transcript
from notula.deeds.formats.hyphens import Break
from notula.errors import InputError
from notula.words import words_in


def page_xml(body):
    return f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"><Page>{body}</Page></PcGts>'


def reading(text, **given):
    attributes = " ".join(f'{name}="{value}"' for name, value in given.items())
    return f"<TextEquiv {attributes}><PlainText>{text}</PlainText><Unicode>{text}</Unicode></TextEquiv>"


def alto(*lines):
    return (
        "<alto><Layout><Page>" + "".join(f"<TextLine>{line}</TextLine>" for line in lines) + "</Page></Layout></alto>"
    )


def hocr(body):
    return f"<html><body><div class='ocr_page'><span class='ocr_line'>{body}</span></div></body></html>"


TSV = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def spots(path, prune=0.0):
    corpus = load([path], prune=prune)
    return [(corpus.words[int(w)], round(float(p), 3)) for w, p in zip(corpus.word, corpus.probability, strict=True)]


SAME_WORDS = {
    "two.idx": "AÑO 0.9\nVENTA 0.5\n",
    "windows.idx": "\ufeffAÑO 0.9\r\nVENTA 5e-1\r\n\r\n",
    "typed.idx": "# a note\nword\tprobability\n  año,\t0,9 \n 1.0\n<Venta   .5",
    "index.txt": "AÑO 0.9\nVENTA 0.5\n",
    "six.idx": "p.1.l1 VENTA 0.5 40 70 100\np.1.l1 AÑO 0.9 1 30 100\n",
    "seven.idx": "p10 VENTA 0.5 1 2 3 4\np2 AÑO 0.9 1 2 3 4\n",
    "words.xml": page_xml(
        f"<TextRegion><TextLine><Word>{reading('Año', conf=0.9)}</Word><Word>{reading('vénta.')}</Word>"
        f"{reading('Año venta', conf=0.5)}</TextLine>{reading('Año venta')}</TextRegion>"
    ),
    "ordered.xml": page_xml(
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="a"/><RegionRefIndexed index="0" '
        'regionRef="b"/></OrderedGroup></ReadingOrder><TextRegion id="a">'
        + reading("renta", index=2)
        + reading("venta", index=1, conf=0.5)
        + '</TextRegion><TableRegion id="b"><TableCell><TextLine>'
        + reading("año", conf=0.9)
        + "</TextLine></TableCell></TableRegion>"
    ),
    "substituted.alto": alto(
        '<String CONTENT="an\u0303o" WC="0.9"><ALTERNATIVE>uno</ALTERNATIVE></String>'
        '<String CONTENT="ven" SUBS_TYPE="HypPart1" SUBS_CONTENT="venta" WC="0.5"/><HYP CONTENT="-"/>',
        '<String CONTENT="ta" SUBS_TYPE="HypPart2" SUBS_CONTENT="venta"/>',
    ),
    "hyphen.xml": alto(
        '<String CONTENT="año" WC=".9"/><String CONTENT="ven" WC=".5"/><HYP/>', '<String CONTENT="ta"/>'
    ),
    "loose.html": hocr(
        "<span class=ocrx_word title='x_wconf 90'><em>a&ntilde;o</em></span><br>"
        "<span class=ocrx_word title='bbox 1 2 3 4, x_confs 0.4 0.6'><ins>venta</ins><del>renta</del></span>"
    ),
    "page.tsv": TSV + '1\t1\t0\t0\t0\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t90\t"año\n'
    "5\t1\t1\t1\t1\t2\t0\t0\t9\t9\t95\t \n5\t1\t1\t1\t1\t3\t0\t0\t9\t9\t50.0\tventa\n",
}


@pytest.mark.parametrize("name", SAME_WORDS)
def test_every_format_gives_the_same_words(saved, name):
    assert spots(saved(name, SAME_WORDS[name])) == [("AÑO", 0.9), ("VENTA", 0.5)]


def test_plain_text_has_pages_and_mends_broken_words(saved):
    found = read_file(saved("a.txt", "Carta de pa-\ngo, 1723 Puerto\nReal\f\fl'église\f"))
    assert found.pages == ["1", "2", "3"]
    assert found.spots["word"].to_list() == ["CARTA", "DE", "PAGO", "1723", "PUERTO", "REAL", "L", "EGLISE"]
    assert found.spots["page"].to_list() == [0] * 6 + [2] * 2


def test_scored_readings_of_a_word_share_its_position(saved):
    word = "<Word>" + reading("venta", conf=0.7) + reading("renta", conf=0.3) + "</Word>"
    found = read_file(saved("a.xml", page_xml(f"<TextRegion><TextLine>{word}</TextLine></TextRegion>")))
    assert sorted(found.spots.select("word", "position").rows()) == [("RENTA", 0), ("VENTA", 0)]


def test_low_line_confidences_do_not_empty_a_page(saved):
    line = "<TextLine>" + reading("carta de pago", conf=0) + "</TextLine>"
    assert len(spots(saved("a.xml", page_xml(f"<TextRegion>{line}</TextRegion>")), prune=0.1)) == 3


def test_an_index_is_never_taken_for_a_compressed_file(saved):
    assert spots(saved("a.idx", "x^ 1\nB 0.5\n")) == [("X", 1), ("B", 0.5)]


def test_a_folder_is_read_in_page_order_and_each_page_once(saved, tmp_path):
    for number, word in (10, "diez"), (2, "dos"):
        saved(f"deed/page/{number}.xml", page_xml(f"<TextRegion>{reading(word)}</TextRegion>"))
        saved(f"deed/alto/{number}.xml", alto(f'<String CONTENT="{word}"/>'))
        saved(f"deed/{number}.txt", word)
    for name, text in ("mets.xml", "<mets/>"), ("2.jpg", b"\xff\xd8"), ("._2.txt", b"\xff"):
        saved(f"deed/{name}", text)
    assert spots(tmp_path / "deed") == [("DOS", 1), ("DIEZ", 1)]


BAD = {
    "above.idx": ("A 0.5\n\nB 1.5\n", 'line 3: the probability "1.5" is not a number from 0 to 1'),
    "below.idx": ("A -0.1\n", "line 1: the probability"),
    "nan.idx": ("A 0.5\nB nan\n", "line 2: the probability"),
    "short.idx": ("A 0.5\nB\n", 'line 2: expected WORD PROBABILITY, found "B"'),
    "mixed.idx": ("p A 0.5 1 2 3 4\np.l A 0.5 1 2 3\n", "line 2: expected PAGE WORD"),
    "box.idx": ("p A 0.5 1 2 x 4\n", "line 1: expected PAGE WORD"),
    "latin.idx": ("A 1\nAÑO 0.5\n".encode("latin-1"), "line 2: not UTF-8"),
    "scan.png": (b"\x89PNG\r\n", "not UTF-8 text"),
    "cut.xml": ("<alto>\n<Page>", "not well-formed XML at line 2"),
    "cut.hocr": (hocr("word")[:-30], "cut short"),
    "other.xml": ("<tei/>", "neither PAGE XML, ALTO nor hOCR"),
    "conf.xml": (alto('\n<String CONTENT="a" WC="95"/>'), 'line 2: the confidence "95" is not a number from 0 to 1'),
    "where.xml": (alto('<String CONTENT="a" HPOS="inf" VPOS="1" WIDTH="1" HEIGHT="1"/>'), "not coordinates"),
    "entity.xml": ('<!DOCTYPE alto [<!ENTITY e SYSTEM "other.txt">]><alto>&e;</alto>', "declares XML entities"),
    "deep.xml": (page_xml("<TextRegion>" * 5000 + "</TextRegion>" * 5000), "depth"),
    "deep.hocr": (hocr("<span>" * 5000 + "</span>" * 5000), "depth"),
    "header.tsv": ("a\tb\n", "line 1: not the header"),
    "row.tsv": (TSV + "5\t1\n", "line 2: not a row"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_are_named_with_their_line(saved, name):
    with pytest.raises(InputError, match=f"{re.escape(name)}: .*{BAD[name][1]}"):
        load([saved(name, BAD[name][0])])


def test_oversized_files_are_refused(saved, monkeypatch):
    monkeypatch.setattr(formats, "MAX_TRANSCRIPT_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read_file(saved("a.txt", "word " * 3))


def test_damaged_files_are_read_or_refused_but_never_crash(saved):
    chance, outcomes = random.Random(0), Counter()
    for name, text in list(SAME_WORDS.items()) * 40:
        data = bytearray(text.encode())
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 3)] = chance.choice(
                [b"", b" ", b"\n", b"\t", b"-", b"9", b"<", b"\0", b"."]
            )
        try:
            outcomes[all(0 <= probability <= 1 for _, probability in spots(saved(name, bytes(data))))] += 1
        except InputError:
            outcomes["refused"] += 1
    assert set(outcomes) == {True, "refused"}


def main_text(path):
    """A sample's text by the bluntest means that suit its format."""
    text = path.read_text()
    if path.suffix == ".idx":
        return " ".join(line.split()[-5 if "six" in path.name else 0] for line in text.splitlines())
    if path.suffix == ".tsv":
        return " ".join(line.split("\t")[-1] for line in text.splitlines()[1:])
    if path.suffix != ".xml":
        text = re.sub(r"<del.*?</del>|<span class='ocrx_cinfo' id='choice.*?</span>", "", text[text.index("<body") :])
        return "".join(etree.HTML(text.replace("</span>", "</span> ")).itertext())
    root = etree.parse(path)
    lines = (
        min(e, key=lambda r: r.get("index", ""))
        for line in root.iter("{*}TextLine")
        if (e := line.findall("{*}TextEquiv"))
    )
    return " ".join(
        [*(line.findtext("{*}Unicode") for line in lines), *(s.get("CONTENT") for s in root.iter("{*}String"))]
    )


def test_every_sample_gives_its_words_once_each(shared, monkeypatch):
    # A word that may be broken is kept both whole and in parts, which is tested elsewhere.
    monkeypatch.setattr(transcript, "break_between", lambda line, next_line: Break.NONE)
    samples = [path for path in (shared / "data/deeds/formats").glob("*/*") if path.suffix not in (".txt", ".csv")]
    assert len(samples) >= 29
    for path in samples:
        found, expected = [word for word, _ in spots(path)], words_in(main_text(path))
        # Letters are compared, since mending a broken word joins two into one.
        letters, wanted = Counter("".join(found)), Counter("".join(expected))
        assert ((letters - wanted) + (wanted - letters)).total() <= 0.002 * wanted.total(), path.name
        assert 0.88 * len(expected) <= len(found) <= len(expected), path.name
