"""Put the accents that a PDF draws by themselves, as TeX does, on their letters."""

import unicodedata

from notula.reader.geometry import Area
from notula.reader.recognise.files.document import PdfCharacter

_ACCENTS = {
    **{"`": "GRAVE ACCENT", "\N{ACUTE ACCENT}": "ACUTE ACCENT", "¨": "DIAERESIS", "¯": "MACRON", "˘": "BREVE"},
    **dict.fromkeys("^\N{MODIFIER LETTER CIRCUMFLEX ACCENT}", "CIRCUMFLEX ACCENT"),
    **dict.fromkeys("~\N{SMALL TILDE}", "TILDE"),
    **{"ˇ": "CARON", "˙": "DOT ABOVE", "˚": "RING ABOVE", "˝": "DOUBLE ACUTE ACCENT"},
    **{"\N{CEDILLA}": "CEDILLA", "\N{OGONEK}": "OGONEK"},
}
_COMBINING = {accent: unicodedata.lookup(f"COMBINING {name}") for accent, name in _ACCENTS.items()}
_DOTLESS = {"\N{LATIN SMALL LETTER DOTLESS I}": "i", "\N{LATIN SMALL LETTER DOTLESS J}": "j"}
_RISE = (-0.1, 0.5)  # in ems, from the letter's baseline up to the accent's, which is raised over a tall letter


def with_accents(characters: list[PdfCharacter]) -> list[PdfCharacter]:
    """An accent that is over no letter stays as it is, since some write it for an apostrophe."""
    accents = [own for own in characters if _mark(own)]
    result = [own for own in characters if not _mark(own)]
    for accent in accents:
        place = next((place for place, own in enumerate(result) if _bears(own, accent)), None)
        if place is None:
            result.append(accent)
            continue
        letter = result[place]
        text = unicodedata.normalize("NFC", _DOTLESS.get(letter.text, letter.text) + _mark(accent))
        result[place] = letter._replace(text=text, ink=Area.enclosing([letter.ink, accent.ink]))
    return result


def _mark(character: PdfCharacter) -> str:
    """The combining form of an accent, or nothing for any other character."""
    return character.text if character.text in _COMBINING.values() else _COMBINING.get(character.text, "")


def _bears(letter: PdfCharacter, accent: PdfCharacter) -> bool:
    lowest, highest = _RISE
    return (
        letter.origin.x < accent.ink.centre.x < max(letter.room.right, letter.ink.right)
        and lowest < (letter.origin.y - accent.origin.y) / letter.size < highest
        and letter.text[0].isalpha()
    )
