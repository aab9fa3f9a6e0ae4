"""Find the broken streams of a PDF's page. PDFium draws what it can of them, and says nothing."""

import warnings
import zlib
from io import BytesIO
from typing import BinaryIO

import pikepdf
from PIL import Image

from notula.reader.recognise.files.fax_damage import has_broken_codes
from notula.reader.recognise.files.jpeg_damage import has_lost_data

_BROKEN_CONTENT = "its drawing instructions are broken"
_BROKEN_IMAGE = "its image is broken"
_LOGO_PIXELS = 300  # an image that is no longer than this on either side is not worth losing the page for
_MOST_NESTING = 16  # of forms within forms
_BLOCK_BYTES = 1 << 14  # inflated at a time, to at most a thousand times that
_FLUSHED = b"\x00\x00\xff\xff"  # some writers end deflated data so, without a last block
_JPEG_START, _JPEG_2000_END = b"\xff\xd8", b"\xff\xd9"
_GENERAL_FILTERS = {"/FlateDecode", "/LZWDecode", "/ASCII85Decode", "/ASCIIHexDecode", "/RunLengthDecode"}
_FULL_NAMES = {"/Fl": "/FlateDecode", "/DCT": "/DCTDecode", "/CCF": "/CCITTFaxDecode"}
_COLOUR_COMPONENTS = {"/DeviceRGB": 3, "/DeviceCMYK": 4}

warnings.filterwarnings("ignore", "Unexpected end of stream", module=r"pikepdf\.")  # it is told as damage or harmless


class _Damage(Exception):
    """Carries the words for what is broken."""


class DamageFinder:
    def __init__(self, file: BinaryIO, page_count: int) -> None:
        self._pdf: pikepdf.Pdf | None = None
        self._pages: list[pikepdf.Page] = []
        self._repaired = False
        self._checked: set[tuple[int, int]] = set()  # objects of the page in hand
        try:
            file.seek(0)
            self._pdf = pikepdf.open(file, access_mode=pikepdf.AccessMode.stream)
            self._pages = list(self._pdf.pages)
            self._repaired = bool(self._pdf.get_warnings())
        except (pikepdf.PdfError, pikepdf.PasswordError, RuntimeError, ValueError):
            pass
        if len(self._pages) != page_count:  # the two libraries repaired the file differently
            self._pages = []

    def find(self, index: int, *, drawn_blank: bool) -> str | None:
        """What is broken on this page, if anything.

        Many sound PDFs break small rules, so those count only on a page that came out blank.
        """
        if not self._pages:
            return _BROKEN_CONTENT if drawn_blank else None
        self._checked.clear()
        try:
            self._check_page(self._pages[index], drawn_blank)
        except _Damage as damage:
            return str(damage)
        except (pikepdf.PdfError, RuntimeError, TypeError, ValueError, AttributeError):
            return _BROKEN_CONTENT if drawn_blank else None
        return None

    def close(self) -> None:
        if self._pdf is not None:
            self._pdf.close()

    def _complaints(self) -> list[str]:
        """What qpdf has warned of since it was last asked."""
        return self._pdf.get_warnings() if self._pdf is not None else []

    def _check_page(self, page: pikepdf.Page, drawn_blank: bool) -> None:
        self._complaints()
        contents = page.obj.get("/Contents")
        if contents is None:  # an empty page, or one whose content was destroyed
            if drawn_blank and (self._repaired or self._complaints()):
                raise _Damage(_BROKEN_CONTENT)
            return
        streams = list(contents) if isinstance(contents, pikepdf.Array) else [contents]
        self._check_drawing(page.obj, streams, page.obj.get("/Resources"), drawn_blank, depth=0)

    def _check_drawing(
        self, owner: pikepdf.Object, streams: list, resources: pikepdf.Object | None, drawn_blank: bool, depth: int
    ) -> None:
        """Check the content of a page or form, and the images and forms that it draws."""
        for stream in streams:
            if not isinstance(stream, pikepdf.Stream) or _unpacked_size(stream) is None:
                raise _Damage(_BROKEN_CONTENT)
        unchecksummed = any("/FlateDecode" not in _filters(stream) for stream in streams)
        if (drawn_blank or unchecksummed) and _has_junk(owner):
            raise _Damage(_BROKEN_CONTENT)
        drawable = resources.get("/XObject") if resources is not None else None
        if not (drawable or drawn_blank):
            return
        # Only what is drawn counts: some writers list the images of all pages on every page.
        for name in {str(drawing.operands[0]) for drawing in pikepdf.parse_content_stream(owner, "Do")}:
            self._complaints()
            drawn = drawable.get(name) if drawable else None
            if not isinstance(drawn, pikepdf.Stream):
                if drawn_blank or self._complaints():
                    raise _Damage(_BROKEN_IMAGE)
            elif drawn.objgen not in self._checked:
                self._checked.add(drawn.objgen)
                if drawn.get("/Subtype") == "/Image":
                    _check_image(drawn)
                elif depth < _MOST_NESTING:
                    self._check_drawing(drawn, [drawn], drawn.get("/Resources", resources), drawn_blank, depth + 1)


