"""Editing and saving in the workbench, in headless Chromium."""

import re

from gestures import append, press
from playwright.sync_api import expect

import houserule


def expect_text(page, text):
    expect(page.locator(".cm-line")).to_have_text(text.split("\n"))


def name_it(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")


def test_each_file_has_its_own_history(page, visit, mine):
    visit("quad")
    expect(page.locator("#odds")).to_contain_text("83.33%")
    append(page, "#")
    press(page, "Revert")
    press(page, "Make a house rule")
    name_it(page, "mine")
    expect(page.locator("dialog")).to_contain_text("already a file called mine.yaml")
    name_it(page, "Bob's rules")
    expect(page.locator(".cm-content")).to_be_focused()
    started = "\n".join(page.locator(".cm-line").all_text_contents())
    page.keyboard.type("x")
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect_text(page, started)

    page.keyboard.insert_text(" + 1")
    expect(page.locator("#odds")).to_contain_text("72.22%")
    page.select_option("#game", "mine.yaml")
    expect_text(page, mine.read_text())
    press(page, "Undo")
    expect_text(page, mine.read_text())
    page.select_option("#game", "Bob's rules.yaml")
    expect_text(page, started.replace("2d6", "2d6 + 1"))
    press(page, "Undo")
    expect_text(page, started)

    page.locator(".cm-content").focus()
    page.keyboard.press("Shift+Tab")  # which is no trap until the text is clicked or typed in
    expect(page.locator("#save")).to_be_focused()
    page.dblclick("#save")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#verdict")).to_contain_text("passed")
    expect(page.locator("#source .problem")).to_have_count(0)
    assert mine.with_name("Bob's rules.yaml").read_text() == started


def test_help_with_names_on_a_phone(page, visit, mine):
    mine.write_text(
        "extends: quad\n" + "#\n" * 60 + "rules:\n  check:\n    steps:\n      roll: 2d6\n"
    )
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.set_viewport_size({"width": 390, "height": 440})
    visit()
    press(page, "Edit")
    expect(page.locator("#verdict")).to_have_text(re.compile("."))
    append(page, " + modifeir")
    expect(page.locator(".cm-lintRange-error")).to_have_text("modifeir")
    for part in (".cm-lintRange-error", "#problems .problem"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.get_by_text("storage is full")).to_be_visible()
    press(page, "Write modifier")
    expect(page.locator(".cm-activeLine")).to_have_text("roll: 2d6 + modifier")
    expect(page.locator("#problems .problem, .cm-lintRange-error")).to_have_count(0)

    page.keyboard.insert_text("\n      bad: [1")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("End")
    page.keyboard.type(" + wound_p")
    expect(page.locator(".cm-tooltip-autocomplete")).to_contain_text("wound_penalty")
    page.keyboard.press("Tab")
    expect(page.locator(".cm-activeLine")).to_have_text("roll: 2d6 + modifier + wound_penalty")
    page.locator(".cm-line").get_by_text("roll", exact=True).hover()
    expect(page.locator(".name-card")).to_contain_text("roll: int")
    page.keyboard.press("F12")
    expect(page.locator("#saved")).to_have_text("Bundled, read-only")
    expect(page.locator(".cm-activeLine")).to_have_text("wound_penalty: 2")


def test_nothing_is_lost_to_another_tab_or_program(page, visit, mine):
    text = mine.read_text()
    visit()
    expect_text(page, text)
    mine.rename(ours := mine.with_name("ours.yaml"))
    mine.with_name("typo.yaml").write_text(text.replace("rules", "Rules"))
    expect(page.locator("#game optgroup").first.locator("option")).to_have_text(
        ["ours.yaml", "typo.yaml"]
    )
    expect(page.locator("#game")).to_have_value("ours.yaml")

    ours.unlink()
    expect(page.locator("#saved")).to_have_text("Not saved")
    ours.write_text(text := f"# Back again\n{text}")
    expect_text(page, text)

    other = page.context.new_page()
    other.goto(page.url)
    expect_text(other, text)
    append(other, " # theirs")
    expect_text(page, text.replace("> 3", "> 3 # theirs"))
    append(page, ", mine")
    other.close()
    page.reload()
    expect_text(page, edited := text.replace("> 3", "> 3 # theirs, mine"))

    ours.write_text(newer := text.replace("1d6", "1d12"))
    press(page, "Load the newer file")
    press(page, "Cancel")
    press(page, "Save")
    expect(page.locator("#source")).to_contain_text("has changed since it was opened")
    press(page, "Save mine as a copy")
    name_it(page, "copy")
    expect(page.locator("#game")).to_have_value("copy.yaml")
    assert (ours.read_text(), mine.with_name("copy.yaml").read_text()) == (newer, edited)

    expect(page.locator("#odds")).to_contain_text("50.00%")
    press(page, "Make a house rule")
    name_it(page, "late")
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.insert_text(" + 1")
    mine.with_name("late.yaml").write_text(newer)
    expect(page.locator(".conflict")).to_be_visible()
    expect(page.locator("#odds")).to_contain_text("66.67%")
    press(page, "Load the newer file")
    press(page, "Drop my edits")
    expect_text(page, newer)


def test_a_new_game_and_its_spreadsheet(page, visit, mine):
    mine.unlink()
    visit(None)
    press(page, "start your own")
    page.get_by_label("A table that I paste").check()
    page.get_by_label("Your table").fill('d6;"Sky"\n1-3; Mist\n4-6;Rain')
    name_it(page, "sky")
    expect(page.locator("#odds")).to_contain_text("50.00%")
    expect(page.locator("#file")).to_have_value("sky.csv")
    page.get_by_label("d6, row 2").fill("1-2")
    expect(page.locator("#problems")).to_contain_text("3")
    page.locator("#problems button").first.click()
    expect(page.locator("#source .grid :focus")).to_have_count(1)
    press(page, "Add a row")
    page.get_by_label("d6, row 4").fill("3")
    page.get_by_label("Sky, row 4").fill("Hail; sleet")
    expect(page.locator("#odds")).to_contain_text("16.67%")
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    sheet = mine.with_name("sky.csv")
    assert sheet.read_text() == 'd6;"Sky"\n1-2; Mist\n4-6;Rain\n3;"Hail; sleet"\n'

    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_bytes() == sheet.read_bytes()
    upload = {"name": "up.yaml", "mimeType": "text/yaml", "buffer": b"extends: sky.yaml\n"}
    page.set_input_files("#source [type=file]", upload)
    expect(page.locator("#game")).to_have_value("up.yaml")
    assert list(houserule.load(mine.with_name("up.yaml")).rules) == ["sky"]
