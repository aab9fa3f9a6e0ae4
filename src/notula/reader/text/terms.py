"""Tempo and expression words: mend misread terms, drop scraps, and pick out metronome marks."""

import re

import cv2
import numpy as np

from notula.notation.vocabulary import DYNAMICS, SPACE
from notula.reader.text.lines import Line, TextReader

TERMS = """
accel accelerando adagio agitato allegretto allegro andante andantino animato appassionato arco assai calando
cantabile capo coda cresc crescendo decresc decrescendo dim dimin diminuendo dolce dolcissimo espress espressivo
fine forte grazioso largo larghetto legato leggiero lento maestoso marcato meno moderato molto morendo mosso moto
pesante piano pizz poco presto primo rall rallentando rinf risoluto rit ritard ritardando riten ritenuto rubato
scherzando segno sempre simile smorz smorzando sostenuto sotto staccato stretto stringendo subito tempo ten tenuto
tranquillo trio vivace voce
""".split()  # noqa: SIM905
# Letters that worn italics make alike.
_SHAPES = str.maketrans("eltuvy", "ciinrg")
_BY_SHAPE = {term.translate(_SHAPES): term for term in TERMS}
_PACE = re.compile(
    r"\(?\s*(M\. ?M\.?)?\s*\(?\s*[^\s=]{0,2}\s*(?P<equals>=)\s*(ca?\.)?\s*(?P<rate>\d{2,3})(\s*-\s*\d+)?[\s.)]*"
)


def tidy(text: str) -> str:
    """The words as they should read, or nothing if they are only a number, a sign or a scrap."""
    text = re.sub(r"[^\W\d_]{4,}", _mend, text.strip(" -_~,'`\"|"))
    letters = "".join(filter(str.isalpha, text))
    abbreviated = re.fullmatch(r"(\w\. ?){2,}", text)
    if (len(letters) < 3 and not abbreviated) or letters in DYNAMICS or re.fullmatch("[PLRT]e[do]|tr[mnw]*", letters):
        return ""
    return text if abbreviated or len(letters) > 0.4 * len(text) else ""


def is_instruction(text: str) -> bool:
    return any(word in TERMS or word in ("d.c", "d.s") for word in re.findall(r"\w+(?:\.\w)?", text.lower()))


def _mend(match: re.Match[str]) -> str:
    word = match[0]
    term = _BY_SHAPE.get(word.lower().translate(_SHAPES), word.lower())
    return word if word.lower() in (term, *TERMS) else term.capitalize() if word[0].isupper() else term


def metronome(line: Line, reader: TextReader) -> tuple[str, str]:
    """A line's words without its metronome mark, and that mark as "value dots rate"."""
    text = "".join(character.text for character in line.characters)
    match = _PACE.search(text)
    if not match or not 20 <= int(match["rate"]) <= 400:
        return line.text, ""
    equals = line.characters[match.start("equals")].x
    value, dots = _beat(reader.canvas.ink, equals, line.y)
    return " ".join((text[: match.start()] + " " + text[match.end() :]).split()), f"{value} {dots} {match['rate']}"


def _beat(ink: np.ndarray, equals: float, y: float) -> tuple[str, int]:
    """The little note before an equals sign, told by its hole, its flag and its dot."""
    left, right, top, bottom = (max(0, round(v * SPACE)) for v in (equals - 4.5, equals - 0.5, y - 3.2, y + 1.4))
    window = (ink[top:bottom, left:right] > 0.35).astype(np.uint8)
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
