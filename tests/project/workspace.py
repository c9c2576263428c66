"""Paths and helpers for the tests of the manual, the package and the tools."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PHYSSIM = Path(os.environ.get("PHYSSIM", ROOT / "build/physsim")).resolve()
BUILD = PHYSSIM.parent
JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))


def run(*command, status=0, cwd=None, **variables):
    """The command's output, once it has exited with `status`. Keywords go in its environment."""
    env = {**os.environ, "CMAKE_BUILD_PARALLEL_LEVEL": JOBS}
    env.update((name, str(value)) for name, value in variables.items())
    done = subprocess.run([str(word) for word in command], cwd=cwd, env=env, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=900)
    assert done.returncode == status, f"{command}:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def copy_sources(folder):
    """Copies the project without its builds and history. Files keep their times."""
    def ignored(parent, names):
        if Path(parent) != ROOT:
            return {"__pycache__"}
        return {name for name in names if name.startswith(("build", ".git"))}

    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)


def library_folder(prefix):
    return next(prefix.glob("lib*/**/libphyssim.a")).parent


def pkg_config(prefix, *options):
    search = library_folder(prefix) / "pkgconfig"
    return run("pkg-config", *options, PKG_CONFIG_PATH=search).split()
