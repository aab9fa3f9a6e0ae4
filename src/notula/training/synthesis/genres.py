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
    extras: dict[Extra, float]
    composer: Callable[[Dice], Element] | None = None  # without one, the music is a passage from a score
    changes: tuple[Change, ...] = ()  # made to every passage
    most_parts: int = 6  # if fewer, keyboards are avoided
    steep_beams: float = 0.1  # the share of sheets that have them
    short_stems: float = 0.08  # likewise
    clutter: float = 0.3  # the share of sheets that are crowded with fingerings and marks
    spacing: dict[str, tuple[float, float]] = field(default_factory=dict)  # ranges for Verovio's options


def _fill(weights: dict[str, float]) -> Extra:
    return lambda page: bar_signs.BarFiller(page).fill(weights)


def _octave_clefs(share: float) -> Extra:
    """On this share of the sheets, plain clefs get numbers too. Verovio's own need their labels on every sheet."""
    return lambda page: signatures.number_clefs(page, page.between(0.2, 0.8) if page.chance(share) else 0)


def _foot_of_the_page(page: PageEditor) -> None:
    top = max(mark.y for mark in page.draft.marks) + 7
    matter = [words.prose, words.prose, grids.row_of_grids, square_notes, numbered_notation]
    for i in page.rng.permutation(len(matter))[:3]:
        top = matter[i](page, top) + page.between(2, 6)


def _form(scale: float) -> dict[Extra, float]:
    return {extra: share * scale for extra, share in _FORM.items()}


_FORM = {
    form.endings: 0.6,
    form.rehearsal_marks: 0.5,
    form.bar_numbers: 0.5,
    form.jumps: 0.35,
    form.metronome_marks: 0.35,
}
_ROOMY = {"spacingSystem": (6.0, 16.0), "spacingLinear": (0.2, 0.36), "spacingNonLinear": (0.52, 0.62)}

