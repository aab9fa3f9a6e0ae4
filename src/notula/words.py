"""One spelling for the words of every source and query."""

import re
import unicodedata
from functools import lru_cache

MAX_WORD = 64  # letters; anything longer is a recogniser's stutter, and is cut
_LONGEST_WORD = 20  # letters; a text that is shortened loses no more than this to end at a space

# The edition of these rules. A model knows its words by their hashes, so it keeps the edition that it was trained with.
# Edition 1 drops only the accents of Latin, Greek and Cyrillic, and takes all between two spaces for one word.
SPELLING = 2

# Scripts that do not set their words apart, as the inside of a character class. Each of their letters counts as a word.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\ua9e0-\ua9ff\uaa60-\uaadf"  # Thai, Lao, Myanmar, Khmer, Tai Viet
    "\u1950-\u19df\u1a00-\u1aaf\u1b00-\u1bff\ua980-\ua9df"  # other Tai scripts, and those of Indonesia
    "\u3005-\u3007\u3021-\u3029\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\u3031-\u303c\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f\U0001b000-\U0001b2ff"  # kana, and Nüshu
    "\u3105-\u312f\ua000-\ua4cf\U00017000-\U00018dff"  # Bopomofo, Yi, Tangut
    "\uac00-\ud7a3"  # Hangul, which has spaces but joins particles to its nouns
)
_UNSPACED_LETTER = re.compile(f"(?=[^\\W\\d])[{UNSPACED}]")

_ACCENTS = "(?<![Nn])\u0303|[\u0300-\u0302\u0304-\u036f\u00ad]"
_FIRST_EDITION_DROPS = re.compile(_ACCENTS)
# Marks that one scribe writes and the next leaves out. The vowels of Indian and Thai scripts are not among them.
_DROPS = re.compile(
    f"{_ACCENTS}|["
    "\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u2de0-\u2dff\ua66f-\ua67d\ufe20-\ufe2f"  # medieval signs above letters
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e"  # Hebrew points and cantillation
    "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08ca-\u08ff"  # Arabic vowels and hamza
    "\u0640"  # the stroke that stretches an Arabic word
    "\u0711\u0730-\u074a\u07eb-\u07f3\u0816-\u082d\u0859-\u085b\u135d-\u135f"  # Syriac, N'Ko, Samaritan, Mandaic, Ge'ez
    "\u061c\u200c-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"  # invisible joiners and marks of direction
    "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"  # choices among the shapes of one letter
    "]"
)
_SAME_LETTERS = str.maketrans(
    {
        "\u0671": "\u0627",  # alef wasla, alef
        "\u0649": "\u064a",  # alef maksura, yeh
        "\u06cc": "\u064a",  # Persian yeh
        "\u06a9": "\u0643",  # Persian kaf
        "\u0629": "\u0647",  # teh marbuta, heh
        "\u05f0": "\u05d5\u05d5",  # the Yiddish ligatures of vav and yod
        "\u05f1": "\u05d5\u05d9",
        "\u05f2": "\u05d9\u05d9",
    }
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def fold(text: str, spelling: int = SPELLING) -> str:
    """Capitals without accents or optional vowels, as probabilistic indexes are written. Ñ is a letter of its own."""
    if text.isascii():
        return text.upper()
    text = unicodedata.normalize("NFKD", text)
    if spelling == 1:
        return unicodedata.normalize("NFC", _FIRST_EDITION_DROPS.sub("", text.upper()))
    text = _DROPS.sub("", text).upper().translate(_SAME_LETTERS)
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    return unicodedata.normalize("NFC", text)


def is_word_character(character: str) -> bool:
    """Marks count as letters, since many scripts write their vowels so."""
    return unicodedata.category(character)[0] in "LMN"


@lru_cache(maxsize=2**16)
def words_in(text: str, spelling: int = SPELLING) -> tuple[str, ...]:
    """The folded words, without punctuation."""
    kept = "".join(character if is_word_character(character) else " " for character in fold(text, spelling))
    return tuple(word[:MAX_WORD] for word in kept.split())


def has_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED_LETTER.search(text))


def split_unspaced(text: str) -> list[str]:
    """The text in pieces: each letter of an unspaced script with its marks, and whatever lies between such letters."""
    if not has_unspaced(text):
        return [text]
    pieces: list[str] = []
    after_letter = False
    for character in unicodedata.normalize("NFKC", text):
        is_letter = bool(_UNSPACED_LETTER.match(character))
        if pieces and unicodedata.category(character)[0] == "M":
            pieces[-1] += character
            continue
        if is_letter or after_letter or not pieces:
            pieces.append(character)
        else:
            pieces[-1] += character
        after_letter = is_letter
    return pieces


def set_in_line(words: list[str]) -> str:
    """The words with spaces between them, except between the letters of unspaced scripts."""
    line = ""
    for before, word in zip(["", *words], words, strict=False):
        line += word if not line or (has_unspaced(before) and has_unspaced(word)) else f" {word}"
    return line


def start_of(text: str, letters: int) -> str:
    """At most so many letters, ending with a whole word if the script has spaces."""
    if len(text) <= letters:
        return text
    space = text.rfind(" ", letters - _LONGEST_WORD, letters + 1)
    return text[: space if space >= 0 else letters]
