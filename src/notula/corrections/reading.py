"""A saved reading under correction: the pages as they were seen, with the corrections replayed on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from notula.corrections.actions import Correction, OnEvent
from notula.corrections.apply import apply, focus_of
from notula.corrections.by_place import CorrectionByPlace, with_ids
from notula.corrections.edit import Focus
from notula.corrections.folder import Folder
from notula.corrections.history import AnyCorrection, History
from notula.corrections.recurring import recurrences
from notula.corrections.stored_page import StoredPage, pieced_together
from notula.errors import CorrectionError, NothingToStepError
from notula.notation.score import Score
from notula.notation.warning import ScoreWarning
from notula.reader import pipeline
from notula.reader.record import PageRecord, SeenSystem


class CorrectedReading:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.name = folder, folder.contents().names[0]
        self.stored: dict[int, StoredPage] = {}  # by number, as they were read
        self.pages: dict[int, PageRecord] = {}  # with the corrections in force
        self._earlier: list[PageRecord] = []  # for each of those, its page as it was before
        saved = folder.history()
        self.catch_up()
        self._corrections = self._replay(saved)
        self.history = History(revision=saved.revision, done=len(self._earlier), tags=saved.tags)
        self.history.corrections = list(self._corrections)

    def catch_up(self) -> None:
        """Take in the pages that have been read since."""
        for number in self.folder.pages_read(self.folder.contents()):
            if number not in self.pages:
                self.stored[number] = self.folder.page(number)
                self.pages[number] = self.stored[number].record

    @property
    def systems(self) -> list[tuple[PageRecord, SeenSystem]]:
        return [(page, system) for page in self.pages.values() for system in page.systems]

    @property
    def title(self) -> str:
        """Empty if none is printed."""
        return next((system.title.text for _, system in self.systems[:1] if system.title), "")

    def picture_of(self, page: PageRecord, system: SeenSystem) -> bytes:
        """From the stored pictures alone. Raises `FileNotFoundError` if they were not made."""
        stored = self.stored[page.page.number]
        files = [self.folder.picture_file(page.page.number, place) for place in range(len(stored.crops))]
        if (place := stored.place_of(system)) is not None:
            return files[place].read_bytes()
        return pieced_together([file.read_bytes() for file in files], stored.crops, stored.crop_of(system))

    def correct(self, *corrections: AnyCorrection, tag: str = "") -> Focus:
        """Make all of them or none. A request whose `tag` is known has been met already, and is not met again."""
        done, tags = self.history.done, self.history.tags
        if known := [place for place, own in tags.items() if own == tag]:
            return focus_of(self._corrections[known[-1]])
        tags = {place: own for place, own in tags.items() if place < done}
        if tag:
            tags |= dict.fromkeys(range(done, done + len(corrections)), tag)
        return self._advance(corrections, [], tags)

    def redo(self) -> Focus:
        if not (undone := self._corrections[self.history.done :]):
            raise NothingToStepError("there is nothing to redo")
        count = len(self.next_request)
        return self._advance(undone[:count], undone[count:], self.history.tags)

    def undo(self) -> Focus:
        if not self._earlier:
            raise NothingToStepError("there is nothing to undo")
        undone = self.last_request
        self._save(self._corrections, self.history.done - len(undone), self.history.tags)
        for _ in undone:
            self._take_back()
        return focus_of(undone[0] if isinstance(undone[0], OnEvent) else undone[-1])

    @property
    def in_force(self) -> list[Correction]:
        return self._corrections[: self.history.done]

    @property
    def last_request(self) -> list[Correction]:
        """What undo would take back. Corrections that came under one tag go together."""
        return self._request(range(self.history.done - 1, -1, -1))[::-1]

    @property
    def next_request(self) -> list[Correction]:
        """What redo would make."""
        return self._request(range(self.history.done, len(self._corrections)))

    def recurrences(self) -> Iterator[Correction]:
        """The last correction again, wherever the music is read as it was there."""
        if len(last := self.last_request) == 1:
            yield from recurrences(last[0], self._earlier[-1], self.pages.values())

    def _request(self, places: range) -> list[Correction]:
        tags = self.history.tags
        together = takewhile(lambda own: own == places[0] or tags.get(own, "") == tags.get(places[0]), places)
        return [self._corrections[place] for place in together]

    def score(self) -> Score:
        contents = self.folder.contents()
        pages = [replace(page, warnings=contents.warnings_of(page)) for page in self.pages.values()]
        if pages and (unread := contents.sheets[len(pages) :]):  # it was stopped
            first = unread[0].number
            message = f"the reading ended before page {first}; {len(unread)} of its pages are not in the score"
            pages[-1].warnings.append(ScoreWarning("skipped_page", message, first))
        return pipeline.interpret(pages, [Path(name) for name in contents.names])

    def _replay(self, saved: History) -> list[Correction]:
        """Those that were undone are made as well, and taken back, so that they too come to name ids."""
        corrections = [self._make(correction)[0] for correction in saved.corrections]
        while len(self._earlier) > saved.done:
            self._take_back()
        return corrections

    def _advance(self, corrections: Sequence[AnyCorrection], undone: list[Correction], tags: dict[int, str]) -> Focus:
        done = self.history.done
        try:
            made, focuses = zip(*map(self._make, corrections), strict=True)
            self._save([*self._corrections[:done], *made, *undone], done + len(made), tags)
        except BaseException:  # nothing is shown that was not saved
            while len(self._earlier) > done:
                self._take_back()
            raise
        return focuses[-1]

    def _make(self, asked: AnyCorrection) -> tuple[Correction, Focus]:
        correction = with_ids(asked, self.systems) if isinstance(asked, CorrectionByPlace) else asked
        if correction.page not in self.pages:
            raise CorrectionError(f"there is no page {correction.page}")
        before = self.pages[correction.page]
        self.pages[correction.page], focus = apply(before, correction, len(self._earlier))
        self._earlier.append(before)
        return correction, focus

    def _take_back(self) -> None:
        page = self._earlier.pop()
        self.pages[page.page.number] = page

    def _save(self, corrections: list[Correction], done: int, tags: dict[int, str]) -> None:
        # A page of an older version gets its ids as it is opened. They must be on disk before a correction names them.
        for number in {correction.page for correction in corrections}:
            if self.stored[number].migrated:
                self.folder.save_page(self.stored[number])
                self.stored[number].migrated = False
        revision = self.history.revision + 1
        history = History.model_construct(revision=revision, done=done, corrections=list(corrections), tags=tags)
        self.folder.save(history)
        self.history, self._corrections = history, corrections
