"""A saved reading as one `.notula` file: a ZIP of its folder, without the sources."""

import re
import shutil
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path

from notula.corrections.folder import Folder
from notula.corrections.reading import CorrectedReading
from notula.errors import InputError
from notula.files import replacing
from notula.notation.musicxml import write_musicxml
from notula.notation.score import Score
from notula.reader.recognise.files.document import MOST_PAGES
from notula.requests import SAVED_READING

SUFFIX = SAVED_READING
_MEMBER = re.compile(r"reading\.json|corrections\.json|pages/[0-9]{1,7}(\.json|-[0-9]{1,3}\.jpg)")
_LARGEST_MEMBER, _LARGEST_IN_ALL = 30_000_000, 2_000_000_000  # bytes, unpacked
_MEMBERS_FOR_A_PAGE = 50


def pack(folder: Folder, target: Path) -> None:
    with replacing(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.path.rglob("*")):
            if _MEMBER.fullmatch(name := path.relative_to(folder.path).as_posix()):
                archive.write(path, name)


def read_score(source: Path) -> Score:
    """The score of a `.notula` file, with its corrections."""
    try:
        source.open("rb").close()
    except OSError as error:
        raise InputError(source, (error.strerror or "cannot be opened").lower()) from None
    with tempfile.TemporaryDirectory() as scratch:
        return unpack(source, str(source), Folder(Path(scratch)), MOST_PAGES)


def unpack(source: Path, name: str, folder: Folder, most_pages: int) -> Score:
    """Fill an empty folder, and give the score that comes of it."""
    try:
        with zipfile.ZipFile(source) as archive:
            members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
            sizes = [member.file_size for member in members]
            crowded = len(members) > _MEMBERS_FOR_A_PAGE * most_pages
            if crowded or sum(sizes) > _LARGEST_IN_ALL or max(sizes) > _LARGEST_MEMBER:
                raise InputError(name, "the saved reading is too large")
            (folder.path / "pages").mkdir()
            for member in members:
                with archive.open(member) as packed, (folder.path / member.filename).open("wb") as file:
                    shutil.copyfileobj(packed, file)
        contents = folder.contents()
        if len(contents.sheets) > most_pages:
            raise InputError(name, f"more than {most_pages} pages")
        if len(folder.pages_read(contents)) < len(contents.sheets) and not contents.stopped:
            raise InputError(name, "pages are missing from the saved reading")
        score = CorrectedReading(folder).score()
        write_musicxml(score, BytesIO())
        return score
    except InputError as error:
        raise InputError(name, error.cause) from None
    except Exception:  # records that contradict one another can fail at any stage
        raise InputError(name, "the saved reading is damaged") from None
