"""The keys for games in the tools: faults, poses, logs, saved runs and other engines.

What they do to bodies is checked by the scenes in scenes/game.
"""

import copy
import json
import re

import pytest
from driver import ROOT, ball, box, drop, floor, of_type, sphere, weightless
from physics import dynamic, sheet, static

GAME = json.loads((ROOT / "tests/fuzz/scene/game.json").read_text())
PLAYED = {key: value for key, value in GAME.items() if key != "expect"}
FIELD = {"shape": "heightfield", "heights": [[0, 0, 0], [0, 0, 0]]}
WHEEL = {"position": [0, 0, 0]}


def bundled(physsim, name):
    return json.loads(physsim("pack", ROOT / "scenes/game" / name, "--root", ROOT).stdout)


# ---- Faults and slips


def with_collider(collider):
    return {"bodies": [static("thing", [0, 0, 0], collider)]}


def with_vehicle(**keys):
    return {"bodies": [ball("car", vehicle={"wheels": [WHEEL, WHEEL], **keys})]}


def with_joint(kind, **keys):
    ends = {} if kind == "gear" else {"a": "ball"}
    earlier = [{"name": name, "type": name, "a": "ball"} for name in ("hinge", "ball")]
    return {"bodies": [ball("ball")], "joints": [*earlier, {"type": kind, **ends, **keys}]}


def with_entry(does, **keys):
    scene = with_joint("generic", name="generic")
    scene["bodies"].append(static("field", [0, -5, 0], FIELD))
    return {**scene, "script": [{"do": does, **keys}]}


FAULTS = [
    (with_collider({"shape": "cylinder", "radius": 0, "radius_top": 0, "half_height": 1}),
     "radius: must be positive, not 0"),
    (with_collider(sphere(radius_top=1)), "it belongs to a capsule or a cylinder"),
    (with_collider(sphere(one_way=[0, 0, 0])), "one_way: a direction cannot be zero"),
    (with_collider(sphere(friction_combine="minimun")), 'did you mean "minimum"?'),
    (with_collider(sheet(1, density=5)), "an open mesh has no volume"),
    (with_collider(sheet(1, triangle_materials=[0, 0])), 'there are no "materials"'),
    (with_collider(sheet(1, materials=[{}], triangle_materials=[0, 1])),
     "triangle_materials[1]: index 1 is out of range"),
    (with_collider({**FIELD, "materials": [{}], "triangle_materials": [0, 0]}),
     "each of the 4 triangles, two to a cell, not 2"),
    (with_collider({**FIELD, "heights": [[0, None, 0], [0, 0, 0]]}), "the holes leave no cell"),
    ({"bodies": [ball("ball", inertia=[1, 0, 1])]}, "inertia[1]: must be positive"),
    ({"bodies": [ball("ball", mass=1, density=1, fixed_mass=False)]}, "cannot have both"),
    (with_vehicle(wheels=[]), "wheels: expected 1 to 32 entries, not 0"),
    (with_vehicle(forward=[0, -2, 0]), '"forward" cannot lie along "up"'),
    (with_vehicle(anti_roll_bars=[{"wheels": [0, 2], "stiffness": 1}]), "wheel 2 is out of range"),
    (with_vehicle(anti_roll_bars=[{"wheels": [1, 1], "stiffness": 1}]), "wheel 1 is named twice"),
    (with_joint("ball", drive={"target": 30}), "a ball joint's target is a rotation"),
    (with_joint("hinge", drive={"target": [0, 0, 0, 1]}), "only a ball joint's target"),
    (with_joint("fixed", drive={}), "drive: unknown key here"),
    (with_joint("hinge", frame_a={}, axis=[1, 0, 0]), 'cannot have both "frame_a" and "axis"'),
    (with_joint("generic", linear=[{}, None]), "linear: expected 3 entries, not 2"),
    (with_joint("generic", linear=[{}, None, "keep"]), "linear[2]: expected an object"),
    (with_joint("gear", joints=["hinge", "ball"]), "each a hinge or a slider"),
    (with_joint("gear", joints=["hinge", "hinge"]), "two different joints"),
    (with_joint("gear", joints=["hinge", "later"]), 'no joint is named "later"'),
    (with_entry("set", joint="generic", drive={}), "has a drive of its own"),
    (with_entry("set", joint="hinge", linear=[{}, {}, {}]), "only a generic joint has"),
    (with_entry("set", body="ball", steer=5), 'the body has no "vehicle"'),
    (with_entry("set", collider="ball", geometry=FIELD), "a heightfield cannot be dynamic"),
    (with_entry("set", collider="ball", patch={"heights": [[0]]}), "only a heightfield takes"),
    (with_entry("set", collider="field", patch={"row": 2, "heights": [[0]]}), "does not lie"),
    (with_entry("move_to", body="ball"), "only a kinematic body can be moved"),
    (with_entry("pair", between=["ball", "ball"]), "two different colliders"),
]


