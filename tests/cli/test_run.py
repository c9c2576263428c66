"""`physsim run`: its log, its options and its output."""

import json
import resource
import signal
import struct
import subprocess
import time

import pytest
from driver import ball, box, drop, floor, of_type, sphere, weightless, zone

ENDLESS = weightless(ball("ball", velocity=[0.1, 0, 0]), frames=10_000_000, log={"states": 1})


def test_text_log(physsim):
    ray = {"frame": 2, "do": "raycast", "name": "down", "origin": [1, 5, 0], "triggers": False}
    scene = weightless(
        ball("a ball", velocity=[30, -1e-6, 0]),
        frames=2,
        script=[{**ray, "direction": [0, -2, 0]}],
        log={"decimals": 2},
    )
    lines = physsim("run", "-", input=json.dumps(scene)).stdout.splitlines()
    assert lines[0].startswith("# physsim log=1 engine=")
    assert lines[1:] == [
        '2 raycast down hits=1 "a ball" distance=4.50 point=(1.00 0.50 0.00) '
        "normal=(0.00 1.00 0.00)",
        '2 state "a ball" position=(1.00 0.00 0.00) rotation=(0.00 0.00 0.00 1.00) '
        "velocity=(30.00 0.00 0.00) angular_velocity=(0.00 0.00 0.00) "
        "grounded=false on_wall=false asleep=false",
        "2 end events=0 hits=1",
    ]


def test_json_lines_records_and_their_keys(physsim):
    log = physsim.log(drop(), "--hash", 120)
    contact = {"a", "b", "point", "normal", "penetration"}
    state = {"position", "rotation", "velocity", "angular_velocity", "grounded", "on_wall"}
    assert [(record["type"], record.keys() - {"type", "frame"}) for record in log] == [
        ("header", {"log", "engine", "scene"}),
        ("trigger_enter", contact),
        ("trigger_exit", {"a", "b", "stays"}),
        ("collision_enter", contact | {"impulse", "speed"}),
        ("state", state | {"body", "asleep"}),
        ("hash", {"hash"}),
        ("touching", {"a", "b", "stays"}),
        ("end", {"events", "hits"}),
    ]
    header, enter, leave, land, _, _, touching, end = log
    assert header["scene"] == "scene.json"
    assert leave["stays"] == leave["frame"] - enter["frame"] - 1
    assert touching["stays"] == 120 - land["frame"]
    assert end["events"] == 3 + leave["stays"] + touching["stays"]
    assert len(of_type(physsim.log(drop(), "--stay"), "trigger_stay", "collision_stay")) == (
        end["events"] - 3
    )


def test_numbers_read_back_to_the_same_float(physsim):
    place = [0.1, 1e-30, 123456.789]
    state = physsim.log(weightless(ball("ball", *place), frames=0))[1]
    assert struct.pack("3f", *state["position"]) == struct.pack("3f", *place)


@pytest.mark.parametrize("name", ['say "hi"', "back\\slash", "<b>&", "größe 球", "a=b (c)"])
def test_names_stay_text(physsim, name):
    log = physsim.log(weightless(zone(), ball(name)), "-o", "-")
    assert log[1]["b"] == name
    physsim("run", "scene.json", "-o", "text.log")
    assert f" zone {json.dumps(name, ensure_ascii=False)} " in physsim.read("text.log")
    physsim("diff", "text.log", "-", input="\n".join(map(json.dumps, log)))


def test_which_states_and_hashes_are_listed(physsim):
    crates = ball("crate", z=5, grid={"count": [2, 1, 1], "step": [2, 0, 0]})
    scene = weightless(floor(), ball("ball", y=2), {**crates, "type": "kinematic"}, frames=5)
    log = physsim.log(scene, "--states", 2, "--hash", 3)
    assert [r["frame"] for r in of_type(log, "state") if r["body"] == "ball"] == [0, 2, 4, 5]
    assert [r["frame"] for r in of_type(log, "hash")] == [3, 5]
    assert [r["body"] for r in of_type(log, "state")][:4] == ["ball", "crate-0", "crate-1", "ball"]
    log = physsim.log({**scene, "log": {"bodies": ["*-1", "floor", "crate-1"]}})
    assert [r["body"] for r in of_type(log, "state")] == ["floor", "crate-1"]


