"""Saved readings for tests, made without the detector."""

import secrets

from engraved import sheets

from notula.corrections.folder import Contents, Folder, PagePlace
from notula.corrections.stored_page import StoredPage
from notula.reader import pipeline
from notula.training.truth import recognised, true_output


def save_reading(parent, music, **options):
    """Stores what a perfect detector would see in this music, in a new folder under `parent`."""
    folder = Folder(parent / secrets.token_hex(16))
    (folder.path / "pages").mkdir(parents=True)
    pages = sheets(music, **options)
    for number, sheet in enumerate(pages, 1):
        folder.save_page(StoredPage.of(pipeline.lay_out(recognised(true_output(sheet), number))))
    folder.save(Contents(names=["a.pdf"], sheets=[PagePlace(0, i, i + 1) for i in range(len(pages))]))
    return folder
