"""The forms and the table, as someone would use them."""

import re

from gestures import press
from playwright.sync_api import expect

import houserule

PHONE = {"width": 390, "height": 780}


def box(within, name):
    return within.get_by_label(name, exact=True)


def test_forms_keep_what_is_typed_and_never_guess(page, visit):
    visit("quad")
    view = page.locator(".view")
    box(view, "modifier").fill("2-")
    expect(view.locator(".problem")).to_contain_text("but is given 2-")
    press(page.get_by_role("navigation"), "Play")
    press(view, "Check")
    box(view, "modifier").fill("2-")
    expect(view).to_contain_text("This is not a whole number.")
    press(view, "Roll")
    expect(view.locator(".problem")).to_contain_text("but is given 2-")
    box(view, "Slide modifier").fill("3")
    expect(box(view, "modifier")).to_have_value("3")
    expect(view.locator(".problem")).to_have_count(0)

    press(view, "‹ All rules")
    press(view, "Attack")
    box(view, "attacker").select_option(label="Type the fields…")
    expect(box(view, "Fields of attacker")).to_have_value(re.compile("name: Bob\n"))
    lines = "name: Ann\nbody: 7\nmind: 6"
    box(view, "Fields of attacker").fill(lines)
    box(view, "attacker").select_option("max")
    box(view, "attacker").select_option(label="Type the fields…")
    expect(box(view, "Fields of attacker")).to_have_value(lines)
    press(view, "Roll")
    expect(view.locator(".log strong")).to_contain_text("Ann ")
    box(view, "attacker").select_option("max")
    expect(view.locator(".log li small")).to_contain_text("Ann")


def test_a_fight_on_a_phone_survives_a_reload_and_can_be_undone(page, visit):
    page.set_viewport_size(PHONE)
    visit("delve")
    view = page.locator(".view")
    press(page.get_by_role("navigation"), "Play")
    press(view, "Fight")
    for _ in range(3):
        press(view, "Remove party 2")
    for _ in range(5):
        press(view, "Remove enemies 1")
    for _ in range(2):
        box(view, "Add to enemies").select_option("cellar_rat")
    box(view, "I roll my own dice").check()
    press(view, "Begin")
    box(view, "What the dice show").fill("21")
    press(view, "Enter")
    expect(view.locator(".problem")).to_be_in_viewport()
    expect(view.locator(".problem")).not_to_contain_text("Line")
    box(view, "What the dice show").fill("20 1 1")
    press(view, "Enter")
    expect(view.locator(".prompt")).to_have_text("Whom does Hesk pick?")

    page.reload()
    press(view, "Cellar Rat 2 hp 3")
    press(view, "19")
    expect(view.locator(".prompt")).to_contain_text(re.compile("d8.*target: Cellar Rat 2"))
    press(view, "8")
    expect(view.locator(".so-far")).to_contain_text("Hesk hits Cellar Rat 2")
    expect(view.locator(".vitals")).to_contain_text("Cellar Rat 2 hp 0")
    expect(view.locator(".vitals")).to_be_in_viewport()
    press(view, "Roll the rest for me")
    expect(view.locator(".log strong")).to_be_in_viewport()
    press(view, "Characters (3)")
    rat = view.get_by_role("listitem", name="Cellar Rat 2").locator(".vital b")
    expect(rat).to_have_text("0")
    for _ in range(2):  # the rest, and then the die that felled it
        press(view, "Undo")
    expect(rat).to_have_text("3")
    assert view.evaluate("view => view.scrollWidth <= view.clientWidth")


def test_sheets_are_made_edited_and_saved_but_never_over_a_newer_file(page, visit, tmp_path):
    visit("quad")
    view, dialog = page.locator(".view"), page.get_by_role("dialog")
    press(page.get_by_role("navigation"), "Play")
    press(view, "New character")
    for name, text in {"name": "Zed", "body": "12", "mind": "6"}.items():
        box(dialog, name).first.fill(text)
    expect(dialog).to_contain_text("max hp 15")
    expect(dialog.locator(".check")).to_contain_text("18 stat points")
    press(dialog, "Add to primary")
    box(dialog, "Name of primary 1").fill("Axe")
    box(dialog, "Axe").fill("13")
    press(dialog, "Done")
    zed, file = view.get_by_role("listitem", name="Zed"), tmp_path / "zed.yaml"
    press(zed, "Save as…")
    press(dialog, "Save")
    expect(zed.get_by_role("button", name="Saved")).to_be_visible()
    assert houserule.load("quad").character(file)["primary"] == {"Axe": 13}

    file.write_text(text := "# mine\n" + file.read_text().replace("mind: 6", "mind: 2  # dim"))
    expect(zed).to_contain_text("mind 2")
    press(view, "Combat turn")
    expect(box(view, "attacker")).to_have_value("Zed")
    press(view, "Begin")
    box(view, "Show hints").check()
    expect(view.locator(".options .best")).to_have_count(1)
    press(view, "Call it off")

    def wound(points):
        press(zed, "Edit")
        box(dialog, "hp").fill(points)
        press(dialog, "Done")
        expect(zed.locator(".vital b")).to_have_text(points)

    wound("9")
    zed.get_by_role("button", name="Save", exact=True).dblclick()
    expect(zed.get_by_role("button", name="Saved")).to_be_visible()
    assert file.read_text() == text + "hp: 9\n"
    wound("4")
    file.write_text(text + "xp: 1\n")
    expect(zed.get_by_role("alert")).to_contain_text("changed on disk")
    expect(zed.get_by_role("button", name="Save", exact=True)).to_have_count(0)
    press(view, "Clear table")
    box(view, "Bring a character").select_option("zed.yaml")
    expect(zed).to_contain_text("xp 1")

    press(page.get_by_role("navigation"), "Odds")
    page.select_option("#rule", "volley")
    box(view, "Add to targets").select_option("zed.yaml")
    vary = view.get_by_role("combobox", name="Vary", exact=True)
    expect(vary).to_contain_text("targets[3].hp")
