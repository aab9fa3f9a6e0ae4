"""How long the written note values are."""

from fractions import Fraction
from functools import cache

from notula.notation.vocabulary import VALUES

_BREVE = 8  # quarter notes


@cache
def written_length(value: str, dots: int = 0) -> Fraction:
    """In quarter notes, outside any tuplet."""
    plain = Fraction(_BREVE, 2 ** VALUES.index(value))
    return plain * (2 - Fraction(1, 2**dots))
