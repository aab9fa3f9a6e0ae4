"""The words that send a player to another bar."""

import re
from enum import Enum


class Jump(Enum):
    """Each with a pattern for its words."""

    DA_CAPO = r"\bD\. ?C\b|\bda capo\b"
    DAL_SEGNO = r"\bD\. ?S\b|\bdal segno\b"
    TO_CODA = r"^to coda"
    FINE = r"^fine\b"


def jumps_in(text: str) -> list[Jump]:
    return [jump for jump in Jump if re.search(jump.value, text, re.IGNORECASE)]
