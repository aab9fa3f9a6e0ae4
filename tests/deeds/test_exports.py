"""Exports as Transkribus, eScriptorium and OCR-D lay them out: each page counts once, and in its place."""

import random
import shutil
import zipfile
from pathlib import Path

import pytest

from notula.deeds import archives
from notula.deeds.corpus import load
from notula.deeds.index import update_index
from notula.deeds.search import Index
from notula.deeds.sources import documents_in
from notula.errors import InputError

TEXTS = ["carta primera", "carta segunda", "carta tercera"]
NAMES = ["zeta", "mañana 2", "alfa"]  # so that only METS gives the order


def page_xml(text):
    line = f"<TextLine><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
    return f"<PcGts><Page><TextRegion>{line}</TextRegion></Page></PcGts>"


def alto(text):
    return f'<alto><Layout><Page><TextLine><String CONTENT="{text}"/></TextLine></Page></Layout></alto>'


def mets(pages, *, transkribus=False, attribute="xlink:href"):
    """`pages` holds the addresses of each page's files."""
    addresses = [address for page in pages for address in page]
    files = "".join(
        f'<m:file ID="f{i}" MIMETYPE="application/xml"><m:FLocat {attribute}="{address}"/></m:file>'
        for i, address in enumerate(addresses)
    )
    pointer = '<m:fptr><m:area FILEID="f{}"/></m:fptr>' if transkribus else '<m:fptr FILEID="f{}"/>'
    divisions = []
    for order, page in enumerate(pages, 1):
        kind = f'TYPE="SINGLE_PAGE" ORDER="{order}"' if transkribus else 'TYPE="page"'
        divisions.append(f"<m:div {kind}>{''.join(pointer.format(addresses.index(a)) for a in page)}</m:div>")
    return (
        '<m:mets xmlns:m="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<m:fileSec><m:fileGrp>{files}</m:fileGrp></m:fileSec>"
        '<m:structMap TYPE="LOGICAL"><m:div TYPE="volume"/></m:structMap>'
        f'<m:structMap TYPE="{"MANUSCRIPT" if transkribus else "physical"}">'
        f"<m:div>{''.join(divisions[::-1] if transkribus else divisions)}</m:div></m:structMap></m:mets>"
    )


def each(name, form, names=("0001", "0002", "0010")):
    return {name.format(stem): form(text) for stem, text in zip(names, TEXTS, strict=True)}


def transkribus(folder="7/Title"):
    listed = [[f"{name}.jpg", f"page/{name}.xml", f"/alto/{name}.xml"] for name in NAMES]
    return {
        "log.txt": "carta exported",
        f"{folder}.txt": "\n".join(TEXTS),
        f"{folder}/mets.xml": mets(listed, transkribus=True),
        f"{folder}/metadata.xml": "<trpDocMetadata/>",
        **each(folder + "/page/{}.xml", page_xml, NAMES),
        **each(folder + "/alto/{}.xml", alto, NAMES),
        **each(folder + "/txt/{}.txt", str, NAMES),
    }


def escriptorium(folder, form):
    listed = mets([[f"{name}.png", f"{name}.xml"] for name in NAMES])
    return {f"{folder}METS.xml": listed, **each(folder + "{}.xml", form, NAMES)}


