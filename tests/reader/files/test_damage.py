"""A damaged page is named, and the pages around it are read."""

import random
import zipfile
import zlib

import pikepdf
import pytest
from pictures import picture, save
from PIL import Image

import notula
from notula.reader.recognise.files import DamagedPage, list_pages, load_pages


def damage_in(*paths):
    """For each page, the message of its damage or None."""
    pages = load_pages(list_pages(paths, None))
    return [page.warning.message if isinstance(page, DamagedPage) else None for page in pages]


def assert_only_page_2_is_damaged(*paths):
    first, second, third = damage_in(*paths)
    assert (first, third) == (None, None)
    assert second and "page 2" in second


def middle_replaced(data, filler):
    third = len(data) // 3
    return data[:third] + filler(third) + data[2 * third :]


HARMS = {
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "partly zeroed": lambda data: middle_replaced(data, bytes),
    "partly random": lambda data: middle_replaced(data, random.Random(0).randbytes),
}


def pdf_with_page_2(folder, change, mode="L"):
    first, *rest = (picture(letter).convert(mode) for letter in "cde")
    first.save(folder / "whole.pdf", save_all=True, append_images=rest)
    with pikepdf.open(folder / "whole.pdf") as pdf:
        change(pdf.pages[1])
        untouched = {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.none}
        pdf.save(folder / "book.pdf", **untouched)
    return folder / "book.pdf"


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("part", ["JPEG image", "deflated image", "content"])
def test_a_broken_stream_of_a_pdf(tmp_path, part, harm):
    def change(page):
        image, deflate = page.Resources.XObject.image, pikepdf.Name.FlateDecode
        if part == "JPEG image":
            image.write(HARMS[harm](image.read_raw_bytes()), filter=pikepdf.Name.DCTDecode)
        elif part == "deflated image":
            image.write(HARMS[harm](zlib.compress(picture("d").tobytes())), filter=deflate)
        else:
            lines = b"".join(b" %d 0 m 9 9 l S" % x for x in range(200))
            page.Contents.write(HARMS[harm](zlib.compress(page.Contents.read_bytes() + lines)), filter=deflate)

    assert_only_page_2_is_damaged(pdf_with_page_2(tmp_path, change))


def test_broken_fax_data_in_a_pdf(tmp_path):
    def change(page):
        image = page.Resources.XObject.image
        image.write(HARMS["partly zeroed"](image.read_raw_bytes()), filter=image.Filter, decode_parms=image.DecodeParms)

    assert_only_page_2_is_damaged(pdf_with_page_2(tmp_path, change, mode="1"))


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.Contents.write(random.Random(0).randbytes(300)),
        lambda page: page.Resources.XObject.__delitem__("/image"),
        lambda page: page.Resources.XObject.image.write(bytes(5000)),
    ],
    ids=["junk for content", "a lost image", "too few pixels"],
)
def test_a_page_that_lost_its_content(tmp_path, change):
    assert_only_page_2_is_damaged(pdf_with_page_2(tmp_path, change))


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.obj.__delitem__("/Contents"),
        lambda page: page.Contents.write(page.Contents.read_bytes() + b" /RemovedWatermark Do"),
        lambda page: page.Contents.write(zlib.compress(b"q Q")[:-4], filter=pikepdf.Name.FlateDecode),
    ],
    ids=["an empty page", "a name that stands for nothing", "no checksum"],
)
def test_a_sloppy_pdf_is_not_damaged(tmp_path, change):
    assert damage_in(pdf_with_page_2(tmp_path, change)) == [None] * 3


@pytest.mark.parametrize(("mode", "compression"), [("L", "tiff_adobe_deflate"), ("L", "tiff_lzw"), ("1", "group4")])
def test_a_broken_frame_of_a_tiff(tmp_path, mode, compression):
    path = tmp_path / "book.tif"
    first, *rest = (picture(letter).convert(mode) for letter in "cde")
    first.save(path, save_all=True, append_images=rest, compression=compression)
    with Image.open(path) as image:
        image.seek(1)
        start, size = image.tag_v2[273][0], image.tag_v2[279][0]
    content = path.read_bytes()
    path.write_bytes(content[:start] + bytes(size) + content[start + size :])
    assert_only_page_2_is_damaged(path)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])  # its directory comes before a frame's data, and after
