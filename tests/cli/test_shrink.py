"""physsim shrink keeps a failure, and little else."""

import json
import os
import select
import signal
import subprocess

import pytest
from driver import ball, box, drop, floor, weightless

NEVER_MEET = {"event": "collision_enter", "between": ["target", "*"], "count": 0}


def shrink(physsim, scene, *arguments):
    physsim.write("big.json", scene)
    physsim("shrink", "big.json", "-o", "small.json", *arguments)
    return json.loads(physsim.read("small.json"))


def names(scene):
    return [body["name"] for body in scene["bodies"]]


def rain():
    """Of 500 drops, only the one in column 7 and row 11 hits the target."""
    grid = {"count": [20, 1, 25], "step": [2, 0, 2]}
    drops = ball("drop", y=4, grid=grid)
    target = {"name": "target", "position": [14, 0, 22], "collider": box(0.5, 0.5, 0.5)}
    return {"frames": 300, "bodies": [drops, target], "expect": [NEVER_MEET]}


def test_a_grid_comes_down_to_the_two_bodies_that_matter(physsim):
    small = shrink(physsim, rain())
    assert names(small) == ["drop-227", "target"]
    assert small["frames"] == 47  # It falls 3 m in 0.782 s.
    assert "count is 1" in physsim("run", "small.json", status=1).stderr


def test_keep_holds_bodies_and_copies(physsim):
    small = shrink(physsim, rain(), "--keep", "drop-49*", "--keep", "drop-3")
    kept = [3, 49, 227, *range(490, 500)]
    assert names(small) == [*(f"drop-{copy}" for copy in kept), "target"]


def test_what_names_a_removed_body_goes_with_it(physsim):
    scene = weightless(
        ball("target"),
        ball("shot", 3.00004, colliders=[box(0.5, 0.5, 0.5), box(0.1, 0.1, 0.1)]),
        ball("a", y=9),
        ball("b", y=12),
        frames=100,
        joints=[{"name": "rope", "type": "distance", "a": "a", "b": "b"}],
        script=[
            {"frame": 5, "do": "impulse", "body": "shot", "value": [-6.00003, 0, 0]},
            {"frame": 90, "do": "remove", "joint": "rope"},
            {"on": "collision_enter", "self": "a", "do": "log"},
            {"do": "raycast", "origin": [0, 0, 0], "direction": [0, 1, 0], "ignore": ["b"]},
        ],
        log={"bodies": ["a"]},
        expect=[{"body": "a", "speed": 0}, NEVER_MEET],
    )
    del scene["bodies"][1]["collider"]
    small = shrink(physsim, scene)
    assert names(small) == ["target", "shot"] and "joints" not in small
    assert small["script"] == [{"frame": 5, "do": "impulse", "body": "shot", "value": [-6, 0, 0]}]
    assert small["bodies"][1]["position"] == [3, 0, 0] and "collider" in small["bodies"][1]
    assert small["expect"] == [NEVER_MEET]


def test_a_mesh_file_is_inlined_and_cut_to_one_triangle(physsim):
    points = "".join(f"v {x} 0 {z}\n" for z in range(9) for x in range(9))
    corners = [9 * z + x + 1 for z in range(8) for x in range(8)]
    physsim.write("land.obj", points + "".join(f"f {i} {i+9} {i+10} {i+1}\n" for i in corners))
    land = {"name": "land", "collider": {"shape": "mesh", "file": "land.obj"}}
    scene = {"bodies": [land, ball("target", 3.3, 1, 4.6)], "expect": [NEVER_MEET]}
    mesh = shrink(physsim, scene)["bodies"][0]["collider"]
    assert (len(mesh["vertices"]), len(mesh["triangles"])) == (3, 1)
    (physsim.folder / "land.obj").unlink()
    physsim("run", "small.json", status=1)


