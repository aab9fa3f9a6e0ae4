"""How long the written note values are."""

from fractions import Fraction
from functools import cache

from notula.notation.vocabulary import VALUES

WRITTEN_VALUES = ("long", *VALUES)  # the detector knows a longa as a breve with a stem
_LONGA = 16  # quarter notes


@cache
def written_length(value: str, dots: int = 0) -> Fraction:
    """In quarter notes, outside any tuplet."""
    plain = Fraction(_LONGA, 2 ** WRITTEN_VALUES.index(value))
    return plain * (2 - Fraction(1, 2**dots))
