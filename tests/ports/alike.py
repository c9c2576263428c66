"""What must hold on every port. A test file takes these in, and gives the `port` fixture."""

import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from driver import ROOT, Physsim, ball, drop, floor

HEAP = {"frames": 60, "bodies": [floor(), *(
    ball(f"b{i}", i % 3 * 0.9, 0.5 + i // 3, i % 2 / 4) for i in range(12))]}
TOO_LOW = drop(expect=[{"body": "ball", "frame": 120, "position": [0, 3, 0], "tolerance": 0.1}])


@dataclass
class Port(Physsim):
    """`binary` is what runs `program`."""

    program: Path

    def __call__(self, *arguments, **options):
        return super().__call__(self.program, *arguments, **options)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8",
                          timeout=300, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def unpack_zip(build, folder):
    """Makes the package, and returns where it has been unpacked."""
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder / "made")
    zipfile.ZipFile(next(folder.glob("made/*.zip"))).extractall(folder / "Program Files")
    shutil.rmtree(folder / "made")
    return next(folder.glob("Program Files/*"))


def notices(prefix):
    return "".join(path.read_text() for path in prefix.glob("share/doc/physsim/notices/*"))


@pytest.mark.parametrize("arguments", [
    "run heap.json --hash 1",
    "run heap.json --format csv",
    "run heap.json --format jsonl --simd baseline --threads 3",
    "pack heap.json",
    "view heap.json",
    "shrink low.json",
])
def test_a_command_writes_the_same_bytes(port, native, arguments):
    port.write("heap.json", HEAP)
    port.write("low.json", TOO_LOW)
    native(*arguments.split(), "-o", "native.out")
    port(*arguments.split(), "-o", "port.out")
    assert (port.folder / "port.out").read_bytes() == (port.folder / "native.out").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("name, status", [("é物🎲", 0), ("a\ud83cb", 2), ("a\udfb2", 2)],
                         ids=["sound", "first half", "second half"])
def test_every_form_of_unicode_reads_alike(port, native, encoding, name, status):
    text = '{"frames": 1, "bodies": [{"name": "%s", "type": "kinematic"}]}' % name
    port.write("wide.json", text.encode(encoding, "surrogatepass"))
    wanted, got = native("run", "wide.json", status=status), port("run", "wide.json", status=status)
    assert (got.stdout, got.stderr) == (wanted.stdout, wanted.stderr)
    assert status or name in got.stdout


def test_the_standard_streams_carry_plain_bytes(port, native):
    scene = port.write("in.json", port.write("heap.json", HEAP).read_text().encode("utf-16"))
    with scene.open() as source, (port.folder / "out").open("w") as output:
        port("run", "-", stdin=source, stdout=output)
    with scene.open() as source:
        wanted = native("run", "-", stdin=source).stdout
    assert (port.folder / "out").read_bytes() == wanted.encode()


def test_a_run_that_was_saved_on_one_system_goes_on_on_the_other(port, native):
    port.write("heap.json", HEAP)
    whole = native("run", "heap.json", "--hash", 1, "--save-at", 20, "native.save").stdout
    port("run", "heap.json", "--hash", 1, "--save-at", 20, "port.save")
    for other, saved in (port, "native.save"), (native, "port.save"):
        rest = other("run", "heap.json", "--hash", 1, "--resume", saved).stdout
        assert rest.splitlines()[-30:] == whole.splitlines()[-30:]


def test_check_writes_the_same_goldens_and_reports(port, native):
    cases = {**drop("$height"), "cases": {"height": [2, 4]}}
    port.write("scenes/a b/drop.json", cases)
    port("check", "--update")
    assert "2 passed" in native("check").stderr
    assert b"\r" not in (port.folder / "expected/a b/drop@height=2.log").read_bytes()
    assert "1 passed" in port("check", "--set", "height=2").stderr

    port.write("scenes/low.json", TOO_LOW)
    port.write("expected/gone.log", port.read("expected/a b/drop@height=2.log"))
    said = native("check", "--report", "native", status=1).stderr
    assert port("check", "--report", "port", status=1).stderr == said
    for kind in "actual.log", "diff", "html":
        assert port.read(f"port/scenes/low.{kind}") == port.read(f"native/scenes/low.{kind}")


def test_fuzz_conform_and_bench_do_their_work(port, native):
    for command, sign in (("fuzz --seed 1 --count 2 -j 1", " passed, "),
                          ("conform conform/trigger-is-entered-and-left", "1/1")):
        ours, theirs = port(*command.split(), status=None), native(*command.split(), status=None)
        assert (ours.returncode, ours.stdout.replace("Z:/", "/"), ours.stderr) == (
            theirs.returncode, theirs.stdout, theirs.stderr)
        assert sign in ours.stdout + ours.stderr
    assert "step" in port("bench", ROOT / "scenes/core/trigger-then-floor.json").stdout
