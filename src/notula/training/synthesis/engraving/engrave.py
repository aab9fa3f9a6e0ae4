"""Engrave music with Verovio, in a random house style, into labelled sheets."""

from typing import Any

import numpy as np

from notula.notation.engraver import Engraver
from notula.training.synthesis.draft import SheetDraft
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.edition import MODERN, Edition
from notula.training.synthesis.engraving.frame import FrameEngraver
from notula.training.synthesis.engraving.marks import MarkEngraver
from notula.training.synthesis.engraving.notes import NoteEngraver

# What the labels need beyond the picture; Verovio copies these into the SVG.
_ATTRIBUTES = [
    *(f"{element}@{name}" for element in ("note", "chord") for name in ("dur", "dots", "staff", "grace")),
    *("rest@staff", "staff@n", "tie@startid", "tie@endid"),
]
_ENGRAVER = Engraver(svgAdditionalAttribute=_ATTRIBUTES, svgFormatRaw=True, footer="none")


def house_style(rng: np.random.Generator) -> dict[str, Any]:
    return {
        "font": str(rng.choice(["Leipzig", "Leipzig", "Bravura", "Leland", "Gootville"])),
        "pageWidth": int(rng.integers(1700, 2700)),
        "pageHeight": 4000,
        "spacingLinear": rng.uniform(0.1, 0.3),
        "spacingNonLinear": rng.uniform(0.42, 0.62),
        "spacingStaff": int(rng.integers(5, 15)),
        "spacingSystem": int(rng.integers(2, 12)),
        "graceFactor": rng.uniform(0.58, 0.78),
        "ledgerLineExtension": rng.uniform(0.35, 0.85),
        "barLineSeparation": rng.uniform(0.55, 1.1),
        "slurCurveFactor": rng.uniform(0.7, 2.0),
        "hairpinSize": rng.uniform(1.6, 3.4),
        "lyricSize": rng.uniform(3.6, 5.2),
        "tupletNumHead": bool(rng.random() < 0.4),
        "tupletAngledOnBeams": True,
        "beamFrenchStyle": bool(rng.random() < 0.1),
        "octaveAlternativeSymbols": bool(rng.random() < 0.5),
        "multiRestStyle": str(rng.choice(["auto", "block", "default"])),
        "leftMarginAccid": rng.uniform(0.1, 1.0),
        "leftMarginNote": rng.uniform(0.3, 1.0),
        "rightMarginAccid": rng.uniform(0.1, 0.7),
        "rightMarginKeySig": rng.uniform(0.2, 1.5),
        "rightMarginClef": rng.uniform(0.2, 1.5),
        "rightMarginMeterSig": rng.uniform(0.3, 1.5),
        "rightMarginRightBarLine": 0.0,
        "transpose": "",
        "condense": "none",
    }


def lay_out(music: str, style: dict[str, Any]) -> Any:
    """Verovio's toolkit, holding this music until the next call."""
    return _ENGRAVER.load(music, **style)


def engrave(
    music: str, rng: np.random.Generator, most: int | None = None, edition: Edition = MODERN, **options: Any
) -> list[SheetDraft]:
    """Engrave MusicXML, MEI or kern: every page, or `most` of them at random."""
    style = house_style(rng) | options
    toolkit = lay_out(music, style)
    numbers = sorted(rng.permutation(toolkit.getPageCount())[:most] + 1)
    return [label(svg.parse(toolkit.renderToSVG(int(n))), style["font"], rng, edition) for n in numbers]


def label(page: svg.Element, font: str, rng: np.random.Generator, edition: Edition = MODERN) -> SheetDraft:
    """The shapes and symbols of a page, or of one of its systems."""
    draft = SheetDraft()
    notes, marks = NoteEngraver(draft, font, rng, edition), MarkEngraver(draft, font, rng)
    for system in svg.groups(page, "system"):
        staves = FrameEngraver(draft, font, rng, edition).system(system)
        if staves:
            notes.system(system, staves)
            marks.add(system, list(staves.values()))
    for header in svg.groups(page, "pgHead"):
        marks.add(header, [])
    notes.ties(page)
    return draft
