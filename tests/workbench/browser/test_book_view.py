"""The rulebook in the served page, in headless Chromium."""

import re

from playwright.sync_api import expect


def test_the_book_is_drawn_follows_its_links_and_is_downloaded(page, visit):
    visit()
    page.get_by_role("button", name="Rulebook", exact=True).click()
    book = page.frame_locator("iframe")
    expect(book.locator("img")).to_have_attribute("src", re.compile("^data:image/svg"))
    book.get_by_role("link", name="Toss").first.click()
    expect(book.locator("h1")).to_have_text("Coins")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the rulebook").click()
    assert saved.value.suggested_filename == "mine.html"
    assert 'src="data:image/svg' in saved.value.path().read_text("utf-8")
