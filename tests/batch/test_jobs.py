import random
from pathlib import Path

import pytest

from notula.batch.jobs import plan


def targets(inputs):
    return [
        job.target.as_posix()
        for job in plan([Path(name) for name in inputs], Path("out"), merge=False, suffix=".xml")[0]
    ]


def test_clashing_stems_are_told_apart_by_type_or_folder():
    assert targets(["a.png", "a.pdf", "b.png"]) == ["out/a-png.xml", "out/a-pdf.xml", "out/b.xml"]
    assert targets(["x/p.png", "y/P.png"]) == ["out/p-x.xml", "out/P-y.xml"]


@pytest.mark.parametrize("seed", range(20))
def test_no_two_inputs_share_a_result(seed):
    rng = random.Random(seed)
    parts = ("", "x/", "y/", "y/x/"), ("a", "A", "a-x", "a-png", "a-x-2", "é", "e\u0301"), (".png", ".PNG", ".pdf")
    inputs = list({"".join(map(rng.choice, parts)) for _ in range(30)})
    assert len({name.casefold().replace("e\u0301", "é") for name in targets(inputs)}) == len(inputs)
