"""Every kind of file gives its pages' pixels."""

import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from pictures import picture, save
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import AppendingTiffWriter

import notula
from notula.reader.recognise.files import list_pages, load_pages


def pixels_of(*paths):
    return [loaded.pixels for loaded in load_pages(list_pages(paths, None))]


def assert_pages(path, letters, tolerance=0):
    pages = pixels_of(path)
    assert len(pages) == len(letters)
    for pixels, letter in zip(pages, letters, strict=True):
        assert np.abs(pixels.astype(int) - np.asarray(picture(letter))).mean() <= tolerance


def pitches(source):
    return "".join(note.pitch[0].lower() for note in notula.read(source).notes)


@pytest.mark.parametrize("suffix", ["jp2", "j2k", "gif", "avif", "pgm", "jfif", "pcx", "tga", "sgi", "dds", "bmp"])
def test_whatever_pillow_opens_is_read_whatever_its_name(tmp_path, suffix):
    path = save(tmp_path / f"page.{suffix}", "g")
    assert_pages(path, "g", tolerance=1)
    assert_pages(path.rename(tmp_path / "page"), "g", tolerance=1)


@pytest.mark.parametrize("suffix", ["gif", "png", "tif"])
def test_frames_are_pages(tmp_path, suffix):
    size = picture("g").size
    first, second = picture("g"), Image.new("L", size, 200)
    first.copy().save(tmp_path / f"book.{suffix}", save_all=True, append_images=[second])
    assert np.array_equal(pixels_of(tmp_path / f"book.{suffix}"), [first, second])


def test_a_phones_preview_is_not_a_page(tmp_path):
    assert_pages(save(tmp_path / "photo.mpo", "gc"), "g", tolerance=1)


def test_a_sideways_heic_is_read_upright():
    path = Path(__file__).with_name("sideways.heic")
    (pixels,) = pixels_of(path)
    assert pixels.shape[1] > pixels.shape[0]
    assert pitches(path) == "g" * 9