def test_a_heightfield_is_cut_to_the_cell_that_matters(physsim):
    """A quarter turn puts the cell of row 21 and column 29, the only raised one, under the ball."""
    heights = [[int(x in (29, 30) and z in (21, 22)) for x in range(40)] for z in range(30)]
    land = {"shape": "heightfield", "heights": heights, "cell": [2, 3], "rotation": [0, 2, 0, 2]}
    bodies = [{"collider": land}, ball("target", 64.5, 1.6, -59)]
    small = shrink(physsim, {"frames": 15, "bodies": bodies, "expect": [NEVER_MEET]})
    left = small["bodies"][0]["collider"]
    assert (left["heights"], left["offset"]) == ([[1, 1], [1, 1]], [63, 0, -58])


def test_a_value_must_stay_wrong_on_the_same_side(physsim):
    """Without the shelf the ball is too low instead, which is another failure."""
    shelf = {"name": "shelf", "position": [0, 1.5, 0], "collider": box(1, 0.1, 1)}
    scene = drop(expect=[{"body": "ball", "position": [0, 0.5, 0]}])
    scene["bodies"].append(shelf)
    small = shrink(physsim, scene)
    assert names(small) == ["ball", "shelf"]
    assert 35 < small["frames"] < 120  # It lands after 0.62 s.


def test_a_missing_event_keeps_its_bodies_and_its_time(physsim):
    scene = drop(expect=[{"event": "collision_enter", "between": ["gate", "ball"]}])
    small = shrink(physsim, scene)
    assert small["bodies"] == scene["bodies"][1:] and small["frames"] == 120


def test_a_body_is_left_the_time_to_fall_asleep(physsim):
    restless = ball("ball", y=0.5, can_sleep=False)
    scene = {"bodies": [floor(), restless], "expect": [{"body": "ball", "asleep": True}]}
    assert shrink(physsim, scene, "--keep", "floor") == scene


def sheet(**keys):
    """8 by 8 cells at y = 0."""
    land = {"shape": "heightfield", "heights": [[0] * 9] * 9, **keys}
    return {"name": "floor", "position": [-4.3, 0, -4.6], "collider": land}


ABOVE = {"body": "ball", "position": [None, {"min": 0.4}, None]}


@pytest.mark.parametrize(
    "entry",
    [
        ABOVE,
        {**ABOVE, "take": "min"},
        {**ABOVE, "frame": {"from": 0}},
        {"body": "b*", "grounded": True},
        {"event": "trigger_enter", "between": ["void", "*"], "count": 0},
    ],
)
@pytest.mark.parametrize("cause", ["filter", "speed"])
def test_the_floor_stays_when_a_body_falls_through_it(physsim, entry, cause):
    void = {"name": "void", "position": [0, -9, 0], "collider": box(9, 5, 9, trigger=True)}
    scene = drop(expect=[entry], world={"continuous": cause == "filter"})
    scene["bodies"][0] = sheet(mask=0) if cause == "filter" else sheet()
    scene["bodies"][2]["velocity"] = [0, -150 * (cause == "speed"), 0]
    scene["bodies"][2]["position"][1] = 3.75  # At 2.5 m a frame, it is never within 1 m of y = 0.
    scene["bodies"] += [void, {**floor(), "name": "far", "position": [200, -3, 0]}]
    small = shrink(physsim, scene)
    assert names(small) == ["floor", "ball"] + ["void"] * ("event" in entry)
    assert small["bodies"][0]["collider"]["heights"] == [[0, 0], [0, 0]]
    assert "ball passed through floor at frame" in physsim("shrink", "small.json").stderr


def test_a_floor_that_is_a_trigger_stays(physsim):
    scene = drop(expect=[ABOVE])
    scene["bodies"][0]["collider"]["trigger"] = True
    assert names(shrink(physsim, scene)) == ["floor", "ball"]


@pytest.mark.parametrize("keys", [{}, {"frame": {"from": 0}}])
def test_the_floor_stays_under_a_body_that_lies_too_low(physsim, keys):
    entry = {"body": "ball", "position": [None, {"min": 0.505}, None], **keys}
    scene = drop(expect=[entry])
    assert names(shrink(physsim, scene)) == ["floor", "ball"]


def crowd(**keys):
    """The drop, beside 20 balls that play no part."""
    scene = drop(**keys)
    row = {"count": [20, 1, 1], "step": [2, 0, 0]}
    scene["bodies"].append(ball("idle", 5, 9, gravity_scale=0, grid=row))
    return scene


