"""Open a score of any supported kind as MEI, the one form that is split and engraved."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lxml import etree

from notula.errors import InputError
from notula.notation.engraver import Engraver, EngravingError
from notula.notation.musicxml_input import read_musicxml
from notula.xml_input import check_size

KERN, MUSESCORE = (".krn", ".kern"), (".mscz", ".mscx")
SUFFIXES = (".musicxml", ".xml", ".mxl", ".mei", *KERN, *MUSESCORE)
MEI = "http://www.music-encoding.org/ns/mei"
_MUSESCORE_COMMANDS = ("mscore", "musescore", "mscore4portable", "MuseScore4", "musescore3", "MuseScore3")
_MUSESCORE_SECONDS = 120
_CONVERTER = Engraver(breaks="none", expandNever=True, outputFormatRaw=True)


def open_score(path: Path) -> etree._Element:
    """The `music` element, without its namespace."""
    try:
        mei = _CONVERTER.load(_text(path)).getMEI()
    except EngravingError:
        raise InputError(path, "Verovio cannot read this score") from None
    parser = etree.XMLParser(collect_ids=False, remove_comments=True, recover=True)  # Verovio repeats some attributes
    music = etree.fromstring(mei.replace(f' xmlns="{MEI}"', "").encode(), parser).find("music")
    if music is None or music.find(".//note") is None:
        raise InputError(path, "no notes in this score")
    return music


def _text(path: Path) -> str:
    suffix = path.suffix.lower()
    check_size(path, path.stat().st_size)
    if suffix in KERN:
        # Only titles and lyrics hold letters beyond ASCII.
        rows = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        return "".join(f"{row.strip()}\n" for row in rows if row.strip())
    root = _through_musescore(path) if suffix in MUSESCORE else read_musicxml(path)
    if etree.QName(root).localname not in ("score-partwise", "mei"):
        raise InputError(path, "neither partwise MusicXML nor MEI")
    return etree.tostring(root, encoding="unicode")


def _through_musescore(path: Path) -> etree._Element:
    program = next(filter(None, map(shutil.which, _MUSESCORE_COMMANDS)), None)
    if program is None:
        raise InputError(path, "this file needs MuseScore, which is not on the PATH; or export it as MusicXML")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "score.musicxml"
        try:
            subprocess.run(
                [program, "-o", copy, path.resolve()],
                env=os.environ | ({"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_MUSESCORE_SECONDS,
                check=True,
            )
            return read_musicxml(copy)
        except (subprocess.SubprocessError, FileNotFoundError):
            raise InputError(path, "MuseScore cannot read this file") from None
