import zipfile

import pytest

from notula import InputError, xml_input
from notula.notation.musicxml_input import read_musicxml


def test_entities_are_neither_fetched_nor_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    entities = f'<!ENTITY outer SYSTEM "{(tmp_path / "private.txt").as_uri()}"><!ENTITY inner "many words">'
    (tmp_path / "a.musicxml").write_text(f"<!DOCTYPE s [{entities}]><s>a&outer;b&inner;c&amp;</s>")
    assert "".join(read_musicxml(tmp_path / "a.musicxml").itertext()) == "abc&"


def test_deep_nesting_is_refused(tmp_path):
    (tmp_path / "a.xml").write_text("<a>" * 300 + "</a>" * 300)
    with pytest.raises(InputError, match="depth"):
        read_musicxml(tmp_path / "a.xml")


def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", " " * 3_000_000)
    monkeypatch.setattr(xml_input, "MOST_BYTES", 2_000_000)
    with pytest.raises(InputError, match="more than 2 MB"):
        read_musicxml(tmp_path / "a.mxl")
