from concurrent.futures import ThreadPoolExecutor

import pytest
from engraved import TUNE, kern

from notula.notation.engraver import Engraver, EngravingError


def test_each_thread_engraves_its_own_music():
    engraver = Engraver()
    own = engraver.load(kern("=1;1c;=="))
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(lambda: engraver.load(kern("=1;2c;2d;==")).renderToSVG(1)).result()
    assert [svg.count('class="notehead"') for svg in (own.renderToSVG(1), other)] == [1, 2]
    assert "<path" in other.partition("</defs>")[0]  # the font was found


def test_what_is_not_music_is_refused():
    with pytest.raises(EngravingError):
        Engraver().load("<mei")


def test_the_options_of_one_call_do_not_reach_the_next():
    engraver = Engraver(scale=50)
    before = engraver.load(TUNE).getOptions()
    assert engraver.load(TUNE, pageWidth=900, scale=70, breaks="line").getOptions()["pageWidth"] == 900
    assert engraver.load(TUNE).getOptions() == before
