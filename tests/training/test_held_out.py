import zlib

from notula.staves.splits import split_pieces
from notula.training.held_out import is_held_out

WORKS = [f"Étude {number}" for number in range(2000)]


def test_the_works_that_the_shipped_models_never_saw_stay_held_out():
    assert [is_held_out(work) for work in WORKS] == [zlib.crc32(work.encode()) % 25 == 0 for work in WORKS]


def test_staff_data_sets_test_on_those_works():
    splits = split_pieces(WORKS, 1 / 25)
    assert {work for work in WORKS if splits[work] == "test"} == set(filter(is_held_out, WORKS))
