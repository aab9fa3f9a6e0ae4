"""Text that belongs to a piece as a whole."""

from typing import Literal, NamedTuple

Role = Literal["subtitle", "composer", "lyricist", "arranger", "rights", "verses"]


class Credit(NamedTuple):
    role: Role
    text: str  # verses that are printed as a paragraph keep their lines
