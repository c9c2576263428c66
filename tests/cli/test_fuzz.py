"""physsim fuzz, on the real engine and on one with a planted fault."""

import json
import re

import pytest
from driver import ball, box, floor, sphere

REST = {"frames": 30, "bodies": [floor(), ball("ball", y=1)]}


@pytest.mark.parametrize("first", range(100, 200, 10))
def test_a_hundred_seeds_pass(physsim, first):
    done = physsim("fuzz", "--seed", first, "--count", 10, "--max-runs", 0)
    assert done.stderr == "10 passed, 0 failed\n"


def test_a_seed_gives_one_scene_and_seeds_cover_the_format(physsim):
    scenes = [physsim("fuzz", "--print", "--seed", seed).stdout for seed in range(60)]
    assert len(set(scenes)) == 60
    assert physsim("fuzz", "--print", "--seed", 7).stdout == scenes[7]
    words = """sphere capsule box cylinder hull mesh heightfield colliders trigger mask fixed ball
        hinge slider distance motor spring walk spawn remove set on raycast sweep overlap
        surface_velocity rolling_resistance one_way group radius_top materials centre_of_mass
        lock_position enabled asleep fluid move_to radial_impulse vehicle drive generic gear
        frame_a pair point hit_speed"""
    assert [word for word in words.split() if f'"{word}"' not in "".join(scenes)] == []


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("rerun", "a second run"),
        ("threads", "another thread count"),
        ("lanes", "another lane width"),
        ("snapshot", "a restored snapshot"),
        ("trigger", "an added trigger"),
        ("query", "an added query"),
        ("far", "a far-away body"),
    ],
)
def test_what_must_not_matter_is_varied(physsim, faulty, fault, cause):
    physsim.write("rest.json", REST)
    done = faulty(fault)("fuzz", "rest.json", "--max-runs", 0, status=1)
    assert f": {cause} changes the motion of ball" in done.stderr


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("kinematic", "making static bodies kinematic"),
        ("boost", "a steady velocity added to the scene"),
        ("turn", "a turn about gravity"),
        ("neighbours", "a row of idle neighbours"),
        ("crowd", "a crowd of idle neighbours"),
    ],
)
def test_a_broken_relation_is_named_and_shrunk(physsim, faulty, fault, cause):
    physsim.write("rest.json", {**REST, "bodies": [*REST["bodies"], ball("other", -3, 9)]})
    physsim("fuzz", "rest.json")
    done = faulty(fault)("fuzz", "rest.json", "-o", "out", "--max-runs", 20, status=1)
    assert re.search(rf"frame \d+: {cause} moves \w+ by [\d.]+ m, and [\d.]+ m is", done.stderr)
    assert physsim.read("out/shrunk-1-rest.json").count('"dynamic"') == 1


def test_chaos_breaks_no_relation(physsim, faulty):
    """A marble on a marble stays or falls by the least difference."""
    marbles = [ball(name, y=y, collider=sphere(0.02)) for name, y in [("a", 0.02), ("b", 0.06)]]
    scene = {"frames": 60, "bodies": [floor(), *marbles]}
    physsim.write("marbles.json", scene)
    assert faulty("jitter")("fuzz", "marbles.json").stderr == "1 passed, 0 failed\n"


def test_relations_hold_with_joints_grids_and_pushes(physsim):
    links = ball("link", 1, 3, grid={"count": [2, 1, 1], "step": [1.5, 0, 0]})
    joints = [{"type": "hinge", "a": "link-0", "anchor": [0, 3, 0], "axis": [0, 0, 1]},
              {"type": "distance", "a": "link-1"}]
    script = [{"frame": 3, "do": "impulse", "body": "link-1", "value": [0, 0, 2]},
              {"frame": 5, "do": "torque", "body": "link-1", "value": [9, 0, 0]}]
    physsim.write("rig.json", {"frames": 30, "bodies": [links], "joints": joints, "script": script})
    assert physsim("fuzz", "rig.json").stderr == "1 passed, 0 failed\n"