RAY = {"frame": 5, "do": "raycast", "origin": [0, 9, 0], "direction": [0, -1, 0], "all": True}
ROPE = {"name": "rope", "type": "distance", "a": "ball", "anchor_b": [0, 6, 0], "break_force": 50}


@pytest.mark.parametrize(
    "keys, index, change, kept",
    [
        ({}, 0, {"collider": box(50, 0.5, 50, mask=0)}, ["floor", "ball"]),
        ({}, 0, {"position": [0, -0.3, 0]}, ["floor", "ball"]),
        ({}, 1, {"position": [0, 2.51, 0]}, ["gate", "ball"]),
        ({"log": {"events": False}}, 0, {"collider": box(50, 0.5, 50, mask=0)}, ["floor", "ball"]),
        ({"log": {"events": False}}, 0, {"position": [0, -0.4, 0]}, ["floor", "ball"]),
        ({"script": [RAY]}, 1, {"position": [0, 2.4, 0]}, ["gate", "ball"]),
        ({"joints": [ROPE]}, 2, {"mass": 9}, ["ball"]),
        ({"joints": [ROPE], "log": {"joints": ["*"]}}, 2, {"mass": 2}, ["ball"]),
        ({}, 2, {"can_sleep": False}, ["floor", "ball"]),
    ],
)
def test_a_difference_from_a_golden_is_followed(physsim, keys, index, change, kept):
    """The change stands for a new engine: with it undone, the small scene must pass."""
    before, after = crowd(**keys), crowd(**keys)
    after["bodies"][index].update(change)
    golden = "before.jsonl" if index == 1 else "before.log"
    physsim("run", physsim.write("before.json", before), "-o", golden)
    small = shrink(physsim, after, "--against", golden)
    assert names(small) == kept
    physsim("run", "small.json", status=1)
    old = before["bodies"][index]
    small["bodies"] = [old if body["name"] == old["name"] else body for body in small["bodies"]]
    physsim("run", physsim.write("undone.json", small))


def test_a_golden_that_agrees_leaves_nothing_to_shrink(physsim):
    physsim("run", physsim.write("a.json", weightless(ball("ball"))), "-o", "before.log")
    physsim.write("a.json", weightless(ball("ball", 0.01), expect=[{"body": "ball", "speed": 9}]))
    done = physsim("shrink", "a.json", "--against", "before.log", "--tolerance", 0.02, status=2)
    assert "no event, hit or state differs from before.log" in done.stderr
    physsim("shrink", "a.json", "--against", "before.log", "-o", "before.log", status=2)
    physsim("shrink", "a.json", "--against", "missing.log", status=3)
    assert '"position": [0, 0, 0]' in physsim("shrink", "a.json", "--against", "before.log").stdout


def test_a_collider_that_goes_by_its_index_keeps_it(physsim):
    parts = [box(0.3, 0.3, 0.3, offset=[x, 0 if x == 7 else 9, 0]) for x in range(12)]
    cart = {"name": "cart", "type": "dynamic", "position": [0, 1, 0], "colliders": parts}
    scene = {"bodies": [floor(), cart], "expect": [{**NEVER_MEET, "between": ["floor", "cart.7"]}]}
    left = shrink(physsim, scene)["bodies"][1]["colliders"]
    assert len(left) == 2 and "7" in [part.get("name") for part in left]  # One has no index.


def test_an_entry_can_be_chosen(physsim):
    entries = [{"body": "ball", "speed": 9}, {"event": "trigger_enter", "count": 0}]
    assert names(shrink(physsim, drop(expect=entries), "--expect", 1)) == ["gate", "ball"]


def test_an_invariant_is_followed(faulty):
    small = shrink(faulty("no exit"), drop())
    assert names(small) == ["gate", "ball"]
    done = faulty("no exit")("run", "small.json", "--paranoid", status=1)
    assert "without an exit" in done.stderr


def test_a_crash_is_followed(faulty):
    can = {"name": "can", "collider": {"shape": "cylinder", "radius": 1, "half_height": 1}}
    small = shrink(faulty("crash"), {"bodies": [floor(), can, ball("ball", y=9)]})
    assert names(small) == ["can"] and small["frames"] == 6


