"""Give each line of a closed score its words, which are printed only once, under whichever notes were nearest."""

from fractions import Fraction

from notula.notation.music import Chord, Lyric

Verses = dict[int, dict[Fraction, Lyric]]  # one bar's syllables, by verse and onset


def verses_of(chords: list[Chord]) -> Verses:
    verses: Verses = {}
    for chord in chords:
        for lyric in chord.lyrics:
            verses.setdefault(lyric.verse, {}).setdefault(chord.onset, lyric)
    return verses


def underlay(chords: list[Chord], printed: Verses) -> None:
    """Put one bar's syllables under one line's chords, which may have another rhythm than the notes that had them."""
    notes = [chord for chord in chords if chord.heads and not chord.grace and chord.voice == 1]
    sung: dict[Chord, dict[int, Lyric]] = {chord: {lyric.verse: lyric for lyric in chord.lyrics} for chord in notes}
    for verse, syllables in sorted(printed.items()):
        own = {chord.onset: sung[chord][verse] for chord in notes if verse in sung[chord]}
        if any(syllables.get(onset) != lyric for onset, lyric in own.items()):
            continue  # the line has other words of its own here
        for onset, lyric in sorted(syllables.items()):
            if onset not in own and (chord := _note_for(onset, syllables, notes, sung, verse)):
                earlier = sung[chord].get(verse)
                sung[chord][verse] = _joined(earlier, lyric) if earlier else lyric
    for chord, lyrics in sung.items():
        chord.lyrics = tuple(sorted(lyrics.values()))


def _note_for(
    onset: Fraction,
    syllables: dict[Fraction, Lyric],
    notes: list[Chord],
    sung: dict[Chord, dict[int, Lyric]],
    verse: int,
) -> Chord | None:
    """The note that starts then; or a free one just after or before; or the one that is being held. None in a rest."""
    held = next((chord for chord in notes if chord.onset <= onset < chord.end), None)
    if held is None:
        return None
    following = min((other for other in syllables if other > onset), default=None)
    candidates = [
        held,
        *(chord for chord in notes if chord.onset > onset and (not following or chord.onset < following)),
    ]
    free = [chord for chord in candidates if verse not in sung[chord] and not all(h.tie_stop for h in chord.heads)]
    return min(free, key=lambda chord: abs(chord.onset - onset), default=held)


def _joined(first: Lyric, second: Lyric) -> Lyric:
    """Two syllables on one note."""
    starts_word, ends_word = first.syllabic in ("single", "begin"), second.syllabic in ("single", "end")
    syllabic = ("middle", "begin", "end", "single")[starts_word + 2 * ends_word]
    gap = " " if first.syllabic in ("single", "end") else ""
    return Lyric(first.verse, first.text + gap + second.text, syllabic, second.extended)
