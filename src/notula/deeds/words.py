"""One spelling for the words of every source and query, and the order of numbered names."""

import re
import unicodedata
from functools import lru_cache

MAX_WORD = 64  # anything longer is a recogniser's stutter, and is cut

_ACCENT = re.compile("(?<!N)\u0303|[\u0300-\u0302\u0304-\u036f\u00ad]")


def fold(text: str) -> str:
    """Capitals without accents, as probabilistic indexes are written. Ñ is a letter of its own."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).upper()))


@lru_cache(maxsize=2**16)
def words_in(text: str) -> tuple[str, ...]:
    """The folded words, without punctuation. Marks count as letters, since many scripts write their vowels so."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in fold(text))
    return tuple(word[:MAX_WORD] for word in kept.split())
