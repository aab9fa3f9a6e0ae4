"""Staves, warnings, turned pages and the search for tunes, in the page."""

import numpy as np
from browsing import SCALE, answer, downloaded, pick, press, settle
from engraved import PIANO, TUNE, kern
from PIL import Image
from playwright.sync_api import expect
from saved_readings import save_reading


def test_a_line_is_split_and_that_is_undone(page, show):
    show(kern(PIANO + "*M4/4,*M4/4;1C,2c;.,2e;=,=;1F,1g;==,=="))
    pick(page, 0)
    answer(page, "Shift+L", "Enter")
    expect(page.locator("section.system")).to_have_count(2)
    expect(page.locator("section.system").nth(1).locator(".engraving .note")).to_have_count(2)
    assert len(downloaded(page).xpath("//measure")) == 4
    press(page, "Control+z")
    expect(page.locator("section.system")).to_have_count(1)
    expect(page.locator(".engraving .note")).to_have_count(5)


def test_a_tremolo_a_bend_and_a_slide(page, show):
    show(SCALE)
    pick(page, 0)
    answer(page, "Shift+U", "Enter")
    answer(page, "Shift+F", "ArrowDown ArrowDown Tab ArrowDown Enter")
    settle(page)
    assert downloaded(page).xpath("//tremolo/text() | //bend-alter/text() | //slide/@type") == [
        "2",
        "1",
        "start",
        "stop",
    ]


def test_a_warning_is_settled(page, show):
    show(kern("=1;1c;=2!|:;1d;=3;1e;=="))
    page.get_by_role("button", name="Settled").click()
    expect(page.locator("#warnings")).to_be_hidden()
    expect(page.locator("#next")).to_contain_text("Nothing to check")
    press(page, "Control+z")
    expect(page.locator("#warnings")).to_be_visible()


def test_a_tune_is_played_on_the_keyboard_and_leads_to_its_bar(page, server):
    folder = save_reading(server[0] / "scores", TUNE)
    page.goto(server[1])
    page.get_by_text("Find a tune").click()
    # From bar 6, a tone lower, with a slip to take back.
    for name in ("G4", "Bb4", "A4", "F4", "Eb4", "D4", "C4", "A4"):
        page.get_by_role("button", name=name, exact=True).click(position={"x": 10, "y": 55 if "b" in name else 90})
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#hits li")).to_contain_text(["bar 6"])
    expect(page.locator("#hits rect")).to_be_visible()
    page.locator(f"#hits a[href^='#{folder.path.name}']").click()
    expect(page.locator("#where")).to_contain_text("Bar 6")


def test_a_page_is_turned_by_hand_and_then_read_just_so(page, server, scan, tmp_path):
    Image.fromarray(np.rot90(np.array(Image.open(scan)))).save(sideways := tmp_path / "sideways.png")
    page.goto(server[1])
    page.locator("#files").set_input_files(sideways)
    expect(page.locator(".engraving .note")).to_have_count(20)
    page.goto(server[1])
    page.get_by_role("button", name="Pages sideways").click()
    page.get_by_role("button", name="Turn page 1").click()
    page.get_by_role("button", name="Apply").click()
    page.locator("#scores li", has_text="pages changed").get_by_role("link").click()
    expect(page.locator(".engraving .note")).to_have_count(20)
    score = f"{server[1].rstrip('/')}/api/scores/{page.url.rpartition('#')[2]}"
    assert page.request.get(f"{score}/pages/1").headers["content-type"] == "image/jpeg"
    (turned,) = page.request.get(f"{score}/download?format=json").json()["pages"]
    assert (turned["width"], turned["height"]) == Image.open(scan).size
