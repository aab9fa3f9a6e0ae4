"""What a user must be told when the frame is unsure. One wrong part, key or repeat spoils many bars, and flags none."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from notula.notation.music import FREE, Part
from notula.notation.warning import ScoreWarning
from notula.reader.interpret.bar_numbers import miscounts
from notula.reader.interpret.clefs import ignored_clefs
from notula.reader.interpret.doubts import UNCLEAR_COUNT
from notula.reader.interpret.endings import jumps_to_nowhere, lone_second_endings, stray_endings, unclosed_repeats
from notula.reader.interpret.form import SettledBar
from notula.reader.interpret.frame import Frame
from notula.reader.interpret.keys import odd_signatures, unexplained_changes
from notula.reader.interpret.players import strays_from_its_range
from notula.reader.interpret.tablature import unfollowed_tunings
from notula.reader.interpret.timed import TimedBar
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import SeenSystem

_MOST_PLACES = 3  # that one message names
_STRAINED = 4.0  # the cost of a bar that was only made to fit
_FEWEST_STEMS = 0.2  # for each note of tablature that shows its rhythm
_FEWEST_MISFITS, _MISFIT_SHARE = 4, 0.4  # of the bars under one metre


def warn_of_frame(frame: Frame, settled: list[SettledBar] | None = None) -> list[ScoreWarning]:
    """With all its bars settled, the metres and the count of bars are checked too."""
    bars, first_bars = frame.bars, {bar.system: bar for bar in reversed(frame.bars)}

    def opening(systems: Iterable[SeenSystem]) -> list[PrintedBar]:
        return [first_bars[system] for system in systems if system in first_bars]

    close_calls = (system for system in frame.lineup.tracks if system.close_call)
    warnings = [
        *_warn("it is unsure which staves sound together", opening(close_calls)),
        *_warn("some parts rest, and it is unsure which the staves belong to", opening(frame.lineup.unsure)),
        *_warn("what looks like a clef is not followed", ignored_clefs(bars, frame.clefs)),
        *_warn("the key changes with nothing to announce it", unexplained_changes(bars, frame.keys)),
        *_warn(
            "the key signature may be misread, or is not a usual one", odd_signatures(bars, frame.clefs, frame.keys)
        ),
        *_warn("an ending is left out, since no repeat sign was found for it", stray_endings(bars)),
        *_warn("a second ending is left out, since no first one was found", lone_second_endings(bars)),
        *_warn("a repeat starts, and no sign was found that ends it", unclosed_repeats(bars)),
        *_warn("there is a D.S., and no segno was found for it", jumps_to_nowhere(bars)),
        *_warn(
            "the staves have metres of different lengths, and all are written in one",
            (b for b in bars if b.mixed_metres),
        ),
        *_warn("the tablature has no stems, so its rhythm is guessed from the spacing", _without_rhythm(bars)),
        *_warn("a tuning or capo is printed, and the tablature's pitches do not follow it", unfollowed_tunings(bars)),
        *_warn_of_parts(frame),
    ]
    if settled:
        warnings += _warn("the metre may be wrong, since many bars do not fit it", _ill_fitting_metres(settled))
        warnings += _warn("the metre changes, though no signature was found", _unprinted_changes(settled))
        warnings += _warn("no metre was found, so the music is written without one", _unmetred_and_unsung(settled))
        unclear = (own.timed.printed for own in settled if any(UNCLEAR_COUNT in bar.doubts for bar in own.bars))
        warnings += _warn(UNCLEAR_COUNT, unclear)
        for own, printed, counted in miscounts(settled):
            what = f"by the printed bar numbers there are {printed} bars, not {counted}, before the next number"
            warnings += _warn(what, [own.timed.printed])
    return warnings


def _warn(what: str, bars: Iterable[PrintedBar]) -> list[ScoreWarning]:
    """One warning for all the places. They go by line, since the bars' numbers may be what is wrong."""
    places = sorted({(bar.page.page.number, bar.page.systems.index(bar.system) + 1) for bar in bars})
    if not places:
        return []
    named = [f"line {line} of page {page}" for page, line in places[:_MOST_PLACES]]
    if others := len(places) - len(named):
        named.append(f"{others} more")
    return [ScoreWarning("unsure_frame", f"on {_listed(named)}, {what}", places[0][0])]


def _warn_of_parts(frame: Frame) -> Iterator[ScoreWarning]:
    names = [part.name or f"part {number}" for number, part in enumerate(frame.parts, 1)]
    guesses = dict.fromkeys(f"{names[own]} {_sounds(frame.parts[own])}" for own in frame.unsure_parts)
    if guesses:
        message = f"the key signatures leave transpositions in doubt, and it is assumed that {_listed(list(guesses))}"
        yield ScoreWarning("unsure_frame", message)
    for number, part in enumerate(frame.parts):
        track = frame.lineup.parts.index(number)
        if way := strays_from_its_range(part, frame.lineup.looks[track], frame.clefs[track][0][-1].clef):
            yield ScoreWarning("unsure_frame", f"{names[number]} lies too {way}, so its clef or name may be misread")


def _without_rhythm(bars: list[PrintedBar]) -> Iterator[PrintedBar]:
    """The first bar of each line that is tablature alone, with several notes to a bar and hardly a stem."""
    for system, grouped in groupby(bars, lambda bar: bar.system):
        if any(staff.kind != "tablature" for staff in system.staves):
            continue
        own = [bar for bar in grouped if not bar.seen.settings.checked]
        notes = [event for bar in own for event in bar.seen.events if event.heads]
        if len(notes) > len(own) and sum(bool(note.stem) for note in notes) < _FEWEST_STEMS * len(notes):
            yield own[0]


def _sounds(part: Part) -> str:
    _, semitones = part.transposition
    if not semitones:
        return "sounds as written"
    return f"sounds {abs(semitones)} semitones {'higher' if semitones > 0 else 'lower'}"


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def _unmetred_and_unsung(settled: list[SettledBar]) -> list[PrintedBar]:
    """Chant has words. In other music, uneven bars may well be misread."""
    free = [own.timed for own in settled if own.timed.metre.symbol == FREE]
    sung = any(event.syllables for timed in free for event in timed.seen.events)
    return [] if sung else [timed.printed for timed in free[:1]]


def _unprinted_changes(settled: list[SettledBar]) -> Iterator[PrintedBar]:
    for before, timed in pairwise(own.timed for own in settled):
        explained = timed.metre_printed or timed.printed.movement is not None or timed.metre.symbol == FREE
        if timed.metre != before.metre and not explained:
            yield timed.printed


def _ill_fitting_metres(settled: list[SettledBar]) -> Iterator[PrintedBar]:
    for _, run in groupby((own.timed for own in settled), lambda timed: timed.metre):
        bars = [timed for timed in run if timed.rhythm.placed and not timed.seen.settings.checked]
        guessed = bool(bars) and not bars[0].printed.metre_is_clear and not bars[0].printed.page.handwritten
        misfits = sum(_is_too_long_or_short(timed) or (guessed and timed.rhythm.cost > _STRAINED) for timed in bars)
        if misfits >= max(_FEWEST_MISFITS, _MISFIT_SHARE * len(bars)) and not bars[0].seen.settings.metre:
            yield bars[0].printed


def _is_too_long_or_short(timed: TimedBar) -> bool:
    return timed.rhythm.length != timed.metre.length and not timed.may_be_short
