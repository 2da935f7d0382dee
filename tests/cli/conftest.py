import io
import sys

import pytest

from gridfast.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(line, text=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
