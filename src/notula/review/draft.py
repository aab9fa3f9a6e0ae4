"""A reading under correction: the pages as they were seen, with the corrections replayed on them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from notula.reader.records import SeenSystem
from notula.review import edit_bars, edit_notes
from notula.review.corrections import Correction, OnEvent
from notula.review.edit import Edit, pick
from notula.review.folder import Folder, History
from notula.review.limits import Refusal
from notula.review.scan import ReadPage

# Each may say which event and head to go on from.
_ACTIONS: dict[str, Callable[[Edit, Any], tuple[int, int] | None]] = {
    "pitch": edit_notes.pitch,
    "accidental": edit_notes.accidental,
    "value": edit_notes.value,
    "tie": edit_notes.tie,
    "grace": edit_notes.grace,
    "tuplet": edit_notes.tuplet,
    "voice": edit_notes.voice,
    "syllable": edit_notes.syllable,
    "add_head": edit_notes.add_head,
    "add": edit_notes.add,
    "delete": edit_notes.delete,
    "add_barline": edit_bars.add_barline,
    "delete_barline": edit_bars.delete_barline,
    "barline": edit_bars.barline,
    "clef": edit_bars.clef,
    "key": edit_bars.key,
    "metre": edit_bars.metre,
    "check": edit_bars.check,
}


class Focus(NamedTuple):
    """Where a change was made."""

    system: int
    bar: int
    event: int | None
    head: int


class Draft:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.history = folder, folder.history()
        self.pages: dict[int, ReadPage] = {}
        self.places: list[tuple[int, int]] = []  # each system's page, and its place there
        self._earlier: list[ReadPage] = []  # for each correction in force, its page as it was before
        self.catch_up()
        self.history.done = min(self.history.done, len(self.history.corrections))
        for correction in self.history.corrections[: self.history.done]:
            self._adopt(correction, self._apply(correction)[0])

    def catch_up(self) -> None:
        """Take in the pages that have been read since."""
        for number in self.folder.pages_read(self.folder.manifest()):
            if number not in self.pages:
                self.pages[number] = page = self.folder.page(number)
                self.places += [(number, i) for i in range(len(page.sighting.systems))]

    @property
    def systems(self) -> list[SeenSystem]:
        return [system for page in self.pages.values() for system in page.sighting.systems]

    def correct(self, *corrections: Correction, tag: str = "") -> Focus:
        """Make all of them or none. A request whose `tag` is known has been met already, and is not met again."""
        history = self.history
        if known := [place for place, own in history.tags.items() if own == tag]:
            return _focus(history.corrections[known[-1]], None)
        done = history.done + len(corrections)
        tags = {place: own for place, own in history.tags.items() if place < history.done}
        if tag:
            tags |= dict.fromkeys(range(history.done, done), tag)
        return self._advance([*history.corrections[: history.done], *corrections], done, tags)

    def redo(self) -> Focus:
        if self.history.done >= len(self.history.corrections):
            raise Refusal(409, "there is nothing to redo")
        return self._advance(self.history.corrections, self.history.done + 1, self.history.tags)

    def undo(self) -> Focus:
        if not self._earlier:
            raise Refusal(409, "there is nothing to undo")
        self._save(self.history.corrections, len(self._earlier) - 1, self.history.tags)
        correction = self.history.corrections[self.history.done]
        self.pages[self.places[correction.system][0]] = self._earlier.pop()
        return _focus(correction, None)

    def _advance(self, corrections: list[Correction], done: int, tags: dict[int, str]) -> Focus:
        before = dict(self.pages), list(self._earlier)
        try:
            for correction in corrections[self.history.done : done]:
                page, focus = self._apply(correction)
                self._adopt(correction, page)
            self._save(corrections, done, tags)
        except BaseException:  # nothing is shown that was not saved
            self.pages, self._earlier = before
            raise
        return focus

    def _apply(self, correction: Correction) -> tuple[ReadPage, Focus]:
        number, place = pick(self.places, correction.system, "system")
        edit = Edit(self.pages[number], place, correction.bar)
        return edit.page, _focus(correction, _ACTIONS[correction.action](edit, correction))

    def _adopt(self, correction: Correction, page: ReadPage) -> None:
        number = self.places[correction.system][0]
        self._earlier.append(self.pages[number])
        self.pages[number] = page

    def _save(self, corrections: list[Correction], done: int, tags: dict[int, str]) -> None:
        revision = self.history.revision + 1
        history = History.model_construct(revision=revision, done=done, corrections=corrections, tags=tags)
        self.folder.save(history)
        self.history = history


def _focus(correction: Correction, note: tuple[int, int] | None) -> Focus:
    own = (correction.event, correction.head) if isinstance(correction, OnEvent) else (None, 0)
    return Focus(correction.system, correction.bar, *(note or own))
