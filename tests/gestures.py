"""What the browser's tests do to a page."""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def append(page, text):
    """At the end of the last line of a text that ends in a line break."""
    page.locator(".cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text(text)
