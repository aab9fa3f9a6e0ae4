"""The title, the subtitle and the credits over a piece."""

import re
from itertools import pairwise

from notula.notation.credits import Role
from notula.notation.instruments import is_only_a_name
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.common import LEGIBLE, identify_line
from notula.reader.layout.text.credits import credited
from notula.reader.layout.text.metronome_marks import has_a_metronome_mark
from notula.reader.layout.text.syllables import is_square
from notula.reader.layout.text.terms import is_instruction
from notula.reader.recognise.text.lines import TextLine, join_patches
from notula.reader.recognise.text.reader import ReadText, TextReader
from notula.reader.recognise.text.scripts import coverage
from notula.reader.record import SeenCredit, SeenText

# Heights are above the first staff's middle line.
_HIGHEST_DIRECTION, _HIGHEST_TEMPO = 9.0, 15.0
_HALF_A_STAFF = 2.0  # over a staff of one line, everything stands that much lower
_LOWEST_TITLE, _LOWEST_CREDIT = 4.2, 4.5
_SMALLEST_LOW_TITLE = 1.4  # the height of its letters
_FLUSH_RIGHT = 5.0
_TITLE_GAP = 3.5  # between its words, in heights of the text
# In widths of the staff.
_CENTRED, _NEAR_THE_MIDDLE, _NEAR_THE_RIGHT = 0.08, 0.175, 0.12
_WIDEST_CREDIT = 0.55

_MOST_LINES = 10
_FAR_LARGER = 1.3
_SHORTEST_UNREAD = 8.0  # staff spaces, for a title that cannot be read to be worth a warning
_LEAST_COVERAGE = 0.5  # the share of a line's width in which something must be read
# A name with initials or dates, which a part's name or a tempo in the same place has not.
_PERSON = re.compile(r"(?:\w\. ?)+\w{3,}[\w .,()-]*|\w{2,}(?: [\w.]+){1,3},? \(?1\d{3}\b.*")
_SMALL_WORD, _FEWEST_SMALL_WORDS = re.compile(r"\b[a-z]{2,}"), 3  # of a numbered title; "van der" has only two
_FEWEST_LETTERS = 3
_OTHER_CREDIT = re.compile(r"(?i)\b(arr|trans?cr|edit|rev|bearb|finger|lyrics)|#")
_CATALOGUE_NUMBER = re.compile(r"(?i)[ ,.]*\b(op|opus|bwv|kv?|hob)\b\.? ?\d")
_BEFORE_THE_NAME = re.compile(r"(?i)^.*\b(by|von|par)\b:? *|^(music|musik|musique)( de)?:? *")


def is_heading(
    system: LinkedSystem, line: TextLine, reader: TextReader, *, first_on_page: bool, may_begin: bool
) -> bool:
    """`may_begin` says that a piece could start with this system."""
    top = system.staves[0]
    height = top.middle(line.left) - line.y + _HALF_A_STAFF * (top.lines == 1)
    if height > _HIGHEST_DIRECTION:
        may_be_a_tempo = height < _HIGHEST_TEMPO and line.left < top.left + _NEAR_THE_RIGHT * top.width
        return not (may_be_a_tempo and may_begin and has_a_metronome_mark(reader.read(line).text))
    if not may_begin:
        return False
    placed_like_a_title = _off_centre(system, line, reader) < _CENTRED and height > _LOWEST_TITLE
    if placed_like_a_title and (line.height > _SMALLEST_LOW_TITLE or _is_in_capitals(reader.read(line).text)):
        return not _is_an_expression_mark(reader.read(line).text)
    if first_on_page and height > _LOWEST_CREDIT and credited(reader.read(line).text):
        return True
    like_a_credit = first_on_page and height > _LOWEST_CREDIT and abs(line.right - top.right) < _FLUSH_RIGHT
    return like_a_credit and not is_instruction(reader.read(line).text)


def read_headings(system: LinkedSystem, headings: list[TextLine], reader: TextReader, ids: Ids) -> Attachments:
    """A credit that names its role may stand anywhere. The others go by their places."""
    top = system.staves[0]
    patches = sorted((patch for line in headings for patch in line.patches), key=lambda patch: patch.left)
    lines = [part for line in join_patches(patches, _TITLE_GAP) for part in _by_size(line)]
    lines.sort(key=lambda line: -line.height)
    # Below a title and its subtitles, lines of prose must not crowd out the names.
    lines = lines[:3] + [line for line in lines[3:] if line.inked_width < _WIDEST_CREDIT * top.width]
    lines = lines[:_MOST_LINES]
    reads = {line: reader.read(line) for line in lines}
    texts = {line: read.text for line, read in reads.items() if _is_legible(line, read)}

    def seen(line: TextLine, text: str, role: Role) -> SeenCredit:
        return SeenCredit(*identify_line(line, reads[line].probability, ids), text, role)

    title = _title(system, texts, reader)
    labelled = _labelled({line: text for line, text in texts.items() if line is not title})
    credits = [seen(line, name, role) for line, own in labelled.items() for role, name in own if name]
    plain = sorted((line for line in texts if line is not title and line not in labelled), key=lambda line: -line.y)
    middle = [line for line in plain if _off_centre(system, line, reader) < _NEAR_THE_MIDDLE]
    right = [line for line in plain if line not in middle and line.right > top.right - _NEAR_THE_RIGHT * top.width]
    left = [line for line in plain if line not in middle and line.left < top.left + _NEAR_THE_RIGHT * top.width]

    composers = [credit for credit in credits if credit.role == "composer"]
    right.sort(key=lambda line: not _is_a_person(texts[line]))
    composers += [seen(line, name, "composer") for line in right if _may_be_a_name(name := _composer(texts[line]))]
    if composers and not title:
        title = _title_at_the_left(left, texts, composers[0].area.top)
    credits = [credit for credit in credits if credit.role != "composer"]
    credits += [seen(line, texts[line], "subtitle") for line in middle if title and line.y > title.y][-1:]
    if all(credit.role != "lyricist" for credit in credits):
        credits += [seen(line, texts[line], "lyricist") for line in left if _is_a_person(texts[line])][:1]
    largest = [line for line in lines[:1] if line.width > _SHORTEST_UNREAD and _is_unread(line, reads[line])]
    return Attachments(
        title=SeenText(*identify_line(title, reads[title].probability, ids), texts[title]) if title else None,
        composer=next((SeenText(own.id, own.area, own.probability, own.text) for own in composers), None),
        credits=credits,
        unread_text=[
            line.area for line in largest if not title and _off_centre(system, line, reader) < _NEAR_THE_MIDDLE
        ],
    )


