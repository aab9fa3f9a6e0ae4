"""The choices of an engraver that Verovio has no option for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Edition:
    steep_beams: bool = False  # they follow the melody however it leaps, as on plates of the nineteenth century
    stems_on_the_right: tuple[str, ...] = ()  # values whose downward stem hangs from the head's right side
    tablature: tuple[str, ...] = ()  # the numbers of empty staves that are meant for frets
    short_stems: bool = False


MODERN = Edition()
