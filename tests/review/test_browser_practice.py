"""Playing, practising, transposing and printing in the page."""

import io
from pathlib import Path

import pypdfium2
import pytest
from browsing import SCALE, downloaded, pick, press, settle
from engraved import kern
from playwright.sync_api import expect

LISTENING = """
    window.heard = [];
    window.clicks = [];
    window.levels = [];
    const [tone, noise] = [OscillatorNode.prototype.start, AudioBufferSourceNode.prototype.start];
    OscillatorNode.prototype.start = function (time) {
        heard.push([Math.round(69 + 12 * Math.log2(this.frequency.value / 440)), time]);
        tone.call(this, time);
    };
    AudioBufferSourceNode.prototype.start = function (time) {
        clicks.push(time);
        noise.call(this, time);
    };
    const connect = GainNode.prototype.connect;
    GainNode.prototype.connect = function (target) {
        if (target instanceof DynamicsCompressorNode) levels.push(this.gain.value);
        return connect.call(this, target);
    };"""
REPEATED = kern("=1;1c;=2;1d;=3:|!;1e;==")
DUET = kern("**kern,**kern;*clefF4,*clefG2;*M4/4,*M4/4;=1,=1;1C,1e;=2,=2;1D,1f;==,==")


@pytest.fixture
def page(page):
    page.add_init_script(LISTENING)
    return page


def heard(page, count):
    for _ in range(450):
        if len(notes := page.evaluate("heard")) >= count:
            return notes[:count]
        page.wait_for_timeout(100)
    pytest.fail(f"only {notes} was heard")


def keys(page, count):
    return [key for key, _ in heard(page, count)]


def set_tempo(page, tempo):
    page.locator("#practice summary").click()
    page.fill("#tempo", str(tempo))


def test_playing_starts_at_the_selected_bar_and_takes_the_repeat(page, show):
    show(REPEATED)
    pick(page, 1)
    set_tempo(page, 400)
    press(page, "Space")  # while the tempo has the focus
    assert keys(page, 4) == [62, 60, 62, 64]
    first, second = heard(page, 2)
    assert second[1] - first[1] == pytest.approx(4 * 60 / 400, abs=0.3)


def test_a_loop_with_count_in_and_metronome_is_remembered(page, show):
    show(SCALE)
    pick(page, 8)
    press(page, "[")
    expect(page.locator("#practice summary")).to_have_text("Loop 3\N{EN DASH}3")
    set_tempo(page, 240)
    page.get_by_label("Count in").check()
    page.get_by_label("Metronome").check()

    page.reload()
    expect(page.locator("#practice summary")).to_have_text("Loop 3\N{EN DASH}3")
    press(page, "Space")
    expect(page.locator(".cursor-line")).to_have_count(1)
    assert keys(page, 8) == [72, 71, 69, 67] * 2
    start = heard(page, 1)[0][1]
    assert [(time - start) * 4 for time in page.evaluate("clicks")[:4]] == pytest.approx([-4, -3, -2, -1], abs=0.01)
    assert page.evaluate("clicks")[4:8] == pytest.approx([time for _, time in heard(page, 4)], abs=0.01)


def test_solo_and_volume_are_remembered_for_each_voice(page, show):
    show(DUET)
    page.locator("#practice summary").click()
    lower = page.locator(".voice").nth(1)
    lower.get_by_role("slider").fill("0.5")
    lower.get_by_role("button", name="Solo").click()
    page.reload()
    page.locator("#practice summary").click()
    expect(lower.get_by_role("button", name="Solo")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Count in").click(click_count=2)
    expect(page.locator("#systems")).to_be_focused()
    press(page, "Space")
    heard(page, 2)
    assert page.evaluate("levels")[:2] == [0, 0.5]


def test_a_key_shows_plays_and_prints_the_transposed_music_and_changes_nothing(page, show):
    folder = show(SCALE)
    pick(page, 0)
    press(page, "ArrowUp p")  # the correction is in what is shown
    page.get_by_label("Key", exact=True).select_option("Eb")
    expect(page.locator(".sheet .keySig").first.locator(".keyAccid")).to_have_count(3)
    history = folder.history_file.read_bytes()

    page.locator("#pages").focus()
    press(page, "ArrowUp Delete Control+z a Space")
    assert keys(page, 2) == [65, 65]
    assert downloaded(page).xpath("//key/fifths/text()") == ["-3"]
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as PDF").click()
    assert download.value.suggested_filename == "a.pdf"
    assert Path(download.value.path()).read_bytes().startswith(b"%PDF")
    assert len(pypdfium2.PdfDocument(io.BytesIO(page.pdf(prefer_css_page_size=True)))) == 1

    press(page, "Escape")
    settle(page)
    assert folder.history_file.read_bytes() == history
    assert downloaded(page).xpath("//key/fifths/text()") == ["0"]
    page.reload()
    expect(page.locator(".engraving .note").first).to_be_visible()
    press(page, "p")
    expect(page.get_by_label("Key", exact=True)).to_have_value("Eb")
