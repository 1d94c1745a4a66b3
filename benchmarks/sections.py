"""The rows of the report: what each one runs, how its answers are checked, and its target."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import sqrt
from pathlib import Path
from statistics import fmean, geometric_mean, stdev

import best_play
import columns
import embedding
import keystrokes
import peer_odds
import pools
import rolling
import scaling
from bench import Bench
from measuring import Report
from processes import Failed, Side
from workloads import DIGESTS, WORKLOADS

_HEAVY_SECONDS, _NEGLIGIBLE_SECONDS = 0.010, 0.003
# Two right answers are this many standard errors apart less than once in 100,000 times.
_STANDARD_ERRORS = 4.5
_TRIALS = {"duel": 100_000, "skirmish": 20_000}
# Some seconds of work, so that compiling and the starting of workers are a small part.
_TRIALS_ON_TWO_CORES = {"duel": 50_000_000, "skirmish": 6_000_000}
# Without this, work that grows exactly as its job does would miss half the time.
_NOISE = 0.1

_ours = partial(Side.calling, sys.executable)


@dataclass(frozen=True)
class Row:
    cells: list[str]
    is_met: bool | None
    ratio_in_mean: float | None = None
    among: str = ""  # names its mean, where a section has several


Rows = Iterator[tuple[str, Callable[[Bench], Row]]]


def _time(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{_figure(seconds / size)} {unit}"
    return f"{_figure(seconds * 1e6)} us"


def _figure(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def _compared(ours: Report, peer: Report, beside: str, target: str, by: str = "cpu") -> list[str]:
    theirs = _time(peer[by]) + " (reused)" * peer.get("reused", False)
    return [_time(ours[by]), beside, theirs, f"{_figure(peer[by] / ours[by])}x", target]


def _faster(ours: Report, peer: Report, beside: str, times: float, by: str = "cpu") -> Row:
    return Row(_compared(ours, peer, beside, f"{times:g}x", by), peer[by] >= times * ours[by])


def _require(agree: bool, what: str) -> None:
    if not agree:
        raise Failed(f"The answers differ: {what}.")


# ---- Exact odds


def _odds(name: str, bench: Bench) -> Row:
    theirs = Side.calling(bench.python("odds"), "peer_odds", "measure", name)
    ours, peer = bench.beside_peer(_ours("workloads", "measure", name), theirs)
    _require(peer["answer"] == DIGESTS[name], "the peer's digest is not the recorded one")
    _require(ours["answer"] == peer["answer"], "houserule's digest is not the peer's")
    library = peer_odds.FASTEST[name][0]
    if peer["cpu"] > _HEAVY_SECONDS:
        row = _faster(ours, peer, library, 2)
        return Row(row.cells, row.is_met, peer["cpu"] / ours["cpu"])
    is_met = ours["cpu"] <= max(peer["cpu"], _NEGLIGIBLE_SECONDS)
    return Row(_compared(ours, peer, library, "1x, or 3 ms"), is_met)


def odds_rows() -> Rows:
    for name in WORKLOADS:
        yield name, partial(_odds, name)


def mean_rows(section: Section, rows: list[Row], is_whole: bool) -> Iterator[tuple[str, Row]]:
    """A mean that leaves out a failed or unpicked workload gets no verdict."""
    (usually, times), groups = section.mean, dict[str, list[float]]()
    for row in rows:
        if row.ratio_in_mean:
            groups.setdefault(row.among or usually, []).append(row.ratio_in_mean)
    target = f"{times}x" if is_whole else f"{times}x, over every workload"
    for among, ratios in groups.items():
        mean = geometric_mean(ratios)
        row = Row(
            ["", "", "", f"**{_figure(mean)}x**", target], mean >= times if is_whole else None
        )
        yield f"**geometric mean** of the {len(ratios)} {among}", row


# ---- Rolling


def _beside_d20(bench: Bench, side: Side, times: float, function: str, *arguments: object) -> Row:
    theirs = Side.calling(bench.python("d20"), "rolling", function, "d20", *arguments)
    ours, peer = bench.beside_peer(side, theirs, runs=2)
    gaps = [a - b for a, b in zip(ours["answer"], peer["answer"], strict=True)]
    margin = _STANDARD_ERRORS * stdev(gaps) / sqrt(len(gaps))
    _require(abs(fmean(gaps)) <= margin, f"the totals are {fmean(gaps):.2f} apart on average")
    return _faster(ours, peer, "d20", times)


def _strings(times: float, function: str, *arguments: object) -> Callable[[Bench], Row]:
    side = _ours("rolling", function, "houserule", *arguments)
    return lambda bench: _beside_d20(bench, side, times, function, *arguments)


def string_rows() -> Rows:
    for text in rolling.STRINGS:
        yield f"`{text}` repeated", _strings(5, "repeated", text, False)
    for text in rolling.STRINGS:
        yield f"`{text}` explained", _strings(2, "repeated", text, True)
    for text in rolling.STRINGS:
        yield f"never seen: `{text}` with other numbers", _strings(1.5, "new_numbers", text)
    yield "never seen: new forms of up to 3 terms", _strings(1.5, "new_forms")


def _rule(rule: str, bench: Bench) -> Row:
    return _beside_d20(bench, _ours("rolling", "quad", rule), 2, "repeated", "2d6", False)


def rule_rows() -> Rows:
    for rule in "check", "attack":
        yield f"QUAD's `{rule}`, beside a bare `2d6`", partial(_rule, rule)


# ---- Simulation


def _one_core(rule: str, bench: Bench) -> Row:
    trials = _TRIALS[rule]
    ours, peer = bench.beside_peer(
        _ours("fights", "simulated", rule, trials, 1), _ours("fights", "plain", rule, trials)
    )
    own, theirs = ours["answer"] / trials, peer["answer"] / trials
    margin = _STANDARD_ERRORS * sqrt((own * (1 - own) + theirs * (1 - theirs)) / trials)
    _require(abs(own - theirs) <= margin, f"the first side wins {own:.2%} and {theirs:.2%}")
    return _faster(ours, peer, "plain Python", 2)


def _two_cores(rule: str, bench: Bench) -> Row:
    trials = _TRIALS_ON_TWO_CORES[rule]
    sides = [_ours("fights", "simulated", rule, trials, cores) for cores in (2, 1)]
    two, one = bench.in_turn(*sides, by="wall")
    _require(two["answer"] == one["answer"], "one seed gave two estimates")
    return _faster(two, one, "one core", 1.7, by="wall")


def _beside_numpy(rule: str, bench: Bench) -> Row:
    ours, peer = bench.beside_peer(
        _ours("columns", "simulated", rule), _ours("columns", "by_hand", rule)
    )
    _require(columns.agree(ours, peer), f"the means are {ours['answer']} and {peer['answer']}")
    row = _faster(ours, peer, "NumPy by hand", 0.5)
    return Row(row.cells, row.is_met, peer["cpu"] / ours["cpu"])


def _whole_fight(name: str, bench: Bench) -> Row:
    (ours,) = bench.in_turn(_ours("columns", "simulated", name), runs=1)
    rate = ours["trials"] / ours["cpu"]
    cells = [f"{rate:,.0f} a second, {ours['megabytes']:.0f} MB", "", "", "", "100,000, 300 MB"]
    return Row(cells, rate >= 100_000 and ours["megabytes"] < 300)


def simulation_rows() -> Rows:
    for rule in columns.BY_HAND:
        yield f"`{rule}`, {columns.TRIALS:,} trials", partial(_beside_numpy, rule)
    for name, (*_, trials) in columns.FIGHTS.items():
        yield f"{name}, {trials:,} trials", partial(_whole_fight, name)
    for rule, trials in _TRIALS.items():
        yield f"`{rule}`, {trials:,} trials, one core", partial(_one_core, rule)
        more = _TRIALS_ON_TWO_CORES[rule]
        yield f"`{rule}`, {more:,} trials, two cores, by the clock", partial(_two_cores, rule)


# ---- The command line

_COMMAND = "roll quad check skill=9"


def _start(bench: Bench) -> Row:
    program = Path(sysconfig.get_path("scripts"), "houserule")
    side = Side([program, *_COMMAND.split()], is_timed_whole=True)
    theirs = Side([bench.python("d20"), "-c", "import d20; d20.roll('2d6')"], is_timed_whole=True)
    side.measure()  # warms the cache
    ours, peer = bench.beside_peer(side, theirs, runs=7)
    cells = _compared(ours, peer, "d20", "0.4x (2.5x its time), under 60 MB")
    cells[0] += f", {ours['megabytes']:.0f} MB"
    cells[2] += f", {peer['megabytes']:.0f} MB"
    return Row(cells, ours["cpu"] <= 2.5 * peer["cpu"] and ours["megabytes"] < 60)


def command_rows() -> Rows:
    yield f"`houserule {_COMMAND}`, whole process", _start


# ---- Best play


def _solved(case: tuple[str, dict[str, int], bool], bench: Bench) -> Row:
    theirs = Side.calling(bench.python("storm"), "peer_storm", "measure", *case)
    ours, peer = bench.beside_peer(_ours("best_play", "measure", *case), theirs)
    gap = abs(ours["answer"] - peer["answer"])
    _require(gap <= 1e-5 * peer["answer"], f"the means are {gap:.2g} apart")
    row, among = _faster(ours, peer, "Storm", 1), "in fractions" if case[2] else "in floats"
    return Row(row.cells, row.is_met and ours["megabytes"] < 1000, peer["cpu"] / ours["cpu"], among)


def best_play_rows() -> Rows:
    for case in best_play.CASES:
        yield best_play.label(*case), partial(_solved, case)


# ---- Variants of one base


def _variants(edit: str, bench: Bench) -> Row:
    sides = (_ours("embedding", "measure", edit, *how) for how in ((1000, True), (20, False)))
    shared, alone = bench.in_turn(*sides, runs=1)
    ours, theirs = (f"{1000 * r['cpu']:.1f} ms, {r['kilobytes']:,.0f} kB" for r in (shared, alone))
    gain = min(alone[part] / shared[part] for part in ("cpu", "kilobytes"))
    return Row([ours, "each with its own base", theirs, f"{gain:.1f}x", "10x"], gain >= 10)


def variant_rows() -> Rows:
    for edit in embedding.EDITS:
        yield edit, partial(_variants, edit)


# ---- Scaling


def _scaled(name: str, bench: Bench) -> Row:
    job = scaling.JOBS[name]
    usual, large = bench.in_turn(*(_ours("scaling", "measure", name, n) for n in (1, 10)), runs=2)
    slower, bigger = large["cpu"] / usual["cpu"], large["megabytes"] / usual["megabytes"]
    cells = [f"{_time(one['cpu'])}, {one['megabytes']:.0f} MB" for one in (usual, large)]
    cells += [f"{_figure(slower)}x", f"{_figure(bigger)}x", f"{job.growth:,}x: {job.why}"]
    keeps_pace = max(slower, bigger) <= job.growth * (1 + _NOISE)
    return Row(cells, keeps_pace and large["megabytes"] < 1000)


def scaling_rows() -> Rows:
    for name in scaling.JOBS:
        yield name, partial(_scaled, name)


# ---- Whole games


def _bestiary(bench: Bench) -> Row:
    (ours,) = bench.in_turn(_ours("loading", "load", 3000, 0), runs=2)
    _require(ours["answer"] == 3000, "the bestiary has lost rows")
    return Row(["", _time(ours["cpu"]), "", "under 2 s"], ours["cpu"] < 2)


def _grown(function: str, sizes: list[tuple[object, ...]], most: int, bench: Bench) -> Row:
    usual, large = bench.in_turn(*(_ours("loading", function, *size) for size in sizes), runs=2)
    slower = large["cpu"] / usual["cpu"]
    cells = [_time(usual["cpu"]), _time(large["cpu"]), f"{_figure(slower)}x", f"{most}x"]
    return Row(cells, slower <= most * (1 + _NOISE))


def _with_do(rule: str, bench: Bench) -> Row:
    sides = (_ours("loading", "fight", name) for name in (rule, f"{rule}_by_hand"))
    do, by_hand = bench.in_turn(*sides)
    _require(do["answer"] == by_hand["answer"], "the odds")
    return _faster(do, by_hand, "threaded by hand", 1 - _NOISE)


def do_rows() -> Rows:
    for rule in "duel", "melee":
        yield f"odds of a `{rule}`", partial(_with_do, rule)


def _keystroke(name: str, bench: Bench) -> Row:
    (ours,) = bench.in_turn(_ours("keystrokes", "measure", name), runs=1)
    return Row([_time(ours["wall"]), _time(ours["slowest"]), "300 ms"], ours["wall"] < 0.3)


def workbench_rows() -> Rows:
    for name in keystrokes.EDITS:
        yield f"`{name}`", partial(_keystroke, name)


def _visit(game: str, bench: Bench) -> Row:
    (ours,) = bench.in_turn(_ours("visits", "measure", game), runs=1)
    megabytes = ours["bytes"] / 1e6
    cells = [_time(ours[one]) for one in ("book", "wall", "cpu")]
    cells += [f"{megabytes:.1f} MB", "5 s, 15 MB"]
    return Row(cells, ours["wall"] < 5 and megabytes < 15)


def site_rows() -> Rows:
    for game in "quad", "delve":
        yield f"`{game}`", partial(_visit, game)


def game_rows() -> Rows:
    yield "load a bestiary of 3,000 rows and 30 columns", _bestiary
    yield "load 300 rows, 30 rules in 3 parts", partial(_grown, "load", [(300, 3), (3000, 30)], 10)
    for question in "roll", "odds":
        sizes: list[tuple[object, ...]] = [(300, question), (3000, question)]
        yield f"{question} of a rule that reads one row", partial(_grown, "read_a_row", sizes, 2)


def _pool(rule: str, size: int, bench: Bench) -> Row:
    theirs = Side.calling(bench.python("odds"), "peer_pools", "measure", rule, size)
    ours, peer = bench.beside_peer(_ours("pools", "measure", rule, size), theirs)
    _require(ours["answer"] == peer["answer"], "houserule's digest is not the peer's")
    row = _faster(ours, peer, "icepool", 2)
    return Row(row.cells, row.is_met, peer["cpu"] / ours["cpu"])


def pool_rows() -> Rows:
    for rule, size in pools.SIZES.items():
        yield rule, partial(_pool, rule, size)


def _question(name: str, bench: Bench) -> Row:
    theirs = Side.calling(bench.python("odds"), "questions", "theirs", name)
    ours, peer = bench.beside_peer(_ours("questions", "ours", name), theirs)
    _require(ours["answer"] == peer["answer"], "houserule's figures are not the peer's")
    return _faster(ours, peer, "icepool", 2)


def _whole_comparison(bench: Bench) -> Row:
    (ours,) = bench.in_turn(_ours("questions", "whole_game"), runs=1)
    return Row([_time(ours["cpu"]), "", "", "", "under 10 s"], ours["cpu"] < 10)


def question_rows() -> Rows:
    for name in "weigh", "tune":
        yield f"`{name}`", partial(_question, name)
    yield "`compare delve delve-grim`", _whole_comparison


@dataclass(frozen=True)
class Section:
    title: str
    rows: Callable[[], Rows]
    note: str
    columns: tuple[str, ...] = ("houserule", "beside", "its time", "speed", "target")
    mean: tuple[str, int] = "where the peer takes over 10 ms", 10  # of which rows, and its target


SECTIONS = [
    Section(
        "Large pools",
        pool_rows,
        "Written as one would first think of, beside icepool as an expert would write it.",
    ),
    Section(
        "Exact odds",
        odds_rows,
        "The first question put to a freshly loaded ruleset, beside the fastest peer for it.",
    ),
    Section("Dice strings", string_rows, "The time of one roll, with the default budgets on."),
    Section("Rules", rule_rows, "The time of one roll, on sheets that were validated once."),
    Section(
        "Simulation",
        simulation_rows,
        "Importing the engine, compiling the rule and starting workers are counted.",
        mean=("beside NumPy", 2),
    ),
    Section(
        "Best play",
        best_play_rows,
        "Building and solving, after imports. Storm gives the mean; houserule gives all the odds.",
        mean=("beside Storm", 2),
    ),
    Section("Balancing", question_rows, "Beside a loop over icepool that asks the same."),
    Section("Variants", variant_rows, "Each of a thousand variants of `quad`, all kept in memory."),
    Section("Command line", command_rows, "With a warm cache. Memory is the process's peak."),
    Section(
        "Whole games",
        game_rows,
        "Several files, with a spreadsheet as a scale.",
        ("usual size", "ten times", "time grew", "target"),
    ),
    Section("Fights with `do`", do_rows, "The same rule twice, so `do` should cost nothing."),
    Section(
        "Workbench",
        workbench_rows,
        "From a key press in a bundled game's text to the new chart, by the clock, over nine keys. "
        "It needs Chromium and the `test` extra.",
        ("median", "slowest", "target"),
    ),
    Section(
        "Static site",
        site_rows,
        "A first visit, by the clock, to a host on the same machine that compresses nothing. "
        "It needs Chromium and the `test` extra.",
        ("rulebook", "first roll", "browser's processor time", "fetched by then", "target"),
    ),
    Section(
        "Scaling",
        scaling_rows,
        f"Memory is the whole process's peak, which must stay under 1 GB. Growth may pass the "
        f"job's by {_NOISE:.0%}, for noise. Rolls are timed {scaling.ROLLS:,} at a time.",
        ("usual size", "ten times", "time grew", "memory grew", "target: the job grew"),
    ),
]
