"""`houserule site`."""

from __future__ import annotations

from pathlib import Path

import click

from houserule import Error

from ..outputs import web_extra
from ..terminal import Styled, say

_MOST_NAMED = 12


@click.command()
@click.argument("ruleset", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="site",
    metavar="FOLDER",
    help="A folder, or a .zip file. By default, `site` in this folder.",
)
def site(ruleset: str | None, output: Path) -> None:
    """Publish a game as a web site that needs no server code.

    Visitors read its rulebook, play it, see its odds and make house rules, all in their browser.
    Without RULESET, the site is the workbench with the bundled games. The first build fetches
    about 20 MB with npm and pip.
    """
    with web_extra("`houserule site`", "site"):
        from houserule.workbench.site.building import build
        from houserule.workbench.site.output import check_replaceable, write

    try:
        check_replaceable(output)
        built = build(ruleset, lambda step: say(Styled(step, "faint"), err=True))
        write(output, built.files)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise Error(f"Cannot write {output}: {error.strerror}{place}.") from None
    for warning in built.warnings:
        say(Styled(warning, "warning"), err=True)
    say(f"Wrote {output}, {sum(map(len, built.files.values())) / 1e6:.0f} MB.")
    if names := built.published:
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        say(f"Anyone who visits it can read {', '.join(names[:_MOST_NAMED])}{more}.")
    if output.is_dir():
        say(f'To try it, run `python -m http.server -b 127.0.0.1 -d "{output}"`.')
    else:
        say("Upload it to a host that takes a zip, such as itch.io. To try it, build a folder.")
