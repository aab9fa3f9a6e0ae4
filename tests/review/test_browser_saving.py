"""No work is lost or changed unasked: when replies are late or fail, in two windows, and by touch."""

import random
from urllib.parse import urlsplit

import pytest
from browsing import SCALE, answer, delay_replies, middle, pick, press, settle
from engraved import kern, pitches
from playwright.sync_api import expect
from saved_readings import save_reading

from notula.review.tasks import whole_score

CORRECTIONS = "**/corrections?*"
AS_READ = "C4 D4 E4 F4 F4 G4 A4 B4 C5 B4 A4 G4 C4"
FIRST_RAISED = "D4" + AS_READ[2:]
THREE_SHORT_BARS = kern("=1;4c;4d;4e;4f;=2;4f;8g;=3;1c;=4;4a;8g;=5;1c;=6;4e;8g;=7;1c;=8;1c;==")


def saved(folder):
    return pitches(whole_score(folder))


def sung(folder):
    return [chord.lyrics[0].text for m in whole_score(folder).parts[0].measures for chord in m.chords if chord.lyrics]


def expect_unsaved(page, *words):
    for word in words:
        expect(page.locator("#unsaved")).to_contain_text(word)
    expect(page.locator("#status")).to_contain_text("not saved")
    expect(page.locator("#status")).not_to_contain_text("corrections saved")


def expect_saved(page):
    settle(page)
    expect(page.locator("#status")).to_contain_text("corrections saved")
    expect(page.locator("#unsaved")).to_be_hidden()


def click(page, name):
    page.wait_for_timeout(450)  # or it may count as the second of a double click
    page.get_by_role("button", name=name, exact=True).click()


def test_corrections_made_while_the_server_is_stopped_are_saved_when_it_returns(start_server, new_window, tmp_path):
    process, link = start_server(tmp_path, "serve")
    folder = save_reading(tmp_path / "scores", SCALE)
    page = new_window(f"{link}#{folder.path.name}")
    press(page, "ArrowRight ArrowUp")
    expect_saved(page)
    process.terminate()
    process.wait(30)
    expect(page.locator("#reading")).to_contain_text("Notula is not answering")

    press(page, "ArrowUp ArrowUp ArrowRight")
    answer(page, "l", "l a Enter")
    expect_unsaved(page, "3 corrections not saved", "“la”", "not answering")
    start_server(tmp_path, "serve", port=urlsplit(link).port)
    expect_saved(page)
    assert (saved(folder), sung(folder)) == ("F4" + AS_READ[2:], ["la"])


@pytest.mark.parametrize("status", [404, 409, 422, 500, 507])
def test_a_failed_correction_is_kept_through_a_reload_and_can_be_tried_again(page, show, status):
    folder = show(SCALE)
    press(page, "ArrowRight ArrowUp")
    expect_saved(page)
    page.route(CORRECTIONS, lambda route: route.fulfill(status=status, json={"detail": "not this time"}))
    answer(page, "l", "< b > Enter")
    expect_unsaved(page, "“<b>”", "Not this time.")
    page.reload()
    expect_unsaved(page, "“<b>”")
    page.unroute(CORRECTIONS)
    if status not in (404, 507):  # which may pass, and so are tried again unasked
        click(page, "Try again")
    expect_saved(page)
    assert sung(folder) == ["<b>"]


def test_a_correction_whose_answer_is_lost_is_made_once(page, show):
    folder = show(SCALE)
    page.route(CORRECTIONS, lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "ArrowRight ArrowUp")
    expect_saved(page)
    assert saved(folder) == FIRST_RAISED


def test_the_list_tells_of_unsaved_corrections_and_removing_their_score_forgets_them(page, show):
    folder = show(SCALE)
    pick(page, 0)
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    press(page, "ArrowUp")
    expect_unsaved(page, "move up")
    settle(page)
    page.get_by_role("link", name="All scores").click()
    row = page.locator("#scores li", has=page.locator(f"[href='#{folder.path.name}']"))
    expect(row).to_contain_text("1 correction not saved")
    row.get_by_role("button", name="Remove").click()
    expect(page.locator("dialog")).to_be_visible()
    press(page, "Enter")
    expect(row).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("seed", range(2))
