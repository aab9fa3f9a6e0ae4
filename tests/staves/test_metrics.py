import pytest

from notula.errors import InputError
from notula.staves.labels import load_examples
from notula.staves.metrics import NOTHING, Errors, evaluate

TRUE = "clef-G2 + note-C4_half note-E4_half + rest-half + barline"


@pytest.mark.parametrize(
    ("reading", "rates"),
    [
        (TRUE, (0, 0, 0, 0)),
        (TRUE.replace(" +", ""), (0, 0, 0, 0)),
        (">2 + C4H E4H + rH + |", (0, 0, 0, 0)),
        (TRUE.replace("C4", "C#4"), (20, 100, 20, 0)),
        (TRUE.replace("C4_half", "C4_half."), (20, 100, 0, 20)),
        (TRUE.replace("note-E4_half", ""), (20, 100, 20, 20)),
        (TRUE + " + barline", (20, 100, 0, 20)),
        ("", (100, 100, 60, 80)),
    ],
)
def test_rates(reading, rates):
    errors = Errors()
    errors.add(TRUE, reading)
    assert tuple(errors.rates().values()) == pytest.approx(rates)


def test_staves_are_pooled_and_confusions_counted():
    errors = Errors()
    errors.add(" ".join(["barline"] * 9), " ".join(["barline"] * 9))
    errors.add("rest-half", "rest-whole tie")
    assert (errors.rates()["SER"], errors.rates()["SeqER"]) == (20, 50)
    assert errors.confusions.total() == 2 and {true for true, _ in errors.confusions} == {"rest-half", NOTHING}


def test_agnostic_places_are_pitch():
    errors = Errors()
    errors.add("note.half-L1 dot-S1", "note.half-S1 dot-S1")
    assert tuple(errors.rates().values()) == (50, 100, 50, 0)


def tables(folder, readings):
    rows = ["i/a.png\tbarline\ttest", "i/b.png\tbarline\ttest", "i/c.png\tbarline\ttrain"]
    (folder / "labels.tsv").write_text("\n".join(["image\ttokens\tsplit", *rows]))
    (folder / "out.csv").write_text("image,tokens\n" + readings)
    return load_examples(folder), load_examples(folder / "out.csv")


def test_an_image_that_was_left_out_counts_against_its_split(tmp_path):
    result = evaluate(*tables(tmp_path, "elsewhere\\a.png,barline\n"))
    assert result.groups["all"].rates()["SER"] == 50 and [example.name for example in result.missing] == ["i/b.png"]


@pytest.mark.parametrize(
    ("readings", "cause"),
    [("z.png,barline\n", "no true label"), ("i/a.png,\na.png,\n", "twice"), ("a.png,barline-L1\n", "agnostic")],
)
def test_transcriptions_that_do_not_fit_are_refused(tmp_path, readings, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(*tables(tmp_path, readings))


@pytest.mark.parametrize(
    ("truth", "reading"),
    [
        ("clef-G2 note-C4_half barline", "clef-G2 + keySignature-CM + note-C4_half + barline"),
        ("clef.G-L2 note.half-L0 barline-L1", "g/4 NH/0 |"),
    ],
)
def test_another_encoding_of_the_same_staff_has_no_errors(tmp_path, truth, reading):
    for name, tokens in ("labels.tsv", truth), ("read.tsv", reading):
        (tmp_path / name).write_text(f"image\ttokens\na.png\t{tokens}\n")
    result = evaluate(load_examples(tmp_path), load_examples(tmp_path / "read.tsv"))
    assert result.groups["all"].symbols == 3 and result.groups["all"].edits == 0
