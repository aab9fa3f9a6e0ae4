"""The names that stand before a system's staves."""

from notula.notation.instruments import is_instrument
from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.common import LEGIBLE, identify_line
from notula.reader.recognise.text.lines import TextPatch, join_patches
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenText

_OVERLAP = 0.5  # of a name and its staff
_BEYOND_THE_STAVES = 3.0  # up from the first middle line, or down from the last
_WORD_GAP = 1.5  # in heights of the text
_SHARED, _SHARED_SLACK = 1.6, 0.1  # a name is also that of a staff this many times as far as its nearest
_SCRAPS = " [{(|<]"  # what a bracket is read as


def before_the_staves(system: LinkedSystem, patches: list[TextPatch]) -> list[TextPatch]:
    top = system.staves[0].middle(system.left) - _BEYOND_THE_STAVES
    bottom = system.staves[-1].middle(system.left) + _BEYOND_THE_STAVES
    return [patch for patch in patches if patch.right < system.left + _OVERLAP and top < patch.y < bottom]


def read_part_names(system: LinkedSystem, patches: list[TextPatch], reader: TextReader, ids: Ids) -> Attachments:
    names: dict[int, SeenText] = {}
    for line in sorted(join_patches(patches, _WORD_GAP), key=lambda line: (line.y, line.left)):
        read = reader.read(line)
        if read.probability <= LEGIBLE or not any(map(str.isalpha, read.text)):
            continue
        name = SeenText(*identify_line(line, read.probability, ids), read.text.strip(_SCRAPS))
        distances = [abs(staff.middle(line.left) - line.y) for staff in system.staves]
        for staff, distance in enumerate(distances):
            if distance < _SHARED * min(distances) + _SHARED_SLACK:
                names[staff] = _continued(names[staff], read.text, name.area, ids) if staff in names else name
    if len(system.staves) == 1 or (len(system.staves) == 2 and system.braced[0] > 0.5):
        # For one player, a piece's number or "Trio" stands where a name would.
        names = {staff: name for staff, name in names.items() if is_instrument(name.text)}
    return Attachments(names=names)


def _continued(name: SeenText, text: str, area: Area, ids: Ids) -> SeenText:
    whole = f"{name.text} {text}".strip(_SCRAPS)
    return SeenText(ids.new(), Area.enclosing([name.area, area]), name.probability, whole)
