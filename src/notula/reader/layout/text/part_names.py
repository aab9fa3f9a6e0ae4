"""The names that stand before a system's staves, or at the top of a player's own part."""

import re

from notula.notation.instruments import is_instrument, is_only_a_name, read_name
from notula.notation.signs import Words
from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.text.common import LEGIBLE, identify_line
from notula.reader.layout.text.terms import is_instruction
from notula.reader.recognise.text.lines import TextPatch, join_patches
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenText

_OVERLAP = 0.5  # of a name and its staff
_BRACKET = 0.5  # what is read this near the staves, past the end of a name, is their bracket
_BEYOND_THE_STAVES = 3.0  # up from the first middle line, or down from the last
_WORD_GAP = 1.5  # in heights of the text
_SHARED, _SHARED_SLACK = 1.6, 0.1  # a name is also that of a staff this many times as far as its nearest
_OVER_THE_DIRECTIONS = 6.5  # above the middle line; a name that stands lower is a cue
_WIDEST_NAME = 40.0
_MOST_TRIED = 4
_MOST_STAVES = 2
_PIECE_NUMBER = re.compile(r"(?i)(n[or°º]?\.? ?)?[1-9]\d{0,3}\.?")
_SCRAPS = " [{(|<]"  # what a bracket is read as


def before_the_staves(system: LinkedSystem, patches: list[TextPatch]) -> list[TextPatch]:
    top = system.staves[0].middle(system.left) - _BEYOND_THE_STAVES
    bottom = system.staves[-1].middle(system.left) + _BEYOND_THE_STAVES
    return [patch for patch in patches if patch.right < system.left + _OVERLAP and top < patch.y < bottom]


def read_part_names(system: LinkedSystem, patches: list[TextPatch], reader: TextReader, ids: Ids) -> Attachments:
    """Old editions print the tempo there too, which goes over the first bar."""
    names: dict[int, SeenText] = {}
    tempi = []
    number, is_one_player = None, len(system.staves) == 1 or (len(system.staves) == 2 and system.braced[0] > 0.5)
    for line in sorted(join_patches(patches, _WORD_GAP), key=lambda line: (line.y, line.left)):
        read = reader.read(line)
        end = max(line.right, system.left - _BRACKET)
        read = read._replace(characters=[own for own in read.characters if own.x < end])
        if read.probability <= LEGIBLE:
            continue
        name = SeenText(*identify_line(line, read.probability, ids), read.text.strip(_SCRAPS))
        if _PIECE_NUMBER.fullmatch(name.text) and system.bars[0].metre and is_one_player:
            number = name
        if not any(map(str.isalpha, read.text)):
            continue
        if is_instruction(name.text) and not is_instrument(name.text):
            identity = identify_line(line, read.probability, ids)
            tempi.append(Side(0, above=True).direction(identity, Words(name.text), system.left + _OVERLAP))
            continue
        distances = [abs(staff.middle(line.left) - line.y) for staff in system.staves]
        for staff, distance in enumerate(distances):
            if distance < _SHARED * min(distances) + _SHARED_SLACK:
                names[staff] = _continued(names[staff], read.text, name.area, ids) if staff in names else name
    if is_one_player:
        # For one player, a piece's number or "Trio" stands where a name would.
        names = {staff: name for staff, name in names.items() if is_instrument(name.text)}
    return Attachments(names=names, piece_number=number, directions=tempi)


def read_name_at_the_top(system: LinkedSystem, patches: list[TextPatch], reader: TextReader, ids: Ids) -> Attachments:
    """For a page's first system, if it is one player's. The name mostly stands at the left, so that is tried first."""
    top = system.staves[0]
    above = [patch for patch in patches if top.middle(patch.left) - patch.y > _OVER_THE_DIRECTIONS]
    lines = join_patches(above, _WORD_GAP)
    centred = (line for line in lines if line.left < top.left + top.width / 2 < line.right)
    title = max(centred, key=lambda line: line.height, default=None)  # which may well be "Bells"
    lines = [line for line in lines if line is not title and line.width < _WIDEST_NAME]
    for line in lines[:_MOST_TRIED] if len(system.staves) <= _MOST_STAVES else ():
        read = reader.read(line)
        text = read.text.strip(_SCRAPS)
        fits = len(system.staves) == 1 or read_name(text).sound.startswith(("keyboard.", "pluck."))
        if read.probability > LEGIBLE and is_only_a_name(text) and fits:
            name = SeenText(*identify_line(line, read.probability, ids), text)
            return Attachments(names=dict.fromkeys(range(len(system.staves)), name))
    return Attachments()


def _continued(name: SeenText, text: str, area: Area, ids: Ids) -> SeenText:
    whole = f"{name.text} {text}".strip(_SCRAPS)
    return SeenText(ids.new(), Area.enclosing([name.area, area]), name.probability, whole)
