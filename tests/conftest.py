import json
import shlex

import pytest
from click.testing import CliRunner

from houserule.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a `houserule` command line in an empty folder, and hold it to an exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, **options):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def cli_json(cli):
    return lambda line, status=0: json.loads(cli(f"{line} --json", status).stdout)


def pytest_collection_modifyitems(items):
    """The browser's tests are the longest. At the end, they would leave the other workers idle."""
    items.sort(key=lambda item: "browser" not in item.fixturenames)