def test_postscript_is_refused_and_never_run(tmp_path, monkeypatch):
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: pytest.fail("a program was started"))
    with pytest.raises(notula.InputError, match="PostScript is not read"):
        notula.read(save(tmp_path / "page.eps", "g").rename(tmp_path / "page.png"))


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_page_is_turned_as_a_viewer_turns_it(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"page.{suffix}"
    picture("g").copy().save(path, exif=exif)
    with path.open("rb") as file:
        assert np.array_equal(pixels_of(path)[0], ImageOps.exif_transpose(Image.open(file)))


@pytest.mark.parametrize(("name", "mode"), [("page.webp", "RGB"), ("page.webp", "RGBA"), ("page.png", "RGB")])
def test_a_large_image_is_decoded_without_pillow_to_the_same_pixels(tmp_path, monkeypatch, name, mode):
    colours = np.random.default_rng(0).integers(0, 256, (700, 40, len(mode)), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(colours).save(tmp_path / name, lossless=True, exif=exif)
    by_pillow = pixels_of(tmp_path / name)
    monkeypatch.setattr("notula.reader.recognise.files.picture._LARGE_PIXELS", 0)
    monkeypatch.setattr("PIL.ImageFile.ImageFile.load", None)
    assert np.allclose(pixels_of(tmp_path / name), by_pillow, atol=1)


@pytest.mark.parametrize("reduced", [{254: 1}, {254: 3}, {254: 4}, {255: 2}])
def test_reduced_copies_and_masks_in_a_tiff_are_not_pages(tmp_path, reduced):
    with (tmp_path / "book.tif").open("w+b") as file, AppendingTiffWriter(file) as tiff:
        for letter in "cg":
            for image, tags in ((picture(letter).reduce(4), reduced), (picture(letter).copy(), {254: 2})):
                image.save(tiff, "TIFF", tiffinfo=tags)
                tiff.newFrame()
    assert_pages(tmp_path / "book.tif", "cg")


@pytest.mark.parametrize("name", ["page.tif", "page.png", "page.jpg", "page.bmp"])
@pytest.mark.parametrize("dpi", [(300, 150), (150, 300)])
def test_unequal_resolutions_are_evened_out(tmp_path, name, dpi):
    width, height = picture("g").size
    picture("g").resize((width * dpi[0] // 150, height * dpi[1] // 150)).save(tmp_path / name, dpi=dpi)
    assert np.allclose(pixels_of(tmp_path / name)[0].shape, (2 * height, 2 * width), atol=1)


def test_a_fax_is_read(tmp_path):
    song = Path(__file__).parents[3] / "examples/song.pdf"
    page = Image.fromarray(pixels_of(song)[0])  # at 300 dpi
    fax = page.resize((page.width * 204 // 300, page.height * 98 // 300), Image.BOX)
    fax = fax.point(lambda value: 255 * (value > 200)).convert("1")
    fax.save(tmp_path / "fax.tif", dpi=(204, 98), compression="group3")
    assert sorted(pitches(tmp_path / "fax.tif")) == sorted(pitches(song))


@pytest.mark.parametrize("padding", [bytes(300_000), b"<html>Thank you for your download</html>" * 999])
def test_a_padded_pdf_is_read(tmp_path, padding):
    path = save(tmp_path / "page.pdf", "g")
    plain = pixels_of(path)
    path.write_bytes(path.read_bytes() + padding)
    assert np.array_equal(pixels_of(path), plain)


def test_a_pdf_cut_after_an_earlier_end_marker_is_truncated(tmp_path):
    with pikepdf.open(save(tmp_path / "plain.pdf", "cde")) as pdf:
        pdf.save(tmp_path / "web.pdf", linearize=True)  # which has a first %%EOF near its start
    content = (tmp_path / "web.pdf").read_bytes()
    (tmp_path / "web.pdf").write_bytes(content[:3000].ljust(len(content), b"\0"))
    with pytest.raises(notula.InputError, match="truncated"):
        pixels_of(tmp_path / "web.pdf")


def test_music_in_a_form_field_is_drawn(tmp_path):
    with pikepdf.open(save(tmp_path / "plain.pdf", "g")) as pdf:
        page = pdf.pages[0]
        look = pikepdf.Dictionary(N=page.as_form_xobject())
        names = {"Subtype": pikepdf.Name.Widget, "FT": pikepdf.Name.Btn}
        button = pdf.make_indirect(pikepdf.Dictionary(**names, AP=look, F=4, Ff=1 << 16, Rect=page.MediaBox, T="a"))
        look.N.write(look.N.read_bytes())
        page.Contents, page.Annots = pdf.make_stream(b""), [button]
        pdf.Root.AcroForm = pikepdf.Dictionary(Fields=[button])
        pdf.save(tmp_path / "form.pdf")
    assert pitches(tmp_path / "form.pdf") == "g" * 9


def test_threads_draw_pdfs_one_at_a_time(tmp_path, monkeypatch):
    import pypdfium2

    paths = [save(tmp_path / f"{letter}.pdf", letter * 2) for letter in "cdefgab"]
    alone = [pixels_of(path) for path in paths]
    render, drawing, most = pypdfium2.PdfPage.render, [], []

    def counted_render(page, **options):
        drawing.append(page)
        bitmap = render(page, **options)
        most.append(len(drawing))
        drawing.remove(page)
        return bitmap

    monkeypatch.setattr(pypdfium2.PdfPage, "render", counted_render)
    with ThreadPoolExecutor(7) as threads:
        assert all(map(np.array_equal, threads.map(pixels_of, paths), alone))
    assert max(most) == 1


def test_threads_read_as_one_does(tmp_path):
    paths = [save(tmp_path / name, name[0]) for name in ("c.pdf", "d.tif", "e.pdf", "f.png")]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(pitches, paths)) == [letter * 9 for letter in "cdef"]


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_a_book_in_natural_order_and_names_what_else_it_holds(tmp_path):
    files = {"book/p10.png": "a", "book/p2.tif": "de", "book/p1.PNG": "c"}
    members = {name: save(tmp_path / name, letters).read_bytes() for name, letters in files.items()}
    litter = {"book/": b"", "__MACOSX/book/._p1.PNG": b"x", "book/Thumbs.db": b"x"}
    path = zip_of(tmp_path / "book.zip", members | litter | {"book/notes.txt": b"x", "more.zip": b"x"})
    assert_pages(path, "cdea")
    (warning,) = (warning for loaded in load_pages(list_pages([path], None)) for warning in loaded.warnings)
    assert warning.message == f"{path}: left out, as not PDFs or images: book/notes.txt, more.zip"


def test_a_zip_that_starts_with_a_pdf_is_not_that_pdf(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.zip", "w", zipfile.ZIP_STORED) as archive:
        archive.write(save(tmp_path / "1.pdf", "c"), "1.pdf")
        archive.write(save(tmp_path / "2.pdf", "d"), "2.pdf")
    assert pitches(tmp_path / "book.zip") == "c" * 9 + "d" * 9


@pytest.mark.parametrize(
    ("marker", "cause"),
    [("reading.json", "saved reading"), ("META-INF/container.xml", "not a PDF"), ("[Content_Types].xml", "not a PDF")],
)
def test_other_formats_that_are_zips_are_not_pages(tmp_path, marker, cause):
    path = zip_of(tmp_path / "x.zip", {marker: b"{}", "pages/1-0.jpg": save(tmp_path / "x.jpg", "g").read_bytes()})
    with pytest.raises(notula.InputError, match=cause):
        notula.read(path)


@pytest.mark.parametrize(
    ("count", "size", "cause"),
    [(0, 1, "no PDFs or images"), (5001, 1, "5000 pages"), (1, 600_000_000, "500 MB"), (30, 400_000_000, "10 GB")],
)
def test_a_zip_has_limits(tmp_path, count, size, cause):
    path = zip_of(tmp_path / "x.zip", {f"{n}.png": b"x" for n in range(count)})
    packed_and_unpacked_sizes = struct.pack("<II", 3, 1)
    path.write_bytes(path.read_bytes().replace(packed_and_unpacked_sizes, struct.pack("<II", 3, size)))
    with pytest.raises(notula.InputError, match=cause):
        notula.read(path)