def _has_junk(owner: pikepdf.Object) -> bool:
    """All of PDF's operators are printable ASCII."""
    operators = (instruction.operator.unparse() for instruction in pikepdf.parse_content_stream(owner))
    return not all(operator.isascii() and operator.decode().isprintable() for operator in operators)


def _check_image(image: pikepdf.Stream) -> None:
    masks = [mask for key in ("/Mask", "/SMask") if isinstance(mask := image.get(key), pikepdf.Stream)]
    for layer in image, *masks:
        is_logo = max(int(layer.get("/Width", 0)), int(layer.get("/Height", 0))) <= _LOGO_PIXELS
        if not is_logo and not _is_whole(layer):
            raise _Damage(_BROKEN_IMAGE)


def _is_whole(image: pikepdf.Stream) -> bool:
    filters = _filters(image)
    if filters == ["/DCTDecode"]:
        return _is_whole_jpeg(image.read_raw_bytes())
    if filters == ["/JPXDecode"]:
        return _is_whole_jpeg_2000(image.read_raw_bytes())
    if filters == ["/CCITTFaxDecode"] and _is_plain_group_4(image) and has_broken_codes(image.read_raw_bytes()):
        return False
    size = _unpacked_size(image)
    if not set(filters) <= _GENERAL_FILTERS:  # it is still compressed, so its size says little
        return bool(size)
    components = _COLOUR_COMPONENTS.get(str(image.get("/ColorSpace")), 1)  # at least
    bits = int(image.Width) * int(image.Height) * int(image.get("/BitsPerComponent", 1)) * components
    return size is not None and size >= bits // 8


def _is_plain_group_4(image: pikepdf.Stream) -> bool:
    given = image.get("/DecodeParms")
    settings = given[0] if isinstance(given, pikepdf.Array) else given
    if not isinstance(settings, pikepdf.Dictionary):
        return False
    return int(settings.get("/K", 0)) < 0 and not (settings.get("/EncodedByteAlign") or settings.get("/EndOfLine"))


def _is_whole_jpeg(data: bytes) -> bool:
    start = data.find(_JPEG_START)  # PDFium skips what comes before
    return start >= 0 and not has_lost_data(data[start:])


def _is_whole_jpeg_2000(data: bytes) -> bool:
    try:
        Image.open(BytesIO(data), formats=["JPEG2000"])
    except (OSError, Image.DecompressionBombError):
        return False
    return _JPEG_2000_END in data


def _filters(stream: pikepdf.Stream) -> list[str]:
    filters = stream.get("/Filter")
    if filters is None:
        return []
    names = map(str, filters if isinstance(filters, pikepdf.Array) else [filters])
    return [_FULL_NAMES.get(name, name) for name in names]


def _unpacked_size(stream: pikepdf.Stream) -> int | None:
    """In bytes, or None if the stream cannot be unpacked to its end."""
    filters = _filters(stream)
    if filters[:1] == ["/FlateDecode"]:
        return _inflated_size(stream.read_raw_bytes())
    if not set(filters) <= _GENERAL_FILTERS:
        return len(stream.read_raw_bytes())
    try:
        return len(stream.read_bytes(pikepdf.StreamDecodeLevel.specialized))
    except pikepdf.PdfError:
        return None


def _inflated_size(deflated: bytes) -> int | None:
    """qpdf ignores the checksum, which is often the only sign of damage. It may be left out, but not wrong."""
    if not deflated.strip():
        return 0
    inflater, size, checksum = zlib.decompressobj(-zlib.MAX_WBITS), 0, zlib.adler32(b"")
    try:
        for start in range(2, len(deflated), _BLOCK_BYTES):  # after a header of two bytes
            block = inflater.decompress(deflated[start : start + _BLOCK_BYTES])
            size, checksum = size + len(block), zlib.adler32(block, checksum)
    except zlib.error:
        return None
    if not inflater.eof:
        return size if deflated.rstrip(b"\r\n").endswith(_FLUSHED) else None
    stated = inflater.unused_data[:4]
    return size if len(stated) < 4 or int.from_bytes(stated) in (checksum, 0) else None
