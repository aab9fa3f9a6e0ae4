"""How a key signature and a bar's accidentals alter the notes on one staff. Degrees count white keys above C0."""

from notula.notation.music import Pitch

SHARP_ORDER = (3, 0, 4, 1, 5, 2, 6)  # F C G D A E B
FLAT_ORDER = SHARP_ORDER[::-1]
_HIGHEST_DEGREE = 69  # MusicXML has octaves 0 to 9


def key_alter(key: int, degree: int) -> int:
    """A key is its sharps less its flats."""
    if degree % 7 in SHARP_ORDER[: max(key, 0)]:
        return 1
    return -1 if degree % 7 in FLAT_ORDER[: max(-key, 0)] else 0


class BarSpelling:
    """What a player keeps in mind on one staff, from a barline or a key signature on."""

    def __init__(self, key: int) -> None:
        self.key = key
        self._altered: dict[int, int] = {}

    def alter(self, degree: int) -> int:
        return self._altered[degree] if degree in self._altered else key_alter(self.key, degree)

    def read(self, degree: int, accidental: int | None) -> Pitch:
        """The pitch of the next note."""
        degree = min(max(degree, 0), _HIGHEST_DEGREE)
        if accidental is not None:
            self._altered[degree] = accidental
        return Pitch(degree, self.alter(degree))

    def write(self, pitch: Pitch) -> int | None:
        """The opposite: the accidental that the next note cannot do without."""
        needed = None if pitch.alter == self.alter(pitch.degree) else pitch.alter
        self._altered[pitch.degree] = pitch.alter
        return needed
