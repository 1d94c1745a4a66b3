"""Time houserule beside its peers, check that the answers agree, and print tables in Markdown.

Times are CPU time, the best of a few fresh processes. The exit status is 1 if an answer is wrong
or missing; a missed target is only reported.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec

from bench import Bench
from processes import REQUIREMENTS, Failed, version_of
from sections import SECTIONS, Row, Section, mean_rows


def _print_cells(cells: Iterable[str]) -> None:
    print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


def _print_row(name: str, row: Row) -> None:
    _print_cells([name, *row.cells, {True: "yes", False: "**no**", None: ""}[row.is_met]])


def _run_section(section: Section, bench: Bench) -> list[Row | None]:
    """Print the rows that are wanted, and return them, with None for each that failed."""
    every = dict(section.rows())
    names = [name for name in every if bench.wants(section.title, name)]
    if not names:
        return []
    rows: list[Row | None] = []
    for name in names:
        try:
            row = every[name](bench)
        except Failed as failure:
            row, why = None, [f"failed: {failure}", *[""] * (len(section.columns) - 1)]
        if not rows:  # only now, so that the setting up of peers does not break into the table
            print(f"### {section.title}\n")
            _print_cells(["work", *section.columns, "met"])
            _print_cells(["---"] * (len(section.columns) + 2))
        rows.append(row)
        _print_row(name, row or Row(why, is_met=False))
    measured = [row for row in rows if row]
    for name, mean in mean_rows(section, measured, is_whole=len(measured) == len(every)):
        _print_row(name, mean)
    print(f"\n{section.note}\n")
    return rows


def _processor() -> str:
    model = re.search(r"Model name:\s*(\w.+)", subprocess.getoutput("LC_ALL=C lscpu"))
    return model[1] if model else platform.processor() or platform.machine()


def _print_setting(bench: Bench) -> None:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    print(f"- {_processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}")
    print(f"- houserule on Python {platform.python_version()}")
    for name, python in bench.pythons.items():
        version = ".".join(map(str, version_of(python)))
        print(f"- {', '.join(REQUIREMENTS[name]).replace('==', ' ')} on Python {version}")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="TEXT",
        help="run the rows whose `section: name` holds this text; may be given several times",
    )
    parser.add_argument(
        "--reuse-peers", action="store_true", help="take the peers' times from their last run"
    )
    parser.add_argument(
        "--peer-python", metavar="PATH", help="a Python 3.12 or later, for the peers at exact odds"
    )
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    if not hasattr(os, "wait4"):
        sys.exit("The benchmarks measure processes as Linux and macOS do. On Windows, use WSL.")
    if not find_spec("houserule"):
        sys.exit("houserule is not installed for this Python. Run `pip install -e .` first.")
    bench = Bench(arguments.only, arguments.reuse_peers, arguments.peer_python)
    rows = [row for section in SECTIONS for row in _run_section(section, bench)]
    if not rows:
        titles = ", ".join(section.title for section in SECTIONS)
        sys.exit(f"No row matches --only. The sections are: {titles}.")
    print(
        f"{sum(1 for row in rows if row and row.is_met)} of {len(rows)} rows meet their target.\n"
    )
    _print_setting(bench)
    sys.exit(not all(rows))


if __name__ == "__main__":
    main()
