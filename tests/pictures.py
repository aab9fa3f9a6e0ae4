"""Small image files with known notes, for the tests of the command."""

from functools import cache

from engraved import kern, page
from lxml import etree
from PIL import Image


@cache
def picture(letter):
    """Three bars of one repeated note."""
    return Image.fromarray(page(kern(*(f"={n};4{letter};4{letter};2{letter}" for n in (1, 2, 3)), "=")))


def save(path, letters):
    """A page for each letter."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (picture(letter).copy() for letter in letters)
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
    return path


def letters_in(path):
    """The letter of each page that went into a MusicXML file."""
    return "".join(step.text.lower() for step in etree.parse(path).iter("step"))[::9]
