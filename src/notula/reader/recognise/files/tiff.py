"""Which frames of a TIFF are pages, and whether a frame's fax data is whole."""

from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import COMPRESSION, FILLORDER, STRIPBYTECOUNTS, STRIPOFFSETS, ImageFileDirectory_v2

from notula.reader.recognise.files.document import MOST_PAGES
from notula.reader.recognise.files.fax_damage import has_broken_codes

_NEW_SUBFILE_TYPE, _OLD_SUBFILE_TYPE = 254, 255  # tags
_REDUCED_OR_MASK = 0b101  # bits of the new type
_OLD_REDUCED = 2
_BIG_TIFF = 43  # the version in the header, which is then twice as long
_MOST_FRAMES = 10 * MOST_PAGES  # each page may have a pyramid of copies
_UNREAD = -1
_GROUP_4, _LOWEST_BIT_FIRST = 4, 2  # a compression, and a fill order
_MOST_STRIP_BYTES = 20_000_000  # of fax data that is checked; a page has a hundredth of that


def page_frames(file: BinaryIO) -> list[int | None]:
    """The frames that are not reduced copies or masks. A last None stands for the lost rest of a broken list."""
    pages: list[int | None] = []
    directories, whole = _read_directories(file)
    pages += [frame for frame, is_page in enumerate(directories) if is_page] or range(len(directories))
    return pages if whole else [*pages, None]


def has_broken_fax_data(frame: Image.Image, file: BinaryIO) -> bool:
    tags = frame.getexif()
    if tags.get(COMPRESSION) != _GROUP_4:
        return False
    lowest_bit_first = tags.get(FILLORDER) == _LOWEST_BIT_FIRST
    offsets, sizes = (np.atleast_1d(tags.get(tag, ())).tolist() for tag in (STRIPOFFSETS, STRIPBYTECOUNTS))
    for offset, size in zip(offsets, sizes, strict=False):
        file.seek(offset)
        if has_broken_codes(file.read(min(size, _MOST_STRIP_BYTES)), lowest_bit_first=lowest_bit_first):
            return True
    return False


def _read_directories(file: BinaryIO) -> tuple[list[bool], bool]:
    """Whether each frame is a page, and whether the list came to its end. Pillow only warns when it does not."""
    file.seek(0)
    header = file.read(8)
    if header[2] == _BIG_TIFF:
        header += file.read(8)
    offset = ImageFileDirectory_v2(header).next
    is_page: dict[int, bool] = {}  # by offset, since the list may run in a circle
    while offset and offset not in is_page and len(is_page) < _MOST_FRAMES:
        directory = ImageFileDirectory_v2(header)
        directory.next = _UNREAD
        try:
            file.seek(offset)
            directory.load(file)
        except (OSError, ValueError, OverflowError):
            break
        if directory.next == _UNREAD:
            break
        is_page[offset] = _is_page(directory)
        offset = directory.next
    return list(is_page.values()), not offset or offset in is_page


def _is_page(directory: ImageFileDirectory_v2) -> bool:
    new_type = directory.get(_NEW_SUBFILE_TYPE)
    if isinstance(new_type, int) and new_type & _REDUCED_OR_MASK:
        return False
    return directory.get(_OLD_SUBFILE_TYPE) != _OLD_REDUCED
