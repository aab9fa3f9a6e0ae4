"""From the lines of a transcript to spots: words are numbered, and those broken across lines are made whole."""

from dataclasses import dataclass, replace

import polars as pl

from notula.deeds.formats.hyphens import Break, break_between, ends_broken
from notula.deeds.formats.spots import NOWHERE, PLACE, WORD_STEP, Box, Line, Page, Reading
from notula.words import MAX_WORD, SPELLING, split_unspaced, words_in

_SCHEMA = pl.Schema(
    {
        "word": pl.String(),
        "probability": pl.Float32(),
        **dict.fromkeys(("page", *PLACE), pl.Int32()),
        "written": pl.String(),
    }
)


@dataclass(slots=True)
class _Spot:
    word: str
    probability: float
    page: int
    position: int
    box: Box
    written: str = ""  # the text from this word to the next as it stands, with punctuation and spaces


def transcribe(pages: list[Page], spelling: int = SPELLING) -> Reading:
    transcriber = _Transcriber(spelling)
    for number, page in enumerate(pages):
        transcriber.add_page(number, page)
    rows = [(s.word, s.probability, s.page, s.position, *s.box, s.written) for s in transcriber.spots]
    spots = pl.DataFrame(list(zip(*rows, strict=True)), _SCHEMA, orient="col") if rows else pl.DataFrame(schema=_SCHEMA)
    names = [str(number + 1) for number in range(len(pages))] or [""]
    return Reading(spots, names, ends_broken=ends_broken(transcriber.last_line))


def continued(reading: Reading, following: Reading) -> Reading:
    """Adds the word that is broken at the end of a file, given the next file. A folio's number may stand between."""
    own, rest = (part.spots.filter(~pl.col("word").str.contains(r"^\d")) for part in (reading, following))
    if own.is_empty() or rest.is_empty():
        return reading
    last_page = reading.spots["page"][-1]
    whole = own.tail(1).with_columns(pl.col("word") + rest["word"][0], written=pl.lit(""))
    whole = whole.filter(pl.col("page") == last_page)
    return reading._replace(spots=pl.concat([reading.spots, whole]))


class _Transcriber:
    def __init__(self, spelling: int) -> None:
        self.spots: list[_Spot] = []
        self.last_line = ""
        self._spelling = spelling
        self._page = 0
        self._position = 0
        self._last: _Spot | None = None  # the last word of the main reading
        self._line_end: _Spot | None = None  # the last word of `last_line`
        self._break = Break.NONE  # between that line and the next word

    def add_page(self, number: int, page: Page) -> None:
        self._page, self._position = number, 0
        for line in page:
            text = " ".join(item.text for item in line if item.text)
            self._break = break_between(self.last_line, text)
            self._add_line(line)
            # A word may go on past a blank line, or the number of a folio.
            if any(map(str.isalpha, text)) or not ends_broken(self.last_line):
                self.last_line = text
                self._line_end = self._last

    def _add_line(self, line: Line) -> None:
        for item in line:
            box = item.box or (NOWHERE,) * 4
            for text, probability in item.rivals:
                for word in words_in(text, self._spelling):
                    self.spots.append(_Spot(word, probability, self._page, self._position, box))
            for chunk in item.text.split():
                pieces = split_unspaced(chunk) if self._spelling > 1 else [chunk]
                pieces[-1] += " "
                for piece in pieces:
                    self._add_piece(piece, item.probability, box)

    def _add_piece(self, written: str, probability: float, box: Box) -> None:
        words = words_in(written, self._spelling)
        if not words and self._last and self._last.page == self._page:
            self._last.written += written
        for word in words:
            spot = _Spot(word, probability, self._page, self._position, box, written)
            written = ""
            if self._break is not Break.NONE and self._line_end:
                self._add_rest(self._line_end, spot)
            else:
                self._add(spot)

    def _add(self, spot: _Spot) -> None:
        self.spots.append(spot)
        self._last = spot
        self._position += WORD_STEP

    def _add_rest(self, start: _Spot, rest: _Spot) -> None:
        """Join the two parts of a word. Unless they surely are parts, each stays a word of its own too."""
        whole = (start.word + rest.word)[:MAX_WORD]
        is_adjacent = start is self._last and start.page == rest.page
        is_certain, self._break = self._break is Break.CERTAIN, Break.NONE
        if is_certain and is_adjacent:
            start.word = whole
            start.written += rest.written
            return
        # It goes beside its first part, so that the spots stay in the order of their pages.
        place = next(i for i in reversed(range(len(self.spots))) if self.spots[i] is start)
        self.spots.insert(place, replace(start, word=whole, written=""))
        if is_adjacent:
            # Half a step on, so that a phrase can pass through the whole word as well as through its parts.
            rest.position = start.position + 1
            self.spots.append(rest)
            self._last = rest
        else:
            self._add(rest)
