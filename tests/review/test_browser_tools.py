"""The tools for rhythm, signs, lyrics and the frame, in the page."""

from browsing import SCALE, answer, downloaded, middle, pick, press, settle
from engraved import PIANO, kern
from playwright.sync_api import expect


def typed(page, key, text):
    press(page, key)
    expect(page.locator("dialog")).to_be_visible()
    for letter in text:
        page.keyboard.press("Tab" if letter == "\t" else letter)
    press(page, "Enter")
    settle(page)


def test_signs_and_running_lyrics_by_keyboard_alone(page, show):
    show(SCALE)
    press(page, "ArrowRight")
    typed(page, "Shift+C", "f#m7")
    typed(page, "y", "mf")
    typed(page, "Shift+W", "Allegro\t\t132")
    answer(page, "s", "Tab ArrowDown Enter")
    answer(page, "f", "Space Enter")
    typed(page, "i", "Air\tAnon.")
    expect(page.locator("#title")).to_have_text("Air")
    typed(page, "Shift+I", "Flute")
    answer(page, "Shift+J", "Enter")
    typed(page, "Shift+E", "1, 2\t2")
    pick(page, 0)
    typed(page, "l", "Glo-ri _ -a in ex-cel-sis _")
    expect(page.locator("#where")).to_contain_text("Bar 3")

    score = downloaded(page)
    assert score.xpath("//lyric/text/text()") == ["Glo", "ri", "a", "in", "ex", "cel", "sis"]
    assert score.xpath("//lyric/syllabic/text()") == ["begin", "middle", "end", "single", "begin", "middle", "end"]
    assert score.xpath("//lyric[extend]/text/text()") == ["sis"]
    assert score.xpath("//note[notations/slur]/pitch/step/text()") == ["C", "E"]
    assert score.xpath("//harmony/kind/text() | //words/text() | //per-minute/text()") == [
        "minor-seventh",
        "132",
        "Allegro",
    ]
    assert score.xpath("//measure[barline/ending]/@number") == ["1", "2"]
    assert score.xpath("//creator/text() | //part-name/text()") == ["Anon.", "Flute"]
    assert all(score.xpath(path) for path in ("//dynamics/mf", "//staccato", "//segno"))

    press(page, "Control+z")
    expect(page.locator("#notice")).to_contain_text("Undone. Bar 1 · C4, quarter: verse 1 “Glo-”")
    assert not downloaded(page).xpath("//lyric")


def test_a_false_slur_goes_with_a_tap(page, show):
    show(kern("=1;(4c;4d);4e;4f;=2;1g;=="))
    pick(page, 1)
    page.get_by_role("button", name="Delete end of slur").tap()
    expect(page.locator(".engraving .slur")).to_have_count(0)
    page.get_by_role("button", name="Signs tools").tap()
    page.get_by_role("button", name="Slur, hairpin").tap()
    page.get_by_role("button", name="Apply").tap()
    expect(page.locator(".engraving .slur")).to_have_count(1)


def test_tuplets_take_the_right_notes_and_a_waiting_tie_can_be_taken_off(page, show):
    folder = show(kern("=1;1c;=2;16cL;16d;16e;16f;16g;16aJ;4g;2c;=3;1d;=="))
    pick(page, 1)
    answer(page, "u", "6 Enter")
    settle(page)
    assert len(folder.history().corrections[-1].events) == 6
    pick(page, 7)
    press(page, "t t ArrowRight ArrowUp ArrowUp ArrowUp ArrowUp")
    expect(page.locator("#where")).to_contain_text("G4, half")
    assert not downloaded(page).xpath("//tie")


def test_a_double_click_puts_a_head_back_in_its_chord_and_a_value_moves_its_hand(page, show):
    show(kern(PIANO + "*M4/4,*M4/4;=1,=1;4C,2c 2e 2g;4D,.;4E,2cc;4F,.;=2,=2;1C,1cc;==,=="))
    pick(page, 1)
    place = middle(page.locator(".scan .mark"))
    press(page, "Delete")
    expect(page.locator(".engraving .note")).to_have_count(9)
    page.mouse.dblclick(*place)
    expect(page.locator("#where")).to_have_text("Bar 1 · E4, half")
    pick(page, 4)
    press(page, "4")
    expect(page.locator("#where")).to_contain_text("does not fill it")
    first = downloaded(page).find(".//measure")
    assert first.xpath("note[chord]/pitch/step/text()") == ["E", "G"]
    assert first.xpath("note[staff=2][position() < 5]/pitch/step/text()") == ["C", "D", "E", "F"]


def test_a_mistake_that_recurs_is_mended_everywhere_at_once(page, show):
    show(kern("=1;2c;2e;=2;2c;2e;=3;2c;2e;=="))
    pick(page, 1)
    press(page, "ArrowUp")
    page.get_by_role("button", name="The same in 2 other places").click()
    expect(page.locator("#notice")).to_contain_text("2 more places")
    expect(page.locator("#where")).to_have_text("Bar 1 · F4, half")
    assert downloaded(page).xpath("//step/text()") == ["C", "F"] * 3


def test_a_warning_about_the_frame_leads_to_its_tool_and_goes_once_it_is_settled(page, show):
    show(kern("".join(f"={bar};{';'.join(['4c'] * (2 + bar % 2))};" for bar in range(1, 16)), opening="*clefG2;*M3/4"))
    expect(page.locator("#warnings")).to_contain_text("metre may be wrong")
    page.get_by_role("button", name="Correct", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("Time signature from bar 1")
    press(page, "Enter")
    expect(page.locator("#warnings")).to_be_hidden()
