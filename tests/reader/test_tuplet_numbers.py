"""Upright tuplet numbers, which the detector takes for fingerings or bass figures."""

from dataclasses import replace
from fractions import Fraction

from engraved import kern, sheets

from notula.notation.marks import Fingering
from notula.training.truth import read_outputs, true_output


def beam(token, count):
    return ";".join(f"{token}{'L' * (i == 0)}{'J' * (i == count - 1)}" for i in range(count))


def mistaken(symbol, kind, chance, digit=None):
    chances, columns = symbol.chances.copy(), symbol.legend.columns
    chances[columns["kind", "tuplet_digit"]], chances[columns["kind", kind]] = 1 - chance, chance
    if digit is not None:
        chances[columns["digit", symbol.best("digit")]], chances[columns["digit", digit]] = 0, 1
    return replace(symbol, kind=kind, chances=chances)


def first_bar(music, change):
    """`change` is given each tuplet's number, with its place among them."""
    output = true_output(sheets(kern(music))[0])
    places = [i for i, symbol in enumerate(output.symbols) if symbol.kind == "tuplet_digit"]
    for order, place in enumerate(places):
        output.symbols[place] = change(output.symbols[place], order)
    return read_outputs([output]).parts[0].measures[0].chords


def fingerings(chords):
    return [mark for chord in chords for mark in chord.marks if isinstance(mark, Fingering)]


TRIPLETS = f"=1;4c;{beam('12g', 3)};2e;=2;4c;{beam('12g', 3)};2e;=="


def test_on_a_page_without_fingerings_a_three_marks_its_triplet():
    chords = first_bar(TRIPLETS, lambda number, _: mistaken(number, "fingering", 0.99))
    assert [chord.tuplet.marked for chord in chords if chord.tuplet] == [True] * 3
    assert not fingerings(chords)


def test_on_a_fingered_page_it_stays_a_fingering():
    chords = first_bar(TRIPLETS, lambda number, order: mistaken(number, "fingering", 0.99, digit=(3, 2)[order]))
    assert [chord.tuplet.marked for chord in chords if chord.tuplet] == [False] * 3
    assert fingerings(chords) == [Fingering(3)]


def test_a_number_that_counts_its_whole_beam_marks_it_however_it_looks():
    """The first 7 alone could mark fourteen sixteenths, from the first rest on, and the bar would add up too."""
    music = f"=1;8r;16r;16g;{beam('28g', 7)};{beam('28g', 7)};4e;=2;1c;=="
    chords = first_bar(music, lambda number, order: mistaken(number, "figure_digit", 0.9) if order else number)
    assert [chord.duration for chord in chords[3:-1]] == [Fraction(1, 7)] * 14
