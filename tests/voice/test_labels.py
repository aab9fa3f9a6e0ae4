from pathlib import Path

import pytest

from notula import InputError
from notula.tables import Row
from notula.voice.labels import check_spellings, positive_class


def check(counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    check_spellings([(label, Row(Path("labels.csv"), line, {})) for line, label in enumerate(labels, 2)])


@pytest.mark.parametrize(
    ("well", "ill"),
    [
        ("sano", "patológico"),
        ("Saudável", "doente"),
        ("gesund", "Dysphonie"),
        ("sain", "malade"),
        ("normal", "abnormal"),
        ("volunteer", "patient"),
        ("healthy", "dysphonic"),
        ("non-dysphonic", "dysphonic"),
        ("здоровый", "дисфония"),
        ("0", "1"),
    ],
)
def test_the_disease_is_the_positive_class(well, ill):
    classes = sorted([well, ill])
    assert positive_class(classes, None) == (classes.index(ill), False)


def test_a_guess_is_marked_and_a_choice_overrules():
    assert positive_class(["after", "before"], None) == (1, True)
    assert positive_class(["patológico", "sano"], "SANO") == (1, False)


@pytest.mark.parametrize("stray", ["healthy.", "'healthy'", "helthy", "heatlhy", "healthy?", "héalthy"])
def test_a_slip_is_refused_with_its_line(stray):
    with pytest.raises(InputError, match=r'line 42: .* looks like "healthy"'):
        check({"healthy": 20, "pathological": 20, stray: 3})


@pytest.mark.parametrize(
    "counts",
    [
        {"grade 1": 40, "grade 2": 4, "grade 12": 2},
        {"type a": 40, "type b": 4, "stage i": 40, "stage ii": 4},
        {"hyperkinetic": 70, "hypokinetic": 7, "normal": 70, "abnormal": 7},
        {"+": 40, "-": 4, "1.5": 40, "15": 4, "-1": 9, "1": 40},
        {"bat": 40, "bad": 4, "sí": 9, "si": 9, "light": 20, "right": 20},
    ],
)
def test_labels_that_differ_on_purpose_are_kept(counts):
    assert check(counts) is None
