import subprocess
import sys

import pytest

from herbify_tf.__main__ import COMMANDS


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=" ".join)
def test_help_never_imports_tensorflow(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "herbify_tf", *command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert "usage: herbify" in done.stdout
    assert "herbify_tf" in done.stderr and "| tensorflow" not in " ".join(done.stderr.split())
