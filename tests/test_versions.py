import json

import pytest

from notula import InputError
from notula.versions import StoredFormat

TUNES = StoredFormat(
    "tune book",
    version=4,
    name="tunes",
    migrations={1: lambda old: {"names": [old["name"]]}, 3: lambda old: old | {"count": len(old["names"])}},
)


def test_a_stamped_record_comes_back():
    stamped = TUNES.stamp({"names": [], "version": 1})
    assert list(stamped.items()) == [("format", "tunes"), ("version", 4), ("names", [])]
    assert TUNES.parse("book", json.dumps(stamped)) == stamped


@pytest.mark.parametrize("old", [{"version": 1, "name": "Jig"}, {"version": 2, "names": ["Jig"]}])
def test_an_old_record_takes_every_later_step(old):
    assert TUNES.upgrade("book", {"format": "tunes"} | old) == TUNES.stamp({"names": ["Jig"], "count": 1})


def test_a_later_version_is_named():
    with pytest.raises(InputError, match="book: the model needs a newer Notula: it is of version 2,"):
        StoredFormat("model", 1, version_key="format").check("book", {"format": 2})


@pytest.mark.parametrize(
    "text",
    ["", "[]", "[" * 10**5, '{"format": "other", "version": 9}']
    + [f'{{"format": "tunes", "version": {version}}}' for version in ("0", "true", '"4"', "null", "1")],
    ids=lambda text: text[:40],
)
def test_anything_else_is_damaged(text):
    with pytest.raises(InputError, match="not a Notula tune book, or a damaged one"):
        TUNES.parse("book", text)
