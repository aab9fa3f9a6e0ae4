"""The little note of a metronome mark."""

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.recognise.text.reader import TextReader


def read_beat_unit(reader: TextReader, equals: float, y: float) -> tuple[str, int]:
    """The little note before an equals sign, told by its hole, its flag and its dot."""
    left, right, top, bottom = (max(0, round(v * SPACE)) for v in (equals - 4.5, equals - 0.5, y - 3.2, y + 1.4))
    window = (reader.image.ink[top:bottom, left:right] > 0.35).astype(np.uint8)
    if not window.any():
        return "quarter", 0
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(window)
    tall = [i for i in range(1, len(boxes)) if boxes[i, 3] > 0.8 * boxes[1:, 3].max()]
    note = max(tall, key=lambda i: boxes[i, 0])
    x, y0, width, height, _ = boxes[note]
    shape = (labels == note)[y0 : y0 + height, x : x + width]
    dots = sum(
        box[0] >= x + width - 2 and 2 <= box[2] <= 6 and 2 <= box[3] <= 6 and abs(box[2] - box[3]) < 2
        for box in boxes[1:]
    )
    stem = int(shape.sum(0).argmax())
    if width - stem > 4:
        return "eighth", min(dots, 1)
    hollow = cv2.connectedComponents(np.pad(~shape, 1, constant_values=True).astype(np.uint8), connectivity=4)[0] > 2
    return "half" if hollow else "quarter", min(dots, 1)
