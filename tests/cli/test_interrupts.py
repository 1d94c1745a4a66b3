"""Ctrl-C reaches every process of a command, its workers too."""

import subprocess
import sys

import pytest

# Under `spawn`, each worker imports this again before it is ready. The first one presses Ctrl-C.
PROGRAM = """
import multiprocessing, os, signal

if __name__ == "__main__":
    from houserule.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)
    multiprocessing.set_start_method("spawn")
    main(["simulate", "quad", "duel", "a=bob", "b=max", "-n", "10000000", "--jobs", "2"])
elif multiprocessing.current_process().name.endswith("-1"):
    os.killpg(0, signal.SIGINT)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a group of processes")
def test_ctrl_c_while_workers_start_prints_one_word(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    done = subprocess.run(
        [sys.executable, program],
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, "", "Stopped.")