@pytest.mark.parametrize("command", ["{0} run {{}} | grep -q trigger_exit", "! grep -q gate"])
def test_a_command_keeps_its_exit_status(physsim, command):
    small = shrink(physsim, drop(), "--test", command.format(physsim.binary))
    assert names(small) == (["gate", "ball"] if "run" in command else ["gate"])


@pytest.mark.parametrize("word", ["'{}'", '"{}"', "\\'{}\\' {}", "{} > {}.out"])
def test_a_command_may_quote_the_path_and_leave_files(physsim, monkeypatch, word):
    temporaries = physsim.folder / "my temp"
    temporaries.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporaries))
    assert names(shrink(physsim, drop(frames=1), "--test", f"grep -q gate {word}")) == ["gate"]
    assert not list(temporaries.iterdir())


def test_a_command_that_ignores_the_scene_is_pointed_out(physsim):
    physsim.write("big.json", drop(frames=1))
    assert "for an empty scene too" in physsim("shrink", "big.json", "--test", "false").stderr


def test_an_interrupt_ends_the_command_and_removes_its_files(physsim):
    physsim.write("big.json", drop())
    os.mkfifo(physsim.folder / "alive")
    test = "(sleep 100 > alive; true) | cat {} -"
    command = [physsim.binary, "shrink", "big.json", "-o", "small.json", "--test", test]
    environment = {**os.environ, "TMPDIR": str(physsim.folder)}
    with subprocess.Popen(command, cwd=physsim.folder, env=environment) as process:
        with open(physsim.folder / "alive") as alive:
            process.terminate()
            assert select.select([alive], [], [], 30)[0]  # It ends when its writer does.
        assert process.wait(timeout=30) == -signal.SIGTERM
    assert sorted(os.listdir(physsim.folder)) == ["alive", "big.json"]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "the scene does not fail"),
        (["--keep", "bal"], 2, "fits no body"),
        (["--expect", 0], 2, "has no expect[0]"),
        (["--paranoid", "--test", "true"], 2, "only one of"),
        (["--test", "./missing"], 3, "cannot run the test"),
        (["-o", "big.json"], 2, "big.json"),
        (["-o", "no/small.json", "--test", "touch ran"], 3, "cannot write no/small.json"),
    ],
)
def test_a_bad_request_writes_nothing(physsim, arguments, status, message):
    physsim.write("big.json", drop())
    done = physsim("shrink", "big.json", "-o", "small.json", *arguments, status=status)
    assert message in done.stderr and physsim.files() == ["big.json"]


def test_the_features_for_games_are_removed_with_what_names_them(physsim):
    land = {"shape": "heightfield", "heights": [[0] * 6] * 6, "surface_velocity": [1, 0, 0],
            "materials": [{"friction": 0}, {"friction": 0.25}],
            "triangle_materials": [0] * 24 + [1] * 2 + [0] * 24}
    wheels = [{"position": [x, -1, 0]} for x in (-1, 1)]
    bodies = [{"name": "land", "collider": land},
              ball("ball", 2.5, 0.5, z=2.5, lock_position=[True, False, True], inertia=[1, 2, 2]),
              ball("cog", 9, 9), ball("car", 9, 20, vehicle={"wheels": wheels})]
    joints = [{"name": name, "type": "hinge", "a": name} for name in ("cog", "car")]
    physsim.write("game.json", {
        "frames": 5, "bodies": bodies,
        "joints": [*joints, {"type": "gear", "joints": ["cog", "car"]}],
        "script": [{"do": "pair", "between": ["ball", "cog"], "meet": False}]})
    physsim("shrink", "game.json", "-o", "small.json", "--test",
            f"{physsim.binary} run {{}} | grep -q 'collision_enter land ball.*material=1'")
    small = json.loads(physsim.read("small.json"))
    land, body = small["bodies"]
    assert not {"joints", "script"} & set(small) and not {"lock_position", "inertia"} & set(body)
    assert land["collider"]["triangle_materials"] == [1, 1]
    assert "surface_velocity" not in land["collider"]
