"""A crash, a leak or a hang fails one scene of a check, and only that one."""

import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import drop


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("planted_faults.c")
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


@pytest.fixture
def planted(physsim, faults):
    """An environment that sets off the faults, and looks for leaks in any build."""
    preload = [str(faults)]
    if b"__asan_init" not in physsim.binary.read_bytes():
        runtime = subprocess.check_output(["gcc", "-print-file-name=liblsan.so"], text=True)
        preload.insert(0, runtime.strip())
    options = "detect_leaks=1:verify_asan_link_order=0"
    return {**os.environ, "LD_PRELOAD": " ".join(preload), "ASAN_OPTIONS": options}


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("crash", "SEGV"),
        ("quit", "exited early"),
        ("leak", "leaked memory"),
    ],
)
def test_a_fault_fails_its_scene_alone(physsim, planted, fault, cause):
    for name in ("a", fault, "z"):
        physsim.write(f"scenes/{name}.json", drop())
    physsim.write("scenes/bad.json", "{")
    options = ["--update", "--junit", "junit.xml", "--report", "report"]
    done = physsim("check", *options, env=planted, status=4)
    assert cause in done.stderr.split(f"FAIL scenes/{fault}.json\n")[1]
    assert "2 passed, 2 failed" in done.stderr
    assert sorted(os.listdir(physsim.folder / "expected")) == ["a.log", "z.log"]
    assert cause in physsim.read(f"report/scenes/{fault}.diff")
    results = ElementTree.parse(physsim.folder / "junit.xml")
    assert cause in results.find(f".//*[@name='scenes/{fault}.json']/error").text


def test_a_plain_crash_is_named_by_its_signal(physsim, planted):
    physsim.write("scenes/crash.json", drop())
    unwatched = {**planted, "LSAN_OPTIONS": "handle_segv=0"}
    assert "crashed: Segmentation fault" in physsim("check", env=unwatched, status=4).stderr


def test_a_hang_times_out(physsim, planted):
    for name in ("a", "hang", "z"):
        physsim.write(f"scenes/{name}.json", drop(frames=1))
    done = physsim("check", "--update", "--timeout", 1.5, "--jobs", 1, env=planted, status=4)
    assert "FAIL scenes/hang.json\n    timed out after 1.5 s\n" in done.stderr
    assert "2 passed, 1 failed" in done.stderr


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] != "Z"
    except OSError:
        return False


def test_an_interrupt_ends_the_scenes_and_writes_nothing(physsim, planted):
    physsim.write("scenes/hang.json", drop())
    command = [physsim.binary, "check", "--update", "--junit", "junit.xml"]
    with subprocess.Popen(command, cwd=physsim.folder, env=planted) as check:
        children = ""
        while not children and check.poll() is None:
            children = subprocess.getoutput(f"ps -o pid= --ppid {check.pid}")
        check.terminate()
        assert check.wait(timeout=60) == -signal.SIGTERM
    deadline = time.monotonic() + 30
    while is_running(int(children)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert physsim.files() == ["scenes/hang.json"]