def test_states_follow_a_change_of_type(physsim):
    script = [
        {"frame": 1, "do": "set", "body": "a", "type": "dynamic"},
        {"frame": 2, "do": "set", "body": "b", "type": "static"},
    ]
    scene = weightless(ball("a", type="static"), ball("b", x=3), frames=2, script=script)
    states = of_type(physsim.log(scene, "--states", 1), "state")
    assert [(r["frame"], r["body"]) for r in states] == [(0, "b"), (1, "a"), (1, "b"), (2, "a")]


def test_unlisted_records_are_still_counted(physsim):
    grid = {"count": [100, 1, 100], "step": [0.1, 0, 0.1]}
    rays = {"do": "raycast", "origin": [2, 1, 2], "direction": [0, -1, 0], "grid": grid}
    full = physsim.log(drop(script=[rays]))
    quiet = physsim.log(drop(script=[rays], log={"events": False, "queries": False}))
    assert [record["type"] for record in quiet] == ["header", "state", "end"]
    assert quiet[-1] == full[-1] and quiet[-1]["hits"] == 10_000
    last = of_type(full, "raycast")[-1]
    assert last["name"].endswith("-9999")
    assert last["hits"][0]["point"] == pytest.approx([11.9, 0, 11.9], abs=1e-4)


def test_a_query_lists_all_of_many_hits(physsim):
    pair = [sphere(0.1, name="near"), sphere(0.1, offset=[0.5, 0, 0])]
    row = {"name": "row", "colliders": pair, "grid": {"count": [20, 1, 1], "step": [1, 0, 0]}}
    ray = {"do": "raycast", "origin": [-1, 0, 0], "direction": [1, 0, 0], "all": True}
    hits = physsim.log(weightless(row, script=[{**ray, "ignore": ["*-3"]}]))[1]["hits"]
    wanted = [f"row-{i}.{part}" for i in range(20) if i != 3 for part in ("near", "1")]
    assert [hit["collider"] for hit in hits] == wanted
    assert hits[-1]["distance"] == pytest.approx(20.4, abs=1e-4)


def test_threads_and_simd_do_not_change_the_log(physsim):
    grid = {"count": [8, 4, 8], "step": [1.01, 1.2, 1.01]}
    crates = ball("crate", y=0.6, collider=box(0.5, 0.5, 0.5), grid=grid)
    scene = {"frames": 30, "bodies": [floor(), crates], "log": {"hash": 10}}
    plain = physsim.log(scene, "--threads", 1, "--simd", "baseline")
    assert plain == physsim.log(scene, "--threads", 3, "--simd", "auto")


def test_output_never_replaces_the_scene(physsim):
    before = physsim.write("scene.json", drop()).read_text()
    assert "destroy" in physsim("run", "scene.json", "-o", "./scene.json", status=2).stderr
    assert physsim.read("scene.json") == before


def test_the_log_never_replaces_the_saved_run(physsim):
    physsim.write("scene.json", drop())
    done = physsim("run", "scene.json", "--save-at", 1, "out", "-o", "./out", status=2)
    assert "cannot both go to" in done.stderr and physsim.files() == ["scene.json"]


def test_a_bad_scene_leaves_the_old_output(physsim):
    physsim.write("out.log", "old")
    physsim("run", "-", "-o", "out.log", input="{", status=2)
    physsim("run", "missing.json", "-o", "out.log", status=3)
    assert physsim.read("out.log") == "old"


def test_a_full_disk_stops_the_run(physsim):
    physsim.write("scene.json", ENDLESS)
    with open("/dev/full", "w") as full:
        done = physsim("run", "scene.json", stdout=full, status=3)
        assert done.stderr == "physsim: cannot write standard output: No space left on device\n"
        physsim("run", "scene.json", "--frames", 1, stdout=full, status=3)
        physsim("--help", stdout=full, status=3)

    physsim.write("out.log", "old")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = physsim("run", "scene.json", "-o", "out.log", preexec_fn=small_disk, status=3)
    assert "cannot write out.log" in done.stderr
    assert physsim.files() == ["out.log", "scene.json"] and physsim.read("out.log") == "old"


def test_a_closed_pipe_stops_the_run_quietly(physsim):
    command = [physsim.binary, "run", physsim.write("scene.json", ENDLESS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(timeout=60) == 3 and process.stderr.read() == b""


def test_an_interrupt_leaves_no_file(physsim):
    command = [physsim.binary, "run", physsim.write("scene.json", ENDLESS), "-o", "out.log"]
    with subprocess.Popen(command, cwd=physsim.folder) as process:
        while process.poll() is None and not any(
            path.stat().st_size for path in physsim.folder.glob(".*")
        ):
            time.sleep(0.005)
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    assert physsim.files() == ["scene.json"]