def test_over_a_line_that_loses_requests_and_answers_each_correction_is_made_once(page, show, seed):
    folder, chance = show(SCALE), random.Random(seed)
    fates = iter([chance.choice(["request lost", "answer lost", "fine", "fine"]) for _ in range(16)])

    def carry(route):
        fate = next(fates, "fine")
        if fate == "answer lost":
            route.fetch()
        route.continue_() if fate == "fine" else route.abort()

    page.route(CORRECTIONS, carry)
    moves = [[chance.choice([-1, 1, 1]) for _ in range(2)] for _ in range(8)]
    for number, steps in enumerate(moves):
        press(
            page, f"ArrowRight l {number} Enter " + " ".join("ArrowUp" if step > 0 else "ArrowDown" for step in steps)
        )
    expect_saved(page)
    names = [f"{letter}{octave}" for octave in (3, 4, 5) for letter in "CDEFGAB"]
    expected = [names[names.index(old) + sum(steps)] for old, steps in zip(AS_READ.split(), moves, strict=False)]
    assert (saved(folder).split()[:8], sung(folder)) == (expected, list("01234567"))


def test_keys_meant_for_a_note_that_was_not_added_reach_no_other_and_a_download_warns(page, show):
    folder = show(SCALE)
    pick(page, 0)
    delay_replies(page, 600)
    page.route(CORRECTIONS, lambda route: route.fulfill(status=422, json={"detail": "no"}), times=1)
    press(page, "a ArrowUp l d a y")
    expect(page.locator("#notice")).to_contain_text("not entered: day")
    expect_unsaved(page, "add a note")
    assert saved(folder) == AS_READ
    page.get_by_text("Download", exact=True).click()
    page.get_by_role("button", name="MusicXML").click()
    expect(page.locator("dialog")).to_contain_text("will lack 1 correction")


def test_undo_after_a_refusal_takes_back_the_refused_correction_and_no_other(page, show):
    folder = show(SCALE)
    press(page, "ArrowRight ArrowUp")
    expect_saved(page)
    page.route(CORRECTIONS, lambda route: route.fulfill(status=422, json={"detail": "no"}))
    press(page, "ArrowUp Control+z")
    expect(page.locator("#notice")).to_contain_text("Discarded: Bar 1")
    assert saved(folder) == FIRST_RAISED


@pytest.fixture
def windows(page, show, new_window):
    """Two windows on one score. They learn of each other's changes only by making one of their own."""
    folder = show(SCALE)
    other = new_window(page.url)
    for window in (page, other):
        window.route("**/standing", lambda route: None)
    return page, other, folder


def test_a_window_that_is_behind_corrects_a_bar_that_has_only_moved(windows):
    first, second, folder = windows
    pick(second, 9)
    press(first, "ArrowRight ArrowUp ArrowRight b")  # a barline, so that the later bars are numbered anew
    expect_saved(first)
    press(second, "ArrowDown ArrowDown")
    expect_saved(second)
    assert saved(folder) == "D4 D4 E4 F4 F4 G4 A4 B4 C5 G4 A4 G4 C4"


def test_a_correction_to_a_bar_that_has_changed_is_kept_and_lands_on_no_other_note(windows):
    first, second, folder = windows
    pick(second, 2)
    press(first, "ArrowRight Delete")
    expect_saved(first)
    press(second, "ArrowUp")
    expect_unsaved(second, "E4, quarter: move up 1 step", "changed in another window")
    assert saved(folder) == AS_READ[3:]
    press(second, "ArrowUp")  # the selection has stayed with its note
    settle(second)
    assert saved(folder).startswith("D4 F4 F4 F4 G4")
    click(second, "Discard")
    expect_saved(second)


def test_a_refused_correction_can_be_made_anyway_while_its_note_is_there(windows):
    first, second, folder = windows
    pick(second, 2)
    press(first, "ArrowRight ArrowUp")
    expect_saved(first)
    answer(second, "l", "o Enter")
    expect_unsaved(second, "“o”")
    click(second, "Make it anyway")
    expect_saved(second)
    assert (saved(folder), sung(folder)) == (FIRST_RAISED, ["o"])


