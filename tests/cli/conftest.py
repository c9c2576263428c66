"""The `physsim` fixture: the real binary, run in a scratch folder of its own."""

import os
from pathlib import Path

import pytest
from driver import ROOT, Physsim


@pytest.fixture
def physsim(tmp_path: Path) -> Physsim:
    binary = Path(os.environ.get("PHYSSIM", ROOT / "build" / "physsim")).resolve()
    assert binary.is_file(), f"{binary} is not built; set PHYSSIM to the binary to test"
    return Physsim(binary, tmp_path)
