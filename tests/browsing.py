"""Driving the review page in a browser."""

from pathlib import Path

from engraved import kern
from lxml import etree
from playwright.sync_api import expect

SCALE = kern("=1;4c;4d;4e;4f;=2;4f;4g;4a;4b;=3;4cc;4b;4a;4g;=4;1c;==")

expect.set_options(timeout=45_000)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def answer(page, key, keys):
    press(page, key)
    expect(page.locator("dialog")).to_be_visible()
    press(page, keys)
    expect(page.locator("dialog")).to_have_count(0)


def downloaded(page):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="MusicXML").click()
    return etree.parse(Path(download.value.path()))


def pick(page, note):
    """Clicks a note of the reading, counted from 0."""
    page.locator(".engraving .notehead").nth(note).click(force=True)
    expect(page.locator(".engraving .note").nth(note)).to_have_class("note selected")


def settle(page):
    """Waits until all that was asked of the page has been done."""
    page.evaluate("import('/static/queue.js').then((queue) => queue.inTurn(() => {}))")
    while page.evaluate("import('/static/queue.js').then((queue) => queue.busy())"):
        page.wait_for_timeout(50)


def delay_replies(page, milliseconds):
    page.evaluate(
        """(late) => {
            const prompt = window.fetch;
            const wait = (reply) => new Promise((resolve) => setTimeout(() => resolve(reply), late));
            window.fetch = (...request) => prompt(...request).then(wait);
        }""",
        milliseconds,
    )


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