@pytest.mark.parametrize("scene, message", FAULTS, ids=[message for _, message in FAULTS])
def test_one_fault_gives_one_message(physsim, scene, message):
    physsim.write("scene.json", scene)
    stderr = physsim("run", "scene.json", status=2).stderr
    assert re.fullmatch(r"scene\.json:\d+:\d+: [^\n]*\n", stderr) and message in stderr


def test_a_fault_that_only_the_run_can_find_stops_it_with_the_cause(physsim):
    holes = {"row": 0, "column": 1, "heights": [[None]]}
    physsim.write("scene.json", with_entry("set", frame=3, collider="field", patch=holes))
    stderr = physsim("run", "scene.json", status=3).stderr
    assert "script[0]: stopped at frame 3: the holes leave no cell" in stderr


def with_one_number(value, number):
    """Copies of a value, each with one of its numbers replaced."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from ({**value, key: other} for other in with_one_number(member, number))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in with_one_number(value[0], number))
    elif type(value) in (int, float):
        yield number


@pytest.mark.parametrize("number", [-2e6, 1e-25, 2e12])
def test_the_library_takes_every_number_that_the_reader_does(physsim, number):
    entries = [{**entry, "frame": 0} for entry in PLAYED["script"] if "on" not in entry]
    scene = {**PLAYED, "frames": 0, "script": entries, "golden": "none"}
    changed = [{**scene, "world": world} for world in with_one_number(scene["world"], number)]
    for part in ("bodies", "joints", "script"):
        for index, item in enumerate(scene[part]):
            before, after = scene[part][:index], scene[part][index + 1:]
            changed += [{**scene, part: [*before, other, *after]}
                        for other in with_one_number(item, number)]
    for index, one in enumerate(changed):
        physsim.write(f"set/{index}.json", json.dumps(one))
    stderr = physsim("check", "set", status=2).stderr
    assert "stopped at frame" not in stderr and re.search(r"\b[1-9]\d* passed", stderr)


@pytest.mark.parametrize(
    "body, message",
    [
        (ball("ball", mass=2, collider=sphere(density=5)), 'did you mean "fixed_mass": true?'),
        (ball("ball", inertia_rotation=[1, 0, 0, 1]), 'does nothing without "inertia"'),
        (static("pool", [0, 0, 0], sphere(fluid={})), 'did you mean "trigger": true?'),
    ],
)
def test_a_slip_draws_a_warning(physsim, body, message):
    physsim.write("scene.json", {"bodies": [body]})
    assert message in physsim("run", "scene.json").stderr


# ---- Files and poses


def test_one_mesh_file_can_have_two_sets_of_materials(physsim):
    physsim.write("tile.obj", "v 0 0 0\nv 2 0 0\nv 0 0 2\nf 1 2 3\n")
    tile = {"shape": "mesh", "file": "tile.obj", "materials": [{}, {}]}
    ray = {"do": "raycast", "name": "down", "origin": [0.5, 5, 0.5], "direction": [0, -1, 0]}
    tiles = [static(f"tile-{y}", [0, y, 0], {**tile, "triangle_materials": [y]}) for y in (0, 1)]
    [result] = of_type(physsim.log(weightless(*tiles, script=[{**ray, "all": True}])), "raycast")
    assert [(hit["triangle"], hit["material"]) for hit in result["hits"]] == [(0, 1), (0, 0)]


@pytest.mark.parametrize(
    "name",
    [
        "animated-platform-carries.json",
        "blast.json",
        "car-turns.json",
        "frames-pull-together.json",
        "generic-joint-changes-its-axes.json",
        "grabbed-crate-stops-at-a-wall.json@wall=slab",
        "locked-to-a-plane.json",
        "pair-has-its-own-rules.json",
        "ragdoll-holds-a-pose.json",
        "river-carries-a-buoy.json",
    ],
)
def test_a_scene_holds_wherever_it_is_placed(physsim, name):
    part = bundled(physsim, name)
    part["expect"] = [entry for entry in part["expect"] if "take" not in entry]
    physsim.write("part.json", part)
    turn = {"axis": [0, 1, 0], "degrees": 90}
    placed = {"file": "part.json", "prefix": "far-", "position": [3, 4, 5], "rotation": turn}
    physsim.log({"frames": part.get("frames", 60), "include": placed})


def test_a_turned_grid_turns_its_flow_once(physsim):
    pool = static("pool", [0, 0, 0], sphere(trigger=True, fluid={"velocity": [1, 0, 0]}),
                  grid={"count": [3, 1, 1], "step": [2, 0, 0]})
    placed = {"prefab": "pools", "rotation": {"axis": [0, 1, 0], "degrees": 90}}
    physsim.write("scene.json", {"prefabs": {"pools": {"bodies": [pool]}}, "include": placed})
    bodies = json.loads(physsim("pack", "scene.json").stdout)["bodies"]
    assert [body["collider"]["fluid"]["velocity"] for body in bodies] == [[0, 0, -1]] * 3


# ---- Changes


def test_a_set_gives_what_loading_would(physsim):
    own = {"centre_of_mass": [0.1, 0, 0], "inertia": [1, 2, 2],
           "lock_position": [False, False, True]}
    surface = {"rolling_resistance": 0.1, "friction_combine": "maximum", "friction": 0.9,
               "surface_velocity": [1, 0, 0], "density": 30, "offset": [0, 0.1, 0]}
    thrown = {"y": 1, "velocity": [1, 0, 1]}
    slab = box(1, 0.3, 1, **surface)
    loaded = {"bodies": [floor(), ball("ball", **thrown, **own, collider=slab)]}
    changed = {"bodies": [floor(), ball("ball", **thrown)], "script": [
        {"do": "set", "collider": "ball", "geometry": box(1, 0.3, 1), **surface},
        {"do": "set", "body": "ball", **own},
    ]}
    [wanted], [found] = (of_type(physsim.log(scene), "state") for scene in (loaded, changed))
    assert found["position"] == pytest.approx(wanted["position"], abs=1e-4)
    assert found["rotation"] == pytest.approx(wanted["rotation"], abs=1e-4)


def test_a_handler_can_open_a_pair_and_a_later_entry_close_it(physsim):
    scene = drop(frames=200, script=[
        {"on": "trigger_enter", "self": "ball", "do": "pair", "between": ["$self", "floor"],
         "enabled": False, "once": True},
        {"frame": 90, "do": "pair", "between": ["floor", "ball"]},
        {"frame": 90, "do": "set", "body": "ball", "position": [0, 1, 0], "velocity": [0, 0, 0]},
    ])
    scene["expect"] = [
        {"body": "ball", "frame": 89, "position": [0, {"max": -5}, 0]},
        {"body": "ball", "position": [0, 0.5, 0]},
    ]
    physsim.log(scene)


def test_a_set_changes_the_worlds_thresholds(physsim):
    scene = drop(script=[{"frame": 5, "do": "set", "hit_speed": 5}])
    assert len(of_type(physsim.log(scene), "collision_hit")) == 1
    assert not of_type(physsim.log(drop()), "collision_hit")


@pytest.mark.parametrize("frame", [0, 4, 12])
def test_a_saved_run_goes_on_to_the_same_bits(physsim, frame):
    scene = copy.deepcopy(PLAYED)
    scene["bodies"] += [floor(), ball("skater", -9, 0.5, velocity=[3, 0, 0])]
    scene["script"].append({"do": "pair", "between": ["skater", "floor"], "friction": 0.01})
    whole = physsim.log(scene, "--hash", 1)
    physsim("run", "scene.json", "--save-at", frame, "run.bin")
    rest = physsim.log(scene, "--hash", 1, "--resume", "run.bin")
    assert rest[1:] == [record for record in whole[1:] if record["frame"] > frame]


# ---- Logs


def landing():
    """A ball meets the second triangle of a sheet at 4 m/s."""
    ground = sheet(5, materials=[{}, {}, {}], triangle_materials=[0, 2])
    scene = weightless(static("ground", [0, 0, 0], ground),
                       dynamic("ball", [-2, 1, 2], sphere(), velocity=[0, -4, 0]), frames=20)
    scene["world"]["hit_speed"] = 1
    scene["script"] = [{"on": "collision_hit", "self": "ball", "do": "log"}]
    return scene


def test_an_impact_is_logged_with_its_speed_and_triangle(physsim):
    records = of_type(physsim.log(landing()), "collision_enter", "collision_hit", "callback")
    assert [(one["type"], one["triangle"], one["material"]) for one in records] == [
        ("collision_enter", 1, 2), ("collision_hit", 1, 2), ("callback", 1, 2)]
    assert [one["speed"] for one in records] == pytest.approx([4] * 3)


def test_the_formats_agree(physsim):
    for scene in (landing(), PLAYED):
        physsim.write("scene.json", scene)
        for name in ("run.txt", "run.jsonl"):
            physsim("run", "scene.json", "--states", 5, "--joints", "-o", name)
        physsim("diff", "run.txt", "run.jsonl")


def test_a_log_from_before_these_keys_is_the_same_but_a_lost_key_is_not(physsim):
    physsim.write("scene.json", landing())
    now = physsim("run", "scene.json").stdout
    physsim.write("now.txt", now)
    physsim.write("old.txt", re.sub(r" (speed|triangle|material)=\S+", "", now))
    physsim.write("lost.txt", re.sub(r" triangle=\S+", "", now))
    physsim("diff", "old.txt", "now.txt")
    assert "triangle is in only one" in physsim("diff", "lost.txt", "now.txt", status=1).stdout


def test_wheels_are_listed_on_request_and_judged_from_a_log(physsim):
    scene = bundled(physsim, "car-sags.json")
    wheels = of_type(physsim.log(scene), "wheel")
    assert [wheel["wheel"] for wheel in wheels] == ["car.0", "car.1", "car.2", "car.3"]
    physsim("run", "scene.json", "-o", "run.jsonl")
    physsim("check", "scene.json", "--log", "run.jsonl")

    physsim.write("wrong.json", {**scene, "expect": [{"wheels": "car", "nth": 3, "load": 0}]})
    for judged in (["run", "wrong.json"], ["check", "wrong.json", "--log", "run.jsonl"]):
        assert 'wheels of "car" at frame 240 (car.2): load is' in physsim(*judged, status=1).stderr

    assert not of_type(physsim.log({**scene, "log": {}}), "wheel")
    physsim("run", "scene.json", "-o", "run.jsonl")
    done = physsim("check", "scene.json", "--log", "run.jsonl", status=1)
    assert "cannot be judged" in done.stderr


# ---- Other engines


@pytest.mark.parametrize(
    "name, lacking",
    [
        ("cone.json", "tapers"),
        ("car-turns.json", "vehicles"),
        ("rack-and-pinion.json", "gears"),
        ("crouch.json", "reshaping"),
        ("materials-of-a-mesh.json", "triangle_materials"),
        ("sleep-time.json", "thresholds"),
    ],
)
def test_an_adapter_is_skipped_with_the_reason(physsim, name, lacking):
    physsim.write("scene.json", bundled(physsim, name))
    done = physsim("run", "scene.json", "--engine", "physsim-adapter", status=None)
    assert f"skipped: physsim-adapter lacks {lacking}\n" in done.stderr


def test_an_adapter_is_given_a_heightfield_without_its_holes(physsim):
    physsim.log(bundled(physsim, "heightfield-hole.json"), "--engine", "physsim-adapter")
