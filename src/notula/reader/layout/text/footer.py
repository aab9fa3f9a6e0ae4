"""What stands under a page's last system: credits, rights, and further verses set as paragraphs."""

import re

from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments
from notula.reader.layout.text.common import LEGIBLE, identify_line
from notula.reader.layout.text.credits import credited
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenCredit

_SHORTEST_LINE = 6.0  # staff spaces
_MOST_RECOGNISED = 3  # of the lowest lines, under music without lyrics; each takes time
_LINE_SPACING = 3.2  # in heights of the text, at most, within a paragraph
_VERSE_NUMBER = re.compile(r"\d{1,2}[.)]?\s")
_FEWEST_LINES = 3  # of a verse without a number


def read_footer(lines: list[TextLine], reader: TextReader, ids: Ids, *, is_a_song: bool) -> Attachments:
    long = sorted((line for line in lines if line.width > _SHORTEST_LINE), key=lambda line: line.y)
    wanted = [line for line in long if is_a_song or line.is_own_text or line in long[-_MOST_RECOGNISED:]]
    found = Attachments()
    others = {}
    for line in wanted:
        read = reader.read(line)
        if read.probability > LEGIBLE:
            credits = [(role, name) for role, name in credited(read.text) if name]
            found.credits += [
                SeenCredit(*identify_line(line, read.probability, ids), name, role) for role, name in credits
            ]
            if not credits:
                others[line] = read
    for paragraph in _paragraphs(list(others)) if is_a_song else []:
        text = "\n".join(others[line].text for line in paragraph)
        if _VERSE_NUMBER.match(text) or len(paragraph) >= _FEWEST_LINES:
            area = Area.enclosing(patch.area for line in paragraph for patch in line.patches)
            probability = min(others[line].probability for line in paragraph)
            found.credits.append(SeenCredit(ids.new(), area, probability, text, "verses"))
    return found


def _paragraphs(lines: list[TextLine]) -> list[list[TextLine]]:
    """From lines that are given from the top. They may stand in columns, which are read from the left."""
    paragraphs: list[list[TextLine]] = []
    for line in lines:
        if own := next((own for own in paragraphs if _follows(own[-1], line)), None):
            own.append(line)
        else:
            paragraphs.append([line])
    return sorted(paragraphs, key=lambda own: (sum(other[0].right < own[0].left for other in paragraphs), own[0].y))


def _follows(upper: TextLine, lower: TextLine) -> bool:
    return lower.left < upper.right and upper.left < lower.right and lower.y - upper.y < _LINE_SPACING * upper.height