def test_relations_turn_and_carry_flows_wheels_frames_and_blasts(physsim):
    water = box(9, 1, 9, trigger=True, fluid={"density": 3, "drag": 2, "velocity": [1, 0, 0]})
    wheels = [{"position": [x, -0.5, z], "stiffness": 50, "damping": 5, "inertia": 0.01, "drive": 1}
              for x in (-1, 1) for z in (-1, 1)]
    bodies = [floor(), {"name": "pool", "position": [0, 9, 0], "collider": water},
              ball("buoy", 0, 10), ball("off", enabled=False),
              ball("car", 5, 0.75, velocity=[2, 0, 0], vehicle={"wheels": wheels}),
              ball("arm", -5, 3), ball("slide", -5, 6), ball("shot", -5, 20)]
    joints = [{"type": "ball", "a": "arm", "frame_b": {"position": [-5, 4, 0]},
               "drive": {"target": [0.3, 0, 0, 1], "stiffness": 50, "damping": 5}},
              {"type": "generic", "a": "slide",
               "linear": [{"drive": {"target": 1, "stiffness": 50, "damping": 5}}, None, None]}]
    script = [{"frame": 5, "do": "set", "body": "car", "torque": 0.2, "steer": 0},
              {"frame": 20, "do": "radial_impulse", "centre": [-6, 19, 0], "radius": 3,
               "impulse": 9}]
    physsim.write("game.json", {"frames": 50, "bodies": bodies, "joints": joints, "script": script})
    assert physsim("fuzz", "game.json").stderr == "1 passed, 0 failed\n"


def test_failures_are_saved_small_and_the_same_for_any_jobs(physsim, faulty):
    engine = faulty("energy")
    for jobs in 1, 2:
        done = engine("fuzz", "--seed", 3, "--count", 2, "-j", jobs, "-o", f"{jobs}/new", status=1)
    saved = [name[2:] for name in physsim.files() if name.startswith("1/")]
    assert saved and f"{len(saved)} failed" in done.stderr
    for name in saved:
        assert physsim.read(f"1/{name}") == physsim.read(f"2/{name}")
        scene = json.loads(physsim.read(f"1/{name}"))
        assert len(scene["bodies"]) == 1 and '"energy"' in scene["description"]
        assert '"energy"' in engine("run", f"1/{name}", "--paranoid", status=1).stderr


def test_a_crash_spoils_only_its_own_scene(physsim, faulty):
    physsim.write("rest.json", REST)
    can = ball("can", 3, 1, collider={"shape": "cylinder", "radius": 1, "half_height": 1})
    physsim.write("can.json", {**REST, "bodies": [*REST["bodies"], can]})
    done = faulty("crash")("fuzz", "can.json", "rest.json", "-o", "out", status=4)
    assert "1 passed, 1 failed" in done.stderr
    scene = json.loads(physsim.read("out/shrunk-1-can.json"))
    assert [body["name"] for body in scene["bodies"]] == ["can"] and scene["frames"] == 6


def test_a_folder_stands_for_its_scenes(physsim):
    physsim.write("saved/a.json", REST)
    physsim.write("saved/deep/b.json", REST)
    physsim.write("empty/notes.txt", "")
    assert physsim("fuzz", "saved").stderr == "2 passed, 0 failed\n"
    assert "no scenes" in physsim("fuzz", "empty", status=2).stderr


def test_a_hang_is_cut_short(faulty):
    done = faulty("hang")("fuzz", "--count", 1, "--timeout", 0.2, "--max-runs", 0, status=4)
    assert "seed 1: timed out" in done.stderr


def test_trouble_with_files_is_reported(physsim, faulty):
    physsim.write("taken", "a file")
    physsim.write("rest.json", REST)
    assert "missing.json" in physsim("fuzz", "missing.json", status=3).stderr
    done = faulty("structure")("fuzz", "rest.json", "-o", "taken", status=3)
    assert "cannot write taken/" in done.stderr