EXPORTS = {
    "Transkribus": transkribus(),
    "eScriptorium": escriptorium("", alto) | {"__MACOSX/alfa.xml": "\0"},
    "eScriptorium twice": escriptorium("export_doc4_libro_alto_202401011200/", alto)
    | escriptorium("export_doc4_libro_pagexml_202401011201/", page_xml),
    "OCR-D bag": {
        "bagit.txt": "carta BagIt",
        "manifest-sha512.txt": "carta",
        "data/mets.xml": mets([[f"SEG/s{i}.xml", f"file:///data/ONE/o{i}", f"TWO/t%20{i}.xml"] for i in "cba"]),
        **each("data/SEG/s{}.xml", lambda text: page_xml(""), "cba"),
        **each("data/ONE/o{}", lambda text: page_xml("carta errada"), "cba"),
        **each("data/TWO/t {}.xml", page_xml, "cba"),
    },
    "METS 2 under another name": {"PPN1.xml": mets([[f"{name}.xml"] for name in NAMES], attribute="LOCREF")}
    | each("{}.xml", alto, NAMES),
    "OCR-D without METS": each("OCR-D-GT-SEG-LINE/OCR-D-GT-SEG-LINE_{}.xml", page_xml)
    | each("OCR-D-OCR-TESS/OCR-D-OCR-TESS_{}.xml", lambda text: page_xml("carta errada"))
    | each("OCR-D-BIN/OCR-D-BIN_{}.xml", lambda text: page_xml("")),
    "format folders": each("GT-ALTO/{}.xml", alto) | each("GT-PAGE/{}.xml", page_xml),
    "named format folders": each("vol_alto/{}.xml", alto) | each("vol_page/{}.xml", page_xml),
    "format endings": each("{}.alto.xml", alto) | each("{}_page.xml", page_xml) | each("{}.gt.txt", str),
    "folders of any name": each("uno/{}.xml", alto) | each("dos/{}.xml", page_xml) | each("tres/{}.txt", str),
}


