"""The wheel works on its own, away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from click.testing import CliRunner

from houserule.cli import main

ROOT = Path(__file__).parent.parent
FOLDERS = {
    "interpreter": "",
    "dsl": "dsl",
    "cli": "cli",
    "workbench": "workbench",
    "rulesets": "rulesets",
}


def run(*command, cwd, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= settings
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    names = run("git", "ls-files", "-z", cwd=ROOT).split("\0")
    return [Path(name) for name in names if (ROOT / name).is_file()]


def copy(tracked, source):
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)


@pytest.fixture(scope="module")
def home(tracked, tmp_path_factory):
    """A fresh virtual environment that holds the wheel, and borrows this one's dependencies."""
    source, home = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("home")
    copy(tracked, source)
    # The page that the editable install bundled is used again, if it is up to date.
    shutil.copytree(ROOT / "workbench/static", source / "workbench/static")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    venv.create(home, symlinks=os.name != "nt", with_pip=True)
    install = "install", "--no-deps", "--no-index", "--no-compile", wheel
    run(folder(home, "scripts") / "python", "-m", "pip", *install, cwd=home)
    shutil.rmtree(source)
    # A folder named in a .pth file has its own .pth files ignored, and so the editable install.
    (folder(home, "purelib") / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return home


def folder(home, kind):
    return Path(sysconfig.get_path(kind, "venv", {"base": home, "platbase": home}))


def test_the_wheel_holds_every_file_of_the_product_and_no_other(home, tracked):
    package = folder(home, "purelib") / "houserule"
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    installed = {path.relative_to(package).as_posix() for path in files}
    page = {name for name in installed if name.startswith("workbench/static/")}
    assert {"py.typed", "grammar.lark", "workbench/static/main.js"} <= installed
    assert installed - page - {"grammar.lark"} == {
        Path(FOLDERS[name.parts[0]], *name.parts[1:]).as_posix()
        for name in tracked
        if name.parts[0] in FOLDERS and not name.is_relative_to("workbench/page")
    }
    notices = (package / "workbench/static/licences.txt").read_text("utf-8")
    assert "preact " in notices and "Permission is hereby granted" in notices


def test_with_npm_out_of_reach_the_build_goes_on_and_leaves_the_checkout_alone(tracked, tmp_path):
    copy(tracked, tmp_path)
    kept = tmp_path / "workbench/page/node_modules/kept.js"
    kept.parent.mkdir()
    kept.touch()
    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "empty")}
    run(sys.executable, "setup.py", "egg_info", "build_page", cwd=tmp_path, **offline)
    assert kept.exists() and not list(tmp_path.rglob("main.js"))
    for_sdist = (tmp_path / "houserule.egg-info/SOURCES.txt").read_text().splitlines()
    assert {"workbench/page/package-lock.json", "workbench/page/.npmrc"} <= set(for_sdist)
    assert not any("node_modules" in name for name in for_sdist)


def test_serve_says_how_to_get_a_missing_page(monkeypatch, tmp_path):
    monkeypatch.setattr("houserule.workbench.bundle.STATIC", tmp_path)
    result = CliRunner().invoke(main, ["serve", "--no-browser"])
    assert result.exit_code == 1 and "--force-reinstall" in result.output


def test_the_installed_command_plays_counts_and_writes_a_book(home):
    command = folder(home, "scripts") / "houserule"
    shot = "roll quad attack attacker=bob target=bear --dice 3,4"
    assert run(command, *shot.split(), cwd=home).startswith("Bob hits Bear for 5.\n")
    assert "36.45%" in run(command, "odds", "quad", "duel", "a=bob", "b=max", cwd=home)
    run(command, "book", "blades-action", "-o", "book.html", cwd=home)
    assert "image/svg+xml" in (home / "book.html").read_text("utf-8")


def test_the_library_is_imported_from_the_wheel(home):
    program = "import houserule; print(houserule.__file__); print(houserule.bundled()['quad'])"
    paths = run(folder(home, "scripts") / "python", "-c", program, cwd=home).splitlines()
    assert [Path(path).is_relative_to(home) for path in paths] == [True, True]
