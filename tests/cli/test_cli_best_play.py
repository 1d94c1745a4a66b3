"""`strategy`, and best play and floats in `odds` and `compare`."""

import re
from pathlib import Path

import pytest

GAME = """
rules:
  turn:
    start: {pot: 0}
    steps:
      die: 1d6
      held: if die == 1 then 0 else pot + die
      stop:
        when die == 1 or held >= 40: true
        otherwise: {choose: [true, false], habit: held >= 10}
    updates: {pot: held}
    until: stop
    result: held
    goal: most held
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("odds pig.yaml turn", ["This assumes habits."]),
        ("odds pig.yaml turn --best", ["mean 8.14,", "This assumes best play for most held."]),
        ("odds pig.yaml turn --goal 'most held > 0'", ["0 16.67%", "for most held > 0."]),
        ("odds pig.yaml turn --best --within 1e-9", ["mean ~8.14,", "Each chance is within"]),
        ("odds pig.yaml turn --best --limit states=20", ["out of reach", "mean ~8.14,"]),
        ("odds pig.yaml turn --best --within 1e-9 --json", ['"fraction": null', '"within": ']),
        ("compare pig.yaml pig.yaml turn --best", ["8.14 8.14", "assumes best play"]),
        ("compare pig.yaml pig.yaml --best", ["pig.yaml: with best play, the odds move in 0"]),
        ("compare pig.yaml pig.yaml", ["pig.yaml: the odds move in 0"]),
        ("strategy pig.yaml turn", ["19 or less false", "20 or more true", "`stop` loses 1."]),
        ("strategy pig.yaml turn --limit states=20", ["out of reach", "is ~8.14."]),
        ("strategy pig.yaml turn --json", ['"mean": "492303203/60466176"']),
    ],
)
def test_a_report_says_what_it_assumed(cli, line, words):
    Path("pig.yaml").write_text(GAME, encoding="utf-8")
    output = re.sub(r"\s+", " ", cli(line).output)
    assert [word for word in words if word not in output] == [], output