def test_a_tiff_that_is_cut_short_keeps_its_first_pages(tmp_path, compression):
    path = tmp_path / "book.tif"
    picture("c").copy().save(path, save_all=True, append_images=[picture("c").copy()] * 2, compression=compression)
    path.write_bytes(HARMS["cut short"](path.read_bytes()))
    first, *rest = damage_in(path)
    assert first is None and all(rest)
    assert "truncated or damaged from page" in rest[-1]


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_one_damaged_file_among_several(tmp_path, suffix, harm):
    paths = [save(tmp_path / f"{letter}.{suffix}", letter) for letter in "cde"]
    paths[1].write_bytes(HARMS[harm](paths[1].read_bytes()))
    assert_only_page_2_is_damaged(*paths)


def test_a_jpeg_with_padding_before_its_end_is_whole(tmp_path):
    path = save(tmp_path / "page.jpg", "c")
    path.write_bytes(path.read_bytes()[:-2] + bytes(900) + b"\xff\xd9")
    assert damage_in(path) == [None]


def test_a_broken_member_of_a_zip(tmp_path):
    pages = [save(tmp_path / f"{letter}.png", letter) for letter in "cde"]
    with zipfile.ZipFile(path := tmp_path / "book.zip", "w") as archive:
        for page in pages:
            archive.write(page, page.name)
    path.write_bytes(path.read_bytes().replace(pages[1].read_bytes(), HARMS["zeroed"](pages[1].read_bytes())))
    assert damage_in(path) == [None, f"{path}: page 2, d.png: its data in the zip is damaged", None]


def test_a_score_tells_of_its_damaged_page(tmp_path):
    paths = [save(tmp_path / f"{letter}.pdf", letter) for letter in "cde"]
    paths[1].write_bytes(HARMS["cut short"](paths[1].read_bytes()))
    score = notula.read(paths)
    assert "".join(note.pitch[0] for note in score.notes[::9]) == "CE"
    assert [(warning.kind, warning.page) for warning in score.warnings] == [("damaged_page", 2)]
    assert score.warnings[0].message == f"{paths[1]}: the PDF is truncated (page 2 of the input)"


def test_nothing_but_damage_fails_with_its_causes(tmp_path):
    (tmp_path / "a.png").write_bytes(b"")
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    with pytest.raises(notula.InputError, match=r"a\.png: the file is empty; .*b\.pdf: the PDF is truncated"):
        notula.read([tmp_path / "a.png", tmp_path / "b.pdf"])


def test_a_missing_file_among_several_is_no_page(tmp_path):
    with pytest.raises(notula.InputError, match="no such file"):
        notula.read([save(tmp_path / "a.png", "c"), tmp_path / "b.png"])


@pytest.mark.parametrize("suffix", ["pdf", "tif", "gif", "jp2", "webp", "zip"])
def test_any_damage_is_told_as_damage(tmp_path, suffix):
    path = tmp_path / f"page.{suffix}"
    small = picture("c").crop((0, 0, 400, 100))
    if suffix == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("1.png", "w") as member:
            small.save(member, "PNG")
    else:
        small.save(path, **({"compression": "tiff_lzw"} if suffix == "tif" else {}))
    whole, rng = path.read_bytes(), random.Random(0)
    for _ in range(25):
        place = rng.choice([rng.randrange(len(whole)), len(whole) - rng.randrange(4, 150)])
        path.write_bytes(whole[:place] + rng.randbytes(4) + whole[place + 4 :])
        try:
            assert damage_in(path)
        except notula.InputError as error:
            assert error.source == path
