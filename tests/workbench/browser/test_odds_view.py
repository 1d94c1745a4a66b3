"""The odds and the balance, in a browser."""

import re
import threading

from playwright.sync_api import expect

import houserule
from houserule.workbench.asking import sharpening

CHART = "#odds .chart svg"


def figures(page):
    return expect(page.locator("#headlines"))


def badge(page):
    return expect(page.locator("#odds .badge"))


def test_the_form_moves_the_chart_and_a_roll_keeps_to_its_question(page, visit):
    visit("quad")
    page.get_by_label("difficulty").select_option("very_hard")
    figures(page).to_contain_text("58.33%")
    page.locator("#odds .mark-rect path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_have_text("yes: 58.33% (7/12)")

    page.get_by_role("button", name="Roll once").click()
    expect(page.locator(".face")).to_have_count(2)
    dice = page.locator(".face").all_text_contents()
    same = houserule.load("quad").roll("check", {"skill": 9, "difficulty": "very_hard"}, dice=dice)
    assert page.locator("#rolled pre").text_content() == same.narrate()
    page.get_by_label("Only when").fill("roll > 12")
    expect(page.locator("#odds .problem")).to_contain_text("“Only when” can never happen")
    expect(page.locator("#odds .problem")).to_be_in_viewport()
    badge(page).to_contain_text("Stale")
    expect(page.locator("#rolled")).to_have_count(0)

    page.get_by_label("Only when").fill("")
    expect(page.locator("#odds .problem")).to_have_count(0)
    page.get_by_role("combobox", name="Vary", exact=True).select_option("skill")
    expect(page.locator("#odds .mark-line")).to_have_count(1)
    expect(page.locator(CHART)).not_to_contain_text("true")
    page.get_by_role("combobox", name="And vary").select_option("difficulty")
    expect(page.locator(CHART)).to_contain_text("Each cell is the chance.")

    page.select_option("#rule", "attack")
    vary = page.get_by_role("combobox", name="Vary", exact=True)
    expect(vary).to_contain_text("attacker.primary.Rifle")
    vary.select_option("attacker.weapon.damage")
    values = page.get_by_label("Values of attacker.weapon.damage")
    expect(values).to_have_value("1..3")
    values.fill("2..4")
    expect(page.locator("#odds")).to_contain_text("Not drawn: attacker.weapon.damage 4.")
    badge(page).to_have_text("Exact")

    page.set_viewport_size({"width": 390, "height": 700})
    page.select_option("#rule", "duel")
    figures(page).to_contain_text("63.55%")
    expect(page.locator(CHART)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_estimate_sharpens_and_a_newer_question_cancels_it(page, visit, monkeypatch):
    counting, cancelled, counted = threading.Event(), threading.Event(), sharpening.counted

    def endless_for_nine(ruleset, question, cancel):
        if question.inputs.get("bonus") != "9":
            return counted(ruleset, question, cancel)
        if not isinstance(cancel, sharpening._Impatient):
            counting.set()
            while not cancel.is_set():
                cancelled.wait(0.01)
            cancelled.set()
        return None

    monkeypatch.setattr(sharpening, "counted", endless_for_nine)
    visit()
    bonus = page.get_by_role("textbox", name="bonus")
    bonus.fill("9")
    assert counting.wait(30)
    badge(page).to_have_text("Estimate, sharpening…")
    expect(page.locator(CHART)).to_contain_text(re.compile(r"from \d\d?,000 trials"))
    expect(page.locator(CHART)).not_to_contain_text("from 2,000 trials")
    given = page.get_by_role("textbox", name="Only when")
    given.fill("roll == 10")
    expect(page.locator(CHART)).to_contain_text(re.compile(r"roll == 10.*from [\d,]{5,} trials"))
    given.fill("")
    bonus.fill("1")
    figures(page).to_contain_text("66.67%")
    badge(page).to_have_text("Exact")
    assert cancelled.wait(30)


def test_a_rule_is_weighed_tuned_and_kept_as_a_house_rule(page, visit, mine):
    mine.write_text(
        "constants: {needed: 4}\nrules:\n  toss:\n    steps:\n      first: 1d6\n"
        "      again: {choose: [true, false], habit: false}\n"
        "    result: (if again then 1d6 else first) >= needed\n    goal: most result\n"
    )
    visit()
    page.get_by_role("combobox", name="Choices").select_option("best")
    figures(page).to_contain_text("75.00%")
    expect(page.locator("#strategy")).to_contain_text("loses 25.00%")
    page.get_by_label("Add a slider").select_option("needed")
    page.get_by_role("slider", name="needed").fill("5")
    figures(page).to_contain_text("55.56%")
    page.get_by_role("button", name="Put needed back").click()

    page.get_by_role("button", name="Balance").click()
    expect(page.locator("#weighing svg")).to_contain_text("needed")
    page.get_by_label("Aim for").fill("30")
    expect(page.locator("#tuning tbody tr").first).to_contain_text("630.56%")
    page.get_by_role("button", name="Keep").first.click()
    figures(page).to_contain_text(re.compile("mine.*75.00%.*balanced.*30.56%"))
    expect(page.locator("#moves li")).to_contain_text("toss")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert houserule.load(mine.with_name("balanced.yaml")).constants == {"needed": 6}


def test_an_authors_text_stays_text(page, visit, mine):
    markup = "<img src=x class=planted>"
    mine.write_text(
        f"rules:\n  say:\n    about: {markup}\n    steps:\n"
        f'      words: if 1d1 == 1 then "{markup}" else ""\n'
    )
    visit()
    page.get_by_role("button", name="Roll once").click()
    expect(page.locator("#rolled")).to_be_visible()
    page.locator("#odds .mark-rect path").hover()
    for part in ("#about", "#headlines", "#rolled strong", "#vg-tooltip-element", CHART):
        expect(page.locator(part)).to_contain_text(markup)
    assert page.locator(".planted").count() == 0
