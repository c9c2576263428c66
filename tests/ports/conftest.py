"""The builds that are compared: $PHYSSIM_PORT names the folder of one, and $PHYSSIM is native."""

import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "cli"))  # For its driver and its browsers.


@pytest.fixture(scope="session")
def build() -> Path:
    assert "PHYSSIM_PORT" in os.environ, "run these through tools/test windows, or tools/test wasm"
    return Path(os.environ["PHYSSIM_PORT"])


@pytest.fixture
def native(tmp_path):
    from driver import ROOT, Physsim

    return Physsim(Path(os.environ.get("PHYSSIM", ROOT / "build/physsim")).resolve(), tmp_path)