def _by_size(line: TextLine) -> list[TextLine]:
    """A name or a number may stand level with the title, well apart and in another size."""
    parts = [line.patches[:1]]
    for before, patch in pairwise(line.patches):
        smaller, larger = sorted((before.height, patch.height))
        if larger > _FAR_LARGER * smaller and patch.left - before.right > (smaller + larger) / 2:
            parts.append([])
        parts[-1].append(patch)
    return [TextLine(part) for part in parts]


def _title(system: LinkedSystem, texts: dict[TextLine, str], reader: TextReader) -> TextLine | None:
    """The largest line near the middle, or one elsewhere that is far larger. They are given from the largest."""
    lines = list(texts)
    middle = next((line for line in lines if _off_centre(system, line, reader) < _NEAR_THE_MIDDLE), None)
    if lines and not credited(texts[lines[0]]) and lines[0].height > _SMALLEST_LOW_TITLE:
        others = [middle] if middle else lines[1:]
        if all(lines[0].height > _FAR_LARGER * line.height for line in others):
            return lines[0]
    return middle


def _title_at_the_left(lines: list[TextLine], texts: dict[TextLine, str], composer_top: float) -> TextLine | None:
    """Some editions set it there, in no larger type, but higher than the composer's name. A poem has more lines."""
    higher = [line for line in lines if line.y < composer_top]
    return higher[0] if len(higher) == 1 and _may_be_a_title(texts[higher[0]]) else None


def _may_be_a_title(text: str) -> bool:
    return not (text[0].islower() or _is_a_person(text) or is_only_a_name(text) or is_instruction(text))


def _is_an_expression_mark(text: str) -> bool:
    """With a capital, "Largo" may well be a title."""
    return text.islower() and (is_instruction(text) or text.startswith("con "))


def _is_a_person(text: str) -> bool:
    return bool(_PERSON.fullmatch(text)) and len(_SMALL_WORD.findall(text)) < _FEWEST_SMALL_WORDS


def _labelled(texts: dict[TextLine, str]) -> dict[TextLine, list[tuple[Role, str]]]:
    """The lines that name a role, and those that give the name after such a line."""
    labelled = {line: credits for line, text in texts.items() if (credits := credited(text))}
    for line, credits in list(labelled.items()):
        under = [other for other in texts if other.left < line.right and line.left < other.right and other.y > line.y]
        following = min(under, key=lambda other: other.y, default=None)
        if following and following not in labelled and not credits[0][1]:
            labelled[following] = [(role, texts[following]) for role, _ in credits]
    return labelled


def _is_in_capitals(text: str) -> bool:
    """Over large staves a title is no higher than a tempo. One word may be a section's name, such as TRIO."""
    return text.isupper() and len(text.split()) > 1 and not is_instruction(text)


def _has_letters(text: str) -> bool:
    return sum(character.isalpha() + is_square(character) for character in text) >= _FEWEST_LETTERS


def _may_be_a_name(text: str) -> bool:
    """And not the end of a line of prose."""
    return _has_letters(text) and not text.islower()


def _is_unread(line: TextLine, read: ReadText) -> bool:
    return not line.is_own_text and (read.probability <= LEGIBLE or coverage(line, read) < _LEAST_COVERAGE)


def _is_legible(line: TextLine, read: ReadText) -> bool:
    return not _is_unread(line, read) and _has_letters(read.text)


def _off_centre(system: LinkedSystem, line: TextLine, reader: TextReader) -> float:
    """From the middle of the first staff, or of the paper if the staff stops well short of its right margin."""
    top, paper = system.staves[0], reader.middle_of_the_paper
    middles = [(top.left + top.right) / 2]
    if paper - middles[0] > _CENTRED * top.width and line.width < top.width:
        middles.append(paper)
    return min(abs((line.left + line.right) / 2 - middle) for middle in middles) / top.width


def _composer(credit: str) -> str:
    """Nothing if the credit is someone else's."""
    if _OTHER_CREDIT.search(credit):
        return ""
    return _BEFORE_THE_NAME.sub("", _CATALOGUE_NUMBER.split(credit)[0])
