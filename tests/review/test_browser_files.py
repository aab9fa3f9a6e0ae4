"""Bringing files to the page, and being told of what was not read."""

import io
import re

import pytest
from browsing import press, settle
from engraved import TUNE
from engraved import page as engrave
from PIL import Image, ImageFilter
from playwright.sync_api import expect


def encoded(image, kind="JPEG"):
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def photo():
    return Image.fromarray(engrave(TUNE, space=18.0))


@pytest.fixture
def bring(page, server):
    def choose(files):
        page.goto(server[1])
        chosen = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()
        ]
        page.set_input_files("#files", chosen)

    return choose


def test_a_blurred_photo_and_one_cut_short_are_named_and_the_rest_are_read(page, bring, photo):
    whole, blurred = encoded(photo), encoded(photo.filter(ImageFilter.GaussianBlur(30)))
    bring({"Scan 3.jpg": blurred, "Scan 2.jpg": whole[: len(whole) // 2], "Scan.jpg": whole, "Scan 10.jpg": whole})
    expect(page.locator("#status")).to_have_text("music from 2 of 4 pages")
    expect(page.locator("#warnings li")).to_have_text(
        [re.compile(r"^Scan 2\.jpg: .*page 2"), re.compile(r"^Scan 3\.jpg: no music was found on page 3")]
    )
    expect(page.locator("#warnings li").first).to_be_in_viewport()
    expect(page.locator("#next")).to_contain_text(re.compile("See 2 warnings|bars? to check"))
    page.get_by_role("link", name="All scores").click()
    expect(page.locator("#scores li", has=page.get_by_role("link", name="Scan.jpg"))).to_contain_text("Scan 3.jpg: no")


def test_nothing_to_check_is_not_said_of_a_reading_that_lacks_a_page(page, show):
    folder = show(TUNE)
    expect(page.locator("#next")).to_contain_text("Nothing to check")
    contents = folder.contents()
    contents.sheets.append(contents.sheets[0]._replace(place=1, number=2))
    contents.stopped = "the reading was stopped"
    folder.save(contents)
    page.reload()
    expect(page.locator("#next")).to_contain_text("Not all was read")


def test_any_file_can_be_chosen(page, server):
    page.goto(server[1])
    assert page.locator("#files").get_attribute("accept") is None


def test_two_pdfs_are_two_scores_unless_the_user_says_otherwise(page, bring, photo):
    files = {"waltz.pdf": encoded(photo, "PDF"), "march.pdf": encoded(photo.rotate(1, fillcolor=255), "PDF")}
    bring(files | {"torn.pdf": b"%PDF-1.4 and no more"})
    expect(page.locator("dialog")).to_contain_text("3 separate scores")
    press(page, "Enter")
    expect(page.locator("dialog")).to_contain_text("torn.pdf: the PDF is truncated")
    press(page, "Enter")
    for name in files:
        expect(page.locator("#scores li", has_text=name)).to_contain_text("1 page")

    bring(files)
    expect(page.locator("dialog")).to_be_visible()
    press(page, "ArrowDown Enter")
    expect(page.locator("#status")).to_have_text("2 pages")


def test_a_saved_reading_that_comes_back_is_told_apart_and_found_by_its_scan(page, bring, photo, server):
    scan = {"air.png": encoded(photo, "PNG")}
    bring(scan)
    expect(page.locator(".engraving .note").first).to_be_visible()
    expect(page.locator("#reading")).to_be_hidden()
    bring({"air.notula": page.request.get(page.url.replace("#", "api/scores/") + "/download?format=notula").body()})
    expect(page.locator(".engraving .note").first).to_be_visible()
    copy = page.url
    press(page, "ArrowRight ArrowUp")
    settle(page)

    page.goto(server[1])
    expect(page.locator("#scores li", has_text="air.png")).to_have_text(
        [re.compile("1 page · 1 correction · from a saved reading"), re.compile(r"1 page\s*Added")]
    )
    bring(scan)
    expect(page).to_have_url(copy)


def test_a_dropped_folder_is_read_and_then_renamed_and_found(page, server, photo, tmp_path):
    (tmp_path / "book").mkdir()
    for name in ("leaf 1.png", "leaf 2.png"):
        photo.save(tmp_path / "book" / name)
    (tmp_path / "book" / ".DS_Store").write_text("unseen")
    (tmp_path / "book" / "notes.txt").write_text("not music")
    page.goto(server[1])
    dragged = {"items": [], "files": [str(tmp_path / "book")], "dragOperationsMask": 1}
    drag = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        drag.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": dragged})
    expect(page.locator("dialog")).to_contain_text("notes.txt")
    press(page, "Enter")
    expect(page.locator("#status")).to_have_text("2 pages")

    page.goto(server[1])
    page.get_by_role("button", name="Rename leaf 1.png").click()
    page.get_by_label("Title").fill("Gymnopédie")
    press(page, "Enter")
    expect(page.get_by_role("link", name="Gymnopédie")).to_be_visible()
    page.get_by_role("searchbox").fill("gymnopedie")
    expect(page.locator("#scores li:visible")).to_have_count(1)
    page.get_by_role("button", name="Pages Gymnopédie").click()
    page.get_by_label("Keep page 1").uncheck()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#scores li", has_text="pages changed")).to_contain_text("1 page")


def test_a_file_with_no_music_opens_no_editor(page, bring):
    bring({"white.png": encoded(Image.new("L", (600, 800), 255), "PNG")})
    expect(page.get_by_role("link", name="Choose another file")).to_be_visible()
    expect(page.locator("#tools")).to_be_hidden()
