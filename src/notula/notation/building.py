"""Conventions that whatever builds a score keeps to."""

import math
from fractions import Fraction

from notula.notation.music import Chord

VOICES_ON_A_STAFF = 4  # as in most notation programs
_SIXTY_FOURTHS = 16  # in a quarter note


def first_voice(staff: int) -> int:
    return VOICES_ON_A_STAFF * staff + 1


def home_staff(voice: int) -> int:
    """The staff that a voice belongs to, though its notes may cross to another."""
    return (voice - 1) // VOICES_ON_A_STAFF


def bar_rest(staff: int, length: Fraction) -> Chord:
    return Chord(Fraction(0), length, None, staff=staff, voice=first_voice(staff))


def writable_length(length: Fraction) -> Fraction:
    """Rounded up to whole 64ths, which MuseScore wants of a bar."""
    return Fraction(math.ceil(length * _SIXTY_FOURTHS), _SIXTY_FOURTHS)
