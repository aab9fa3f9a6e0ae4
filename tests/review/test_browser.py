"""The page, in headless Chromium."""

import re

from browsing import SCALE, answer, downloaded, press
from engraved import kern
from playwright.sync_api import expect


def test_upload_find_the_doubt_correct_reload_and_download(page, server, scan):
    page.goto(server[1])
    name = "<img src=x onerror=alert(1)>.png"
    page.set_input_files("#files", {"name": name, "mimeType": "image/png", "buffer": scan.read_bytes()})
    expect(page.locator(".engraving .note").first).to_be_visible()
    expect(page.locator("#title")).to_have_text(name)
    expect(page.locator("#next")).to_contain_text(re.compile(r"bars? to check"))

    # The reader may doubt other bars as well.
    for _ in range(6):
        before = page.locator("#where").inner_text()
        press(page, "n")
        expect(page.locator("#where")).not_to_have_text(before)
        if page.locator("#where strong").inner_text() == "Bar 3":
            break
    expect(page.locator("#where")).to_contain_text("shorter than its metre")
    page.locator("#options button").first.click()
    expect(page.locator("#where")).not_to_contain_text("shorter than its metre")

    page.reload()
    expect(page.locator("#status")).to_contain_text("corrections saved")
    bar = downloaded(page).find(".//measure[@number='3']")
    beats = {"eighth": 0.5, "quarter": 1, "half": 2}
    notes = bar.xpath("note[not(@print-object)]")
    assert sum(beats[note.findtext("type")] * (1.5 if note.xpath("dot") else 1) for note in notes) == 4


def test_a_click_in_one_marks_the_note_in_the_other(page, show):
    show(SCALE)
    page.locator(".engraving .notehead").nth(5).click(force=True)
    expect(page.locator("#where")).to_have_text("Bar 2 · G4, quarter")
    place = page.locator(".scan .mark").bounding_box()
    press(page, "Escape")
    expect(page.locator(".selected")).to_have_count(0)
    page.touchscreen.tap(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
    expect(page.locator(".engraving .note").nth(5)).to_have_class("note selected")

    press(page, "Delete")
    expect(page.locator(".engraving .note")).to_have_count(12)
    page.mouse.dblclick(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
    expect(page.locator("#where")).to_have_text("Bar 2 · G4, quarter")
    expect(page.locator(".engraving .note")).to_have_count(13)


def test_every_kind_of_correction_by_keyboard_alone(page, show):
    show(SCALE)
    press(page, "ArrowRight ArrowUp ArrowUp Control+z Control+z Control+y - . ArrowRight 4")
    expect(page.locator("#where")).to_have_text("Bar 1 · D♭4, eighth")
    answer(page, "l", "< i > - Enter")
    press(page, "ArrowRight ArrowRight t Shift+ArrowRight")
    answer(page, "u", "Enter")
    press(page, "ArrowRight ArrowRight ArrowRight a")
    press(
        page,
        "Shift+ArrowRight Shift+B ArrowRight ArrowRight ArrowRight b ArrowLeft r Delete",
    )
    answer(page, "j", "4 Enter")
    answer(page, "v", "Enter")
    answer(page, "k", "ArrowDown ArrowDown Enter")
    answer(page, "c", "ArrowDown Enter")
    answer(page, "m", "2 Tab ArrowUp Enter")
    expect(page.locator("#where")).to_have_text("Bar 4 · E2, whole, voice 2")
    expect(page.locator(".engraving")).to_contain_text("<i>")

    first, second, third, last = downloaded(page).iter("measure")
    assert first.xpath("note/pitch/alter/text()") == ["-1", "-1"]
    assert first.xpath("note[1]/dot")
    assert first.xpath("note[4]/tie/@type") == ["start"]
    assert first.xpath("note[2]/lyric/*/text()") == ["begin", "<i>"]
    assert second.xpath("note[time-modification]/pitch/step/text()") == ["F", "G", "A"]
    assert second.xpath("note[not(time-modification)]/pitch/step/text()") == ["B", "B"]
    assert third.xpath("note/pitch/step/text()") == ["C", "B", "A", "G"]
    assert last.xpath("attributes/*/*/text()") == ["2", "2", "2", "F", "4"]


def test_only_systems_near_the_window_are_drawn(page, show):
    show(kern("".join(f"={bar};4c;4d;4e;4f;" for bar in range(1, 81))), pageWidth=900)
    answer(page, "j", "8 0 Enter")
    expect(page.locator("#where")).to_contain_text("Bar 80")
    expect(page.locator(".selected")).to_be_in_viewport()
    expect(page.locator(".engraving").first).to_be_empty()
