"""Where the built page is. `setup.py` bundles it from `page` when houserule is installed."""

from __future__ import annotations

from pathlib import Path

from houserule import Error

STATIC = Path(__file__).with_name("static")


def require_page() -> None:
    if not (STATIC / "main.js").is_file():
        raise Error(
            "houserule was installed without the workbench's page, which is built from npm's "
            "packages. Most likely, npm's registry could not be reached.",
            hint="Go online, and run the same `pip install` again with `--force-reinstall "
            "--no-deps --no-cache-dir -v`, which also shows what npm says.\nBehind a proxy, first "
            "set HTTPS_PROXY, or set NPM_CONFIG_REGISTRY to your mirror.",
        )
