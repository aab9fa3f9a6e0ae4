"""Read letters and figures one by one, where they stand too close over one another to be read as lines of text."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from notula.reader.geometry import Area
from notula.reader.recognise.text.characters import LATIN, alphabet_of, likeliest, run
from notula.reader.recognise.text.reader import ReadText, TextReader

_PIXELS_A_SPACE = 24
_INKED = 0.45  # darkness
_SPARSE = 0.001  # the share of such an area that one word inks
_SMALLEST, _LARGEST = 0.3, 4.0  # staff spaces, of a piece's longer side
_LETTER_SHARE = 0.55  # of a strip's height


class Piece(NamedTuple):
    area: Area
    label: int


class LooseInk:
    """The connected pieces of ink in one part of a page that have the size of letters."""

    def __init__(self, reader: TextReader, area: Area, parted_at: Sequence[float] = ()) -> None:
        """`parted_at` are the heights at which rows of letters may touch."""
        self._ink = reader.ink_of(area, _PIXELS_A_SPACE, _SPARSE)
        self._ink[[round((y - area.top) * _PIXELS_A_SPACE) for y in parted_at]] = 0
        _, self._labels, boxes, _ = cv2.connectedComponentsWithStats((self._ink > _INKED).view(np.uint8))
        self.pieces = sorted(
            Piece(Area(area.left + x, area.top + y, area.left + x + width, area.top + y + height), label)
            for label, (x, y, width, height) in enumerate((boxes[:, :4] / _PIXELS_A_SPACE).tolist())
            if label and _SMALLEST < max(width, height) < _LARGEST
        )

    def read(self, pieces: list[Piece]) -> ReadText:
        """As if nothing else stood near them."""
        cores = np.isin(self._labels, [piece.label for piece in pieces]).view(np.uint8)
        own = cv2.dilate(cores, np.ones((3, 3), np.uint8))  # with the grey at their edges
        x, y, width, height = cv2.boundingRect(own)
        network, (columns, alphabet) = LATIN.network, alphabet_of(LATIN)
        zoom = _LETTER_SHARE * network.height / height
        letters = cv2.resize((self._ink * own)[y : y + height, x : x + width], None, fx=zoom, fy=zoom)
        margin = (network.height - len(letters)) // 2
        strip = np.zeros((network.height, letters.shape[1] + network.height), np.float32)
        strip[margin : margin + len(letters), network.height // 2 :][:, : letters.shape[1]] = letters
        chances = run(network, strip)[:, columns]
        return ReadText(likeliest(chances, np.arange(len(chances)), alphabet))
