"""The route that searches the working folder's scores for a tune or for words."""

import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import cv2
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notula.corrections.folder import Folder
from notula.errors import InputError
from notula.reader.geometry import Area
from notula.review.library import Library
from notula.tunes.index import Update, update_from
from notula.tunes.phrase import parse_phrase
from notula.tunes.search import Hit, TuneIndex
from notula.tunes.sources import Source
from notula.tunes.store import TUNES

_MOST_HITS = 20
_PATIENCE = 1.5  # seconds that a search waits for the index to catch up


class HitView(BaseModel):
    score: str
    title: str
    page: int
    bar: int | None = Field(description="Null for a title.")
    part: str
    probability: float
    picture: int = Field(description="Which of the page's stored pictures shows it.")
    crop: Area = Field(description="What that picture shows, in staff spaces.")
    area: Area | None = Field(description="Of the hit, likewise.")


class Hits(BaseModel):
    hits: list[HitView]
    indexing: bool = Field(description="Some scores are not searched yet; ask again.")
    complete: bool = Field(description="If not, the query is too common for all its places to be looked at.")


class _Indexer:
    """Keeps the index up with the scores, in the background and one update at a time."""

    def __init__(self, library: Library) -> None:
        self._workspace, self.folder = library.workspace, library.workspace.scores.with_name("tunes")
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._update: Future[Update] | None = None

    def catch_up(self) -> bool:
        """Whether it has, after a short wait."""
        with self._lock:
            if not self._update or self._update.done():
                self._update = self._thread.submit(self._run)
            update = self._update
        return bool(wait([update], _PATIENCE).done) and bool(update.result())

    def _run(self) -> Update:
        scores = self._workspace.scores
        sources = [Source(path, path) for path in scores.iterdir() if Folder(path).contents_file.exists()]
        # A score that cannot be opened says so in the list.
        arguments = self.folder, sources, [scores], self._workspace.writer, lambda error: None
        with suppress(InputError):
            return update_from(*arguments)
        shutil.rmtree(self.folder)  # it is damaged, and holds nothing that the scores do not
        return update_from(*arguments)


def tune_routes(library: Library) -> APIRouter:
    router, indexer = APIRouter(prefix="/api", tags=["searching"]), _Indexer(library)

    @router.get("/tunes")
    def search_tunes(query: Annotated[str, Query(max_length=500)], words: bool = False) -> Hits:
        """The best place on each page that holds these notes in any key, or with `words` these lyrics or this title."""
        phrase = None if words else parse_phrase(query)
        indexing = not indexer.catch_up()
        if not TUNES.exists(indexer.folder):
            return Hits(hits=[], indexing=indexing, complete=True)
        index = TuneIndex(indexer.folder)
        found = index.search(phrase, limit=_MOST_HITS) if phrase else index.search_words(query, limit=_MOST_HITS)
        return Hits(hits=list(filter(None, map(_view, found.hits))), indexing=indexing, complete=found.complete)

    return router


def _view(hit: Hit) -> HitView | None:
    folder = Folder(Path(hit.file))
    try:
        page = folder.outline(hit.page)
    except (InputError, FileNotFoundError):  # it has just been removed
        return None
    area, place = None, 0
    if hit.box:
        corners = cv2.invertAffineTransform(page.transform.matrix) @ [hit.box[::2], hit.box[1::2], (1, 1)]
        area = Area(*corners.min(1), *corners.max(1))
        place = min(range(len(page.crops)), key=lambda place: abs(page.crops[place].centre.y - area.centre.y))
    facts = {name: getattr(hit, name) for name in ("title", "page", "bar", "part", "probability")}
    return HitView(score=folder.path.name, picture=place, crop=page.crops[place], area=area, **facts)