def test_undo_asks_before_it_takes_another_windows_correction(windows):
    first, second, folder = windows
    press(first, "ArrowRight ArrowUp")
    expect_saved(first)
    second.unroute("**/standing")
    second.reload()
    pick(second, 12)
    press(second, "ArrowUp")
    expect_saved(second)

    answer(first, "Control+z", "Enter")  # a stray key is no consent
    settle(first)
    assert saved(folder) == FIRST_RAISED[:-2] + "D4"
    press(first, "Control+z")
    expect(first.locator("dialog")).to_contain_text("made in another window")
    click(first, "Undo it")
    expect(second.locator("#notice")).to_contain_text("changed in another window")
    expect(second.locator("#where")).to_have_text("Bar 4 · C4, whole")

    first.reload()  # after which its own correction is still its own
    expect_saved(first)
    press(first, "Control+z")
    expect(first.locator("#where")).to_have_text("Bar 1 · C4, quarter")


@pytest.mark.parametrize("menu", ["Download", "Practise"])
def test_keys_in_an_open_menu_stay_in_it(page, show, menu):
    folder = show(SCALE)
    pick(page, 0)
    expect(page.locator("#parts .voice")).to_have_count(1)
    page.get_by_text(menu, exact=True).click()
    press(page, "ArrowDown a Delete")
    expect(page.locator(".menu[open]").locator("button, input").first).to_be_focused()
    press(page, "Escape ArrowUp")
    expect_saved(page)
    assert saved(folder) == FIRST_RAISED


def test_typing_ahead_of_late_replies_fills_the_forms(page, show):
    folder = show(SCALE)
    pick(page, 0)
    delay_replies(page, 600)
    press(page, "l a u l d Enter ArrowRight l l a n x Backspace g Enter ArrowRight l s y n e Enter")
    press(page, "j 4 Enter k ArrowDown Enter ArrowUp")
    expect(page.locator("#where")).to_have_text("Bar 4 · D4, whole")
    expect_saved(page)
    assert (saved(folder), sung(folder)) == (AS_READ[:-2] + "D4", ["auld", "lang", "syne"])
    assert whole_score(folder).parts[0].measures[3].key == 1


def test_a_word_typed_on_a_rest_is_not_taken_for_commands(page, show):
    folder = show(kern("=1;4c;4r;4e;4f;=2;1c;=="))
    press(page, "ArrowRight ArrowRight l b a Space d a y")
    expect(page.locator("dialog")).to_contain_text("Select a note first")
    press(page, "Enter")
    settle(page)
    assert folder.history().revision == 0


@pytest.mark.parametrize(("by", "late"), [("mouse", 0), ("touch", 0), ("mouse", 900), ("held key", 0)])
def test_a_double_press_accepts_one_bar(page, show, by, late):
    folder = show(THREE_SHORT_BARS)
    press(page, "n")
    expect(page.locator("#next")).to_contain_text("3 bars to check")
    place = middle(page.get_by_role("button", name="It is right"))
    delay_replies(page, late)
    if by == "held key":
        for _ in range(3):
            page.keyboard.down("Enter")
    elif by == "touch":
        double_tap(page, *place)
    else:
        page.mouse.dblclick(*place, delay=600 * bool(late))
    expect_saved(page)
    assert folder.history().revision == 1


def double_tap(page, x, y):
    """The touches carry their times, so that a busy machine cannot part them."""
    session, start = page.context.new_cdp_session(page), page.evaluate("Date.now()") / 1000
    for after, kind in enumerate(["touchStart", "touchEnd"] * 2):
        points = [{"x": x, "y": y}] if kind == "touchStart" else []
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": start + after / 15})


def test_a_double_tap_on_a_phone_enlarges_and_adds_nothing(server, new_window):
    folder = save_reading(server[0] / "scores", SCALE)
    page = new_window(f"{server[1]}#{folder.path.name}", viewport={"width": 390, "height": 800}, is_mobile=True)
    scan = page.locator(".scan").first
    box = scan.bounding_box()
    double_tap(page, box["x"] + box["width"] * 0.3, box["y"] + box["height"] * 0.2)
    page.wait_for_function("(width) => document.querySelector('.scan').clientWidth > 1.9 * width", arg=box["width"])
    settle(page)
    assert folder.history().revision == 0


def test_a_tuplet_that_is_refused_leaves_the_old_one(page, show):
    folder = show(kern("=1;2c;4d;12eL;12f;12gJ;=2;1c;=="))
    pick(page, 2)
    answer(page, "u", "7 Enter")
    expect(page.locator("#notice")).to_contain_text("do not make 7 equal ones")
    assert folder.history().revision == 0
