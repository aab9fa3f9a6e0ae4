"""Any score on any screen."""

import pytest
from browsing import answer, press, settle
from engraved import kern
from playwright.sync_api import expect
from saved_readings import save_reading

LONG = kern("".join(f"={bar};4c;4d;4e;4f;" for bar in range(1, 81)))
PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True}


def for_many(*tokens):
    return kern(";".join(",".join([token] * 8) for token in tokens))


def test_a_long_score_keeps_its_place(page, show):
    show(LONG, pageWidth=900)
    answer(page, "j", "5 0 Enter")
    expect(page.locator(".selected")).to_be_in_viewport()
    number = page.locator("section.system", has=page.locator(".selected")).get_attribute("data-system")
    system = page.locator(f".system[data-system='{number}']")
    system.evaluate("(own) => own.scrollIntoView()")
    press(page, "Escape")
    page.wait_for_timeout(500)
    page.set_viewport_size({"width": 500, "height": 900})
    expect(system).to_be_in_viewport()
    page.reload()
    expect(system.locator(".note").first).to_be_in_viewport()


@pytest.mark.parametrize("screen", [{}, PHONE])
def test_the_note_is_in_view_in_both_scan_and_reading_of_a_large_score(server, new_window, screen):
    music = for_many("**kern", "*clefG2", "*M4/4", *["=", "4c", "4d", "4e", "4f"] * 4, "==")
    folder = save_reading(server[0] / "scores", music, pageHeight=4000)
    page = new_window(f"{server[1]}#{folder.path.name}", **screen)
    for keys in ("ArrowRight", "Alt+ArrowDown " * 7 + "Shift+ArrowRight " * 3, "> > >"):
        press(page, keys)
        settle(page)
        expect(page.locator(".scan .mark")).to_be_in_viewport(ratio=0.9)
        expect(page.locator(".selected .notehead")).to_be_in_viewport(ratio=0.9)
    assert page.locator("#systems").bounding_box()["height"] > page.viewport_size["height"] / 2


def test_a_pinch_enlarges_around_the_fingers(server, new_window):
    folder = save_reading(server[0] / "scores", LONG)
    page = new_window(f"{server[1]}#{folder.path.name}", **PHONE)
    scan, touch = page.locator(".scan").nth(1), page.context.new_cdp_session(page)
    before = scan.bounding_box()
    x, y = 200, before["y"] + before["height"] / 2
    for kind, reach in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", None)):
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1)] if reach else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    after = scan.bounding_box()
    assert after["width"] == pytest.approx(2 * before["width"], rel=0.02)
    assert (x - after["x"], y - after["y"]) == pytest.approx((2 * (x - before["x"]), 2 * (y - before["y"])), abs=4)
    assert page.locator(".pane").nth(3).evaluate("(pane) => pane.scrollLeft") > 100  # the reading has followed
