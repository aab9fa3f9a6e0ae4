"""Find damage inside a JPEG's data, which Pillow and PDFium paint over with grey or with shifted blocks."""

import re
from io import BytesIO

import simplejpeg
from PIL import Image

# libjpeg's words for data that is lost. It also warns of harmless oddities in headers.
_LOST_DATA = re.compile(r"premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0x(d[0-79])")  # a restart marker, or the image's end
_MOST_STRAY_BYTES = 64  # some cameras and scanners write a few too many
_END_OF_IMAGE = b"\xff\xd9"


def has_lost_data(jpeg: bytes) -> bool:
    ended = jpeg + _END_OF_IMAGE  # some writers leave this marker out, and nothing is lost by that
    try:
        # At the smallest scale, an eighth, this reads all the data and does little else.
        simplejpeg.decode_jpeg(ended, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as complaint:
        return bool(_LOST_DATA.search(str(complaint))) or _ended_early(jpeg, str(complaint)) or _is_undecodable(ended)
    return False


def _is_undecodable(jpeg: bytes) -> bool:
    """simplejpeg also refuses some sound JPEGs of unusual kinds, so Pillow has the last word."""
    try:
        image = Image.open(BytesIO(jpeg), formats=["JPEG"])
        image.draft("L", (1, 1))
        image.load()
    except (OSError, Image.DecompressionBombError):
        return True
    return False


def _ended_early(jpeg: bytes, complaint: str) -> bool:
    """After damage, the decoder may fill the image before the data ends. Padding is left over too, but is uniform."""
    left_over = _LEFT_OVER.search(complaint)
    if not left_over or int(left_over[1]) <= _MOST_STRAY_BYTES:
        return False
    end = jpeg.rfind(_END_OF_IMAGE)
    is_padding = left_over[2] == "d9" and len(set(jpeg[end - _MOST_STRAY_BYTES : end])) == 1
    return not is_padding
