"""The kinds of page that the detector is trained on, and what goes onto each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from lxml import etree

from notula.training.synthesis.dice import Dice
from notula.training.synthesis.draft import SheetDraft
from notula.training.synthesis.engraving.edition import Edition
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras import bar_signs, form, grids, heads, lines, signatures, words
from notula.training.synthesis.extras.clutter import Clutter
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.extras.figures import figured_bass
from notula.training.synthesis.extras.other_notations import numbered_notation, square_notes
from notula.training.synthesis.extras.tablature import fill_tablature
from notula.training.synthesis.music import bars, compose, notes, textures
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.synthesis.music.mutate import Change, Mutator

Element = etree._Element
Extra = Callable[[PageEditor], None]

_ALL_ON_ONE_PAGE = 20_000  # a page's height, in Verovio's units
_INTERVALS = [""] * 8 + ["+M2", "-M2", "+m3", "-M3", "+P4", "-P4", "+P5", "-P5"]
_STEMS_ON_THE_RIGHT = {(): 0.88, ("half",): 0.06, ("half", "quarter", "eighth", "16th", "32nd", "64th"): 0.06}


@dataclass
class Genre:
    share: float  # of all sheets
    # Each on this share of the genre's sheets, in this order. What moves or recuts shapes must come first.
    extras: list[tuple[float, Extra]]
    composer: Callable[[Dice], Element] | None = None  # without one, the music is a passage from a score
    changes: tuple[Change, ...] = ()  # made to every passage
    most_parts: int = 6  # if fewer, keyboards are avoided
    steep_beams: float = 0.1  # the share of sheets that have them
    clutter: float = 0.3  # the share of sheets that are crowded with fingerings and marks
    spacing: dict[str, tuple[float, float]] = field(default_factory=dict)  # ranges for Verovio's options


def _fill(weights: dict[str, float]) -> Extra:
    return lambda page: bar_signs.BarFiller(page).fill(weights)


def _octave_clefs(share: float) -> list[tuple[float, Extra]]:
    def add(page: PageEditor) -> None:
        signatures.number_clefs(page, page.between(0.2, 0.8) * page.chance(share))

    return [(1, add)]


def _foot_of_the_page(page: PageEditor) -> None:
    top = max(mark.y for mark in page.draft.marks) + 7
    matter = [words.prose, words.prose, grids.row_of_grids, square_notes, numbered_notation]
    for i in page.rng.permutation(len(matter))[:3]:
        top = matter[i](page, top) + page.between(2, 6)


def _form(scale: float) -> list[tuple[float, Extra]]:
    shares = [(0.6, form.endings), (0.5, form.rehearsal_marks), (0.5, form.bar_numbers), (0.35, form.jumps)]
    return [(share * scale, extra) for share, extra in (*shares, (0.35, form.metronome_marks))]


_ROOMY = {"spacingSystem": (6.0, 16.0), "spacingLinear": (0.2, 0.36), "spacingNonLinear": (0.52, 0.62)}

GENRES = {
    "classical": Genre(
        0.36,
        [
            *(
                (0.04, heads.odd_heads),
                (0.3, heads.early_breves),
                (0.12, lines.tremolos),
                *_octave_clefs(0.1),
                *_form(0.25),
            ),
            *((0.35, lines.octave_lines), (0.07, lines.glissandi), (0.1, lines.pedal_lines), (0.2, lines.trill_lines)),
            *((0.15, words.translate_lyrics), (0.15, _foot_of_the_page)),
        ],
        steep_beams=0.3,
        clutter=1.0,
    ),
    "accompaniment": Genre(
        0.05,
        [*_octave_clefs(0), (0.2, lines.octave_lines), (0.15, lines.pedal_lines)],
        compose.accompaniment,
        (notes.more_signs,),
        steep_beams=0.9,
        clutter=0.7,
        spacing={"spacingLinear": (0.08, 0.24), "spacingStaff": (8, 16)},
    ),
    "arpeggios": Genre(
        0.05,
        [*_octave_clefs(0), (0.3, lines.octave_lines)],
        changes=(textures.broken_chords,),
        steep_beams=0.9,
        clutter=0.7,
        spacing={"spacingLinear": (0.08, 0.2)},
    ),
    "choir": Genre(
        0.08,
        [
            *((0.4, signatures.range_marks), *_octave_clefs(0.8), *_form(0.5)),
            *((0.5, words.translate_lyrics), (0.6, words.add_lyrics), (0.2, _foot_of_the_page)),
        ],
        changes=(bars.add_repeats,),
        most_parts=4,
        spacing={"spacingStaff": (10, 20)},
    ),
    "early": Genre(
        0.045,
        [(0.8, heads.early_breves), (0.3, signatures.range_marks), *_octave_clefs(0.4), (0.8, figured_bass)],
        changes=(notes.breves,),
        most_parts=3,
        clutter=0.0,
        spacing={"spacingSystem": (8, 16), "spacingStaff": (10, 16)},
    ),
    "shape notes": Genre(0.035, [(1, heads.shape_notes), *_octave_clefs(0.3), (0.5, words.add_lyrics)], most_parts=4),
    "lettered": Genre(0.012, [(1, heads.lettered_heads), *_octave_clefs(0), *_form(0.3)], most_parts=1),
    "band part": Genre(
        0.1,
        [
            *(
                (0.3, signatures.clef_once),
                (0.1, heads.odd_heads),
                *_octave_clefs(0.1),
                (1, _fill(bar_signs.IN_A_PART)),
            ),
            *(
                (0.2, bar_signs.wing_repeats),
                *_form(1),
                (0.3, lines.glissandi),
                (0.3, lines.tremolos),
                (0.15, lines.octave_lines),
            ),
        ],
        changes=(bars.empty_bars, bars.add_repeats),
        most_parts=1,
        clutter=0.5,
    ),
    "lead sheet": Genre(
        0.07,
        [
            *((0.4, signatures.clef_once), *_octave_clefs(0.15), (0.4, bar_signs.wing_repeats), *_form(0.8)),
            *((0.5, grids.grids_over_staves), (0.8, words.add_chord_names), (0.3, words.translate_lyrics)),
            *((0.4, words.add_lyrics), (0.3, _foot_of_the_page)),
        ],
        changes=(bars.add_repeats,),
        most_parts=1,
        clutter=0.1,
        spacing={"spacingSystem": (12, 34)},
    ),
    "chart": Genre(
        0.05,
        [
            *((0.4, signatures.clef_once), *_octave_clefs(0.15), (1, _fill(bar_signs.IN_A_CHART))),
            *(
                (0.5, bar_signs.wing_repeats),
                *_form(0.8),
                (0.15, grids.grids_over_staves),
                (0.9, words.add_chord_names),
            ),
        ],
        compose.chart,
        (bars.add_repeats, notes.ties),
        clutter=0.1,
        spacing=_ROOMY | {"spacingSystem": (8, 22)},
    ),
    "drums": Genre(
        0.05,
        [(1, heads.drum_heads), (0.2, signatures.clef_once), (1, _fill(bar_signs.IN_A_CHART)), *_form(0.6)],
        compose.drum_set,
        (bars.add_repeats, notes.rolls),
        steep_beams=0.0,
        spacing=_ROOMY,
    ),
    "one line": Genre(
        0.025,
        [
            *((0.4, heads.drum_heads), (0.3, signatures.clef_once), (1, _fill(bar_signs.IN_A_PART)), *_form(0.4)),
            (0.3, words.add_lyrics),
        ],
        compose.one_line_percussion,
        (bars.add_repeats, notes.rolls),
        spacing=_ROOMY | {"spacingStaff": (10, 16)},
    ),
    "tablature": Genre(
        0.073,
        [
            *_octave_clefs(0.6),
            (1, fill_tablature),
            *_form(0.4),
            (0.2, grids.grids_over_staves),
            (0.4, words.add_chord_names),
        ],
        compose.for_tablature,
        (bars.add_repeats,),
        clutter=0.15,
        spacing=_ROOMY | {"spacingSystem": (14, 24), "spacingStaff": (12, 22)},
    ),
}


def any_genre(dice: Dice) -> Genre:
    return GENRES[dice.weighted({name: genre.share for name, genre in GENRES.items()})]


def make_page(genre: Genre, score: Element | str | None, rng: np.random.Generator) -> SheetDraft:
    """`score` is MusicXML, or the text of an MEI or kern file, which cannot be changed. A composer needs none."""
    dice = Dice(rng)
    music, tablature = _music(genre, score, dice)
    edition = Edition(dice.chance(genre.steep_beams), dice.weighted(_STEMS_ON_THE_RIGHT), tablature)
    options: dict[str, Any] = {name: dice.between(*limits) for name, limits in genre.spacing.items()}
    options |= {name: round(value) for name, value in options.items() if name in ("spacingSystem", "spacingStaff")}
    options |= {"pageHeight": _ALL_ON_ONE_PAGE} if genre.composer else {"transpose": dice.pick(_INTERVALS)}
    (draft,) = engrave(music, rng, most=1, edition=edition, **options)
    page = PageEditor(draft, rng)
    for share, extra in genre.extras:
        if draft.systems and dice.chance(share):
            extra(page)
    if dice.chance(genre.clutter):
        Clutter(draft, rng).add()
    return draft


def _music(genre: Genre, score: Element | str | None, dice: Dice) -> tuple[str, tuple[str, ...]]:
    """What to engrave, and the numbers of its staves that are meant for tablature."""
    if genre.composer:
        passage = genre.composer(dice)
    elif score is None or isinstance(score, str):
        return score or "", ()
    else:
        size = 800 if genre.most_parts > 1 else 400  # notes
        passage = excerpt(score, dice.rng, size, genre.most_parts, keyboards=genre.most_parts == Genre.most_parts)
    parts = passage.findall("part")
    for change in genre.changes:
        change(parts, dice)
    if not genre.composer:
        Mutator(dice.rng).apply(passage, 0.5 if genre.changes else 1.0)
    tablature = (str(len(parts)),) if genre.composer is compose.for_tablature else ()
    return etree.tostring(passage, encoding="unicode"), tablature