GENRES = {
    "classical": Genre(
        share=0.235,
        extras={
            heads.odd_heads: 0.04,
            heads.breves: 1,
            heads.cue_heads: 0.04,
            heads.held_whole_notes: 0.15,
            lines.tremolos: 0.12,
            _octave_clefs(0.1): 1,
            **_form(0.25),
            lines.octave_lines: 0.35,
            lines.glissandi: 0.07,
            lines.pedal_lines: 0.1,
            lines.trill_lines: 0.2,
            words.translate_lyrics: 0.15,
            words.stamp: 0.05,
            _foot_of_the_page: 0.15,
        },
        steep_beams=0.3,
        clutter=1.0,
    ),
    "accompaniment": Genre(
        share=0.065,
        extras={heads.held_whole_notes: 0.4, lines.octave_lines: 0.2, lines.pedal_lines: 0.15},
        composer=compose.accompaniment,
        changes=(notes.more_signs,),
        steep_beams=0.9,
        clutter=0.7,
        spacing={"spacingLinear": (0.08, 0.24), "spacingStaff": (8, 16)},
    ),
    "organ": Genre(
        share=0.015,
        extras={_octave_clefs(0): 1},
        composer=compose.organ,
        changes=(notes.more_signs, notes.ties, textures.second_voices),
    ),
    "leaps": Genre(
        share=0.025,
        extras={heads.breves: 1, _octave_clefs(0.1): 1, lines.tremolos: 0.5, lines.glissandi: 0.9},
        composer=compose.leaps,
        changes=(notes.breves,),
        clutter=0.1,
        spacing={"spacingLinear": (0.15, 0.3), "spacingNonLinear": (0.48, 0.58)},
    ),
    "arpeggios": Genre(
        share=0.05,
        extras={_octave_clefs(0): 1, lines.octave_lines: 0.3},
        changes=(textures.broken_chords,),
        steep_beams=0.9,
        clutter=0.7,
        spacing={"spacingLinear": (0.08, 0.2)},
    ),
    "early plate": Genre(
        share=0.06,
        extras={_octave_clefs(0): 1, _fill(bar_signs.IN_A_PART): 0.3, signatures.directs: 0.7, words.stamp: 0.05},
        changes=(
            notes.without_lyrics,
            notes.repeated_notes,
            notes.more_rests,
            textures.dotted_pairs,
            notes.grace_notes,
        ),
        most_parts=2,
        steep_beams=0.6,
        short_stems=0.7,
        spacing={"spacingLinear": (0.06, 0.16), "spacingNonLinear": (0.35, 0.5), "spacingStaff": (5, 10)},
    ),
    "early keyboard": Genre(
        share=0.045,
        extras={_octave_clefs(0): 1, signatures.directs: 0.5},
        changes=(notes.without_lyrics, textures.dotted_pairs, textures.cross_staves, notes.more_rests),
        steep_beams=0.7,
        short_stems=0.8,
        spacing={"spacingLinear": (0.06, 0.16), "spacingNonLinear": (0.38, 0.52), "spacingStaff": (4, 9)},
    ),
    "choir": Genre(
        share=0.08,
        extras={
            heads.breves: 1,
            signatures.range_marks: 0.4,
            _octave_clefs(0.8): 1,
            bar_signs.dash_barlines: 0.15,
            **_form(0.5),
            words.translate_lyrics: 0.5,
            words.add_lyrics: 0.6,
            _foot_of_the_page: 0.2,
        },
        changes=(bars.add_repeats,),
        most_parts=4,
        spacing={"spacingStaff": (10, 20)},
    ),
    "early": Genre(
        share=0.045,
        extras={
            heads.breves: 1,
            signatures.range_marks: 0.3,
            _octave_clefs(0.4): 1,
            bar_signs.dash_barlines: 0.2,
            figured_bass: 0.8,
        },
        changes=(notes.breves,),
        most_parts=3,
        clutter=0.0,
        spacing={"spacingSystem": (8, 16), "spacingStaff": (10, 16)},
    ),
    "long notes": Genre(
        share=0.025,
        extras={heads.breves: 1, _octave_clefs(0.1): 1, lines.tremolos: 0.6, lines.glissandi: 0.6},
        changes=(notes.without_lyrics, notes.long_notes, notes.cues),
        most_parts=2,
        clutter=0.1,
        spacing={"spacingLinear": (0.2, 0.4), "spacingNonLinear": (0.5, 0.65)},
    ),
    "shape notes": Genre(
        share=0.035,
        extras={heads.shape_notes: 1, _octave_clefs(0.3): 1, words.add_lyrics: 0.5},
        most_parts=4,
    ),
    "lettered": Genre(
        share=0.012,
        extras={heads.lettered_heads: 1, _octave_clefs(0): 1, **_form(0.3)},
        most_parts=1,
    ),
    "band part": Genre(
        share=0.1,
        extras={
            signatures.clef_once: 0.3,
            heads.odd_heads: 0.1,
            heads.cue_heads: 0.25,
            _octave_clefs(0.1): 1,
            _fill(bar_signs.IN_A_PART): 1,
            bar_signs.wing_repeats: 0.2,
            **_form(1),
            lines.glissandi: 0.3,
            lines.tremolos: 0.3,
            lines.octave_lines: 0.15,
            words.stamp: 0.15,
        },
        changes=(bars.empty_bars, bars.add_repeats),
        most_parts=1,
        clutter=0.5,
    ),
    "lead sheet": Genre(
        share=0.07,
        extras={
            heads.cue_heads: 0.1,
            signatures.clef_once: 0.4,
            _octave_clefs(0.15): 1,
            bar_signs.wing_repeats: 0.4,
            **_form(0.8),
            grids.grids_over_staves: 0.5,
            words.add_chord_names: 0.8,
            words.translate_lyrics: 0.3,
            words.add_lyrics: 0.4,
            _foot_of_the_page: 0.3,
        },
        changes=(bars.add_repeats,),
        most_parts=1,
        clutter=0.1,
        spacing={"spacingSystem": (12, 34)},
    ),
    "fake book": Genre(
        share=0.03,
        extras={
            signatures.clef_once: 0.8,
            _octave_clefs(0): 1,
            bar_signs.wing_repeats: 0.7,
            form.endings: 1,
            form.rehearsal_marks: 0.5,
            form.jumps: 0.35,
            words.add_chord_names: 1,
        },
        composer=compose.jazz_tune,
        changes=(bars.add_repeats, notes.ties, notes.more_signs),
        clutter=0.05,
        spacing=_ROOMY | {"spacingSystem": (10, 22)},
    ),
    "chart": Genre(
        share=0.05,
        extras={
            signatures.clef_once: 0.4,
            _octave_clefs(0.15): 1,
            _fill(bar_signs.IN_A_CHART): 1,
            bar_signs.wing_repeats: 0.5,
            **_form(0.8),
            grids.grids_over_staves: 0.15,
            words.add_chord_names: 0.9,
        },
        composer=compose.chart,
        changes=(bars.add_repeats, notes.ties),
        clutter=0.1,
        spacing=_ROOMY | {"spacingSystem": (8, 22)},
    ),
    "drums": Genre(
        share=0.05,
        extras={heads.drum_heads: 1, signatures.clef_once: 0.2, _fill(bar_signs.IN_A_CHART): 1, **_form(0.6)},
        composer=compose.drum_set,
        changes=(bars.add_repeats, notes.rolls),
        steep_beams=0.0,
        spacing=_ROOMY,
    ),
    "one line": Genre(
        share=0.025,
        extras={
            heads.drum_heads: 0.4,
            signatures.clef_once: 0.3,
            _fill(bar_signs.IN_A_PART): 1,
            **_form(0.4),
            words.add_lyrics: 0.3,
        },
        composer=compose.one_line_percussion,
        changes=(bars.add_repeats, notes.rolls),
        spacing=_ROOMY | {"spacingStaff": (10, 16)},
    ),
    "tablature": Genre(
        share=0.073,
        extras={
            _octave_clefs(0.6): 1,
            fill_tablature: 1,
            **_form(0.4),
            grids.grids_over_staves: 0.2,
            words.add_chord_names: 0.4,
        },
        composer=compose.for_tablature,
        changes=(bars.add_repeats,),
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
    steep_beams, stems_on_the_right = dice.chance(genre.steep_beams), dice.weighted(_STEMS_ON_THE_RIGHT)
    edition = Edition(steep_beams, stems_on_the_right, tablature, short_stems=dice.chance(genre.short_stems))
    options: dict[str, Any] = {name: dice.between(*limits) for name, limits in genre.spacing.items()}
    options |= {name: round(value) for name, value in options.items() if name in ("spacingSystem", "spacingStaff")}
    options |= {"pageHeight": _ALL_ON_ONE_PAGE} if genre.composer else {"transpose": dice.pick(_INTERVALS)}
    (draft,) = engrave(music, rng, most=1, edition=edition, **options)
    page = PageEditor(draft, rng)
    for extra, share in genre.extras.items():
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
