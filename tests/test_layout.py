"""What import-linter does not hold: public names, and no game in the code."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import houserule
from houserule import report

ROOT = Path(__file__).parent.parent

PACKAGES = {
    "dsl": "houserule.dsl",
    "interpreter": "houserule",
    "cli": "houserule.cli",
    "workbench": "houserule.workbench",
}


def imports(folder):
    """Each file of a package, with the full name of each thing that it takes from houserule."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join([PACKAGES[folder], *path.relative_to(ROOT / folder).parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{module}.{alias.name}" for alias in node.names]
            yield from ((path.name, name) for name in names if name.startswith("houserule"))


@pytest.mark.parametrize(
    ("folder", "own"), [("workbench", "workbench"), ("cli", "(cli|workbench)")]
)
def test_the_faces_import_public_names_only(folder, own):
    public = rf"{'|'.join(houserule.__all__)}|report\.({'|'.join(report.__all__)})(\.[^_]\w*)?"
    allowed, found = rf"houserule(\.({own}\..*|{public}))?", list(imports(folder))
    assert found
    assert [(file, name) for file, name in found if not re.fullmatch(allowed, name)] == []


def test_no_python_file_names_a_bundled_game():
    names = re.compile(rf"\b({'|'.join(houserule.bundled())})\b", re.IGNORECASE)
    files = [path for folder in PACKAGES for path in (ROOT / folder).rglob("*.py")]
    assert files
    assert {p.name: found for p in files if (found := names.findall(p.read_text("utf-8")))} == {}