def save(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


def pages_of(document):
    corpus = load([document], with_text=True)
    return corpus.divided(range(len(corpus.pages))).openings()


@pytest.fixture
def hits(tmp_path):
    def index_and_search(*inputs, query="carta"):
        update_index(tmp_path / "index", inputs)
        found = Index(tmp_path / "index").search(query).hits
        return [Path(hit.file).relative_to(tmp_path.resolve()).as_posix() for hit in found]

    return index_and_search


@pytest.mark.parametrize("name", ["export", "export.zip"])
@pytest.mark.parametrize("layout", EXPORTS)
def test_each_page_counts_once_and_in_order(tmp_path, hits, layout, name):
    export = save(tmp_path / name, EXPORTS[layout])
    assert pages_of(export) == TEXTS
    assert len(hits(export)) == 3
    assert update_index(tmp_path / "index", [export]) == (0, 3, 3)


@pytest.mark.parametrize("folders", [("barrio", "barrio alto"), ("uno", "dos")])
def test_other_pages_of_the_same_name_stay_apart(tmp_path, folders):
    files = each(folders[0] + "/{}.xml", page_xml) | each(folders[1] + "/{}.xml", lambda text: alto(f"otra {text[6:]}"))
    assert len(pages_of(save(tmp_path, files))) == 6


def test_a_zip_beside_its_unpacked_folder_counts_once(tmp_path, hits):
    save(tmp_path / "in" / "download.zip", transkribus())
    save(tmp_path / "in" / "work", transkribus() | {"7/Title/page/alfa.xml": page_xml("carta corregida")})
    assert pages_of(tmp_path / "in") == [*TEXTS[:2], "carta corregida"]
    assert documents_in(tmp_path / "in") == [tmp_path / "in" / "work"]
    assert len(hits(tmp_path / "in")) == 3


def test_copies_that_are_indexed_one_after_another_count_once(tmp_path, hits):
    export = save(tmp_path / "export", EXPORTS["format folders"])
    hits(export / "GT-ALTO")
    assert hits(export / "GT-PAGE") == [f"export/{name}" for name in each("GT-PAGE/{}.xml", str)]
    assert len(hits(save(tmp_path / "backup.zip", EXPORTS["format folders"]))) == 3


def test_a_renamed_folder_moves_its_hits_also_those_of_an_edited_page(tmp_path, hits):
    hits(save(tmp_path / "old", each("{}.txt", str)))
    (tmp_path / "old").rename(tmp_path / "new")
    (tmp_path / "new" / "0002.txt").write_text("carta corregida")
    assert hits(tmp_path / "new") == ["new/0001.txt", "new/0002.txt", "new/0010.txt"]
    (tmp_path / "new" / "0010.txt").rename(tmp_path / "new" / "0003.txt")
    assert hits(tmp_path / "new", query="tercera") == ["new/0003.txt"]


def test_a_deleted_bundle_is_not_taken_for_a_renamed_one(tmp_path, hits):
    hits(save(tmp_path / "old", each("{}.txt", str) | {"0000.txt": ""}))
    shutil.rmtree(tmp_path / "old")
    assert len(hits(save(tmp_path / "new", each("{}.txt", "otra {}".format) | {"0000.txt": ""}))) == 6


def test_mets_counts_pages_without_text_and_names_lost_ones(tmp_path):
    listed = mets([["cover.jpg"], ["b.xml"], ["a.xml"]])
    export = save(tmp_path / "export", {"mets.xml": listed, "a.xml": alto("dos"), "b.xml": alto("uno")})
    assert pages_of(export) == pages_of(export / "mets.xml") == ["", "uno", "dos"]
    save(export, {"added.xml": alto("tres")})
    assert pages_of(export) == ["", "uno", "dos", "tres"]
    (export / "b.xml").unlink()
    with pytest.raises(InputError, match=r'mets\.xml: page 2 \("b\.xml"\) is missing'):
        pages_of(export)


def test_mets_in_another_encoding_is_followed_too(tmp_path):
    export = save(tmp_path, {"a.xml": alto("dos"), "b.xml": alto("uno")})
    (export / "METS.xml").write_text(mets([["b.xml"], ["a.xml"]]), encoding="utf-16")
    assert pages_of(export) == ["uno", "dos"]


def test_mets_leads_to_no_file_outside_its_folder(tmp_path):
    save(tmp_path, {"private.txt": "secreto"})
    listed = mets([["../private.txt", "a.xml"], [str(tmp_path / "private.txt"), "b.xml"]])
    export = save(tmp_path / "export", {"mets.xml": listed, "a.xml": alto("uno"), "b.xml": alto("dos")})
    assert pages_of(export) == ["uno", "dos"]


def test_each_document_of_a_folder_or_zip(tmp_path):
    job = save(tmp_path / "job.zip", transkribus("job/7/Title") | transkribus("job/8/Other"))
    assert documents_in(job) == [job / "job/7/Title", job / "job/8/Other"]
    assert pages_of(documents_in(job)[1]) == TEXTS
    assert [path.stem for path in documents_in(job / "job/7/Title")] == NAMES
    loose = save(tmp_path / "loose", EXPORTS["format folders"] | {"photos/a.jpg": ""})
    assert [path.name for path in documents_in(loose)] == ["0001.xml", "0002.xml", "0010.xml", "photos"]


def test_linked_folders_are_read_and_loops_end(tmp_path):
    save(tmp_path / "elsewhere", each("{}.txt", str))
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "loop").symlink_to(tmp_path / "bundle")
    assert pages_of(tmp_path / "bundle") == TEXTS


def test_zips_that_cannot_be_read_are_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="a zip within a zip"):
        pages_of(save(tmp_path / "outer.zip", {"inner.zip": "x"}))
    with pytest.raises(InputError, match="no recogniser's output"):
        pages_of(save(tmp_path / "images.zip", {"1.jpg": "x"}))
    monkeypatch.setattr(archives, "FREE_EXPANSION", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        pages_of(save(tmp_path / "large.zip", {"1.txt": " " * 10**6}))


def test_damaged_zips_are_read_or_refused_but_never_crash(tmp_path):
    chance, refused = random.Random(0), 0
    sound = save(tmp_path / "sound.zip", EXPORTS["eScriptorium"]).read_bytes()
    for number in range(150):
        data = bytearray(sound)
        data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / f"{number}.zip").write_bytes(data)
        try:
            assert set(pages_of(tmp_path / f"{number}.zip")) <= {*TEXTS, ""}
        except InputError:
            refused += 1
    assert 0 < refused < 150
