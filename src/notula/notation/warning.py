"""The one way to tell a user that something is wrong beyond a single bar."""

from typing import Literal, NamedTuple

Kind = Literal[
    "damaged_page",  # the page cannot be decoded; the only kind that is an error
    "skipped_page",  # no music was found on it
    "unread_music",  # music was seen on the page, and is not in the score
    "unread_text",  # words were seen that cannot be read
    "small_print",  # the print is too small to be read reliably
    "handwriting",  # the page looks handwritten, and was read as print
    "unsure_frame",  # the parts, a key, a metre, the form or the count of bars may be wrong
    "arranging",  # transposing or printing could not keep something, such as frets
]


class ScoreWarning(NamedTuple):
    kind: Kind
    message: str  # complete in itself, so it names its page or bar
    page: int | None = None  # counted from 1, through all the input
    bar: int | None = None

    @property
    def is_error(self) -> bool:
        return self.kind == "damaged_page"
