"""Includes and prefabs."""

import json
import math
import os

import pytest
from driver import ball, box, floor, of_type, sphere, weightless
from gltf import Model


def turn(degrees, axis=(0, 1, 0)):
    return {"axis": list(axis), "degrees": degrees}


def packed(physsim, scene, *arguments):
    physsim.write("scene.json", scene)
    return json.loads(physsim("pack", "scene.json", *arguments).stdout)


def placed(physsim, prefab, **how):
    return packed(physsim, {"prefabs": {"it": prefab}, "include": [{"prefab": "it", **how}]})


def names(items):
    return [item.get("name") for item in items]


def refusal(physsim, scene):
    physsim.write("scene.json", scene)
    return physsim("validate", "scene.json", status=2, timeout=60).stderr


PENDULUM = {
    "bodies": [ball("bob", x=1)],
    "joints": [{"name": "pivot", "type": "hinge", "a": "bob", "anchor": [0, 0, 0],
                "axis": [0, 0, 1]}],
}


def test_a_level_gives_the_log_of_the_scene_written_out(physsim):
    world = {"gravity": [0, -3, 0], "hz": 30}
    physsim.write("levels/flat.json", {"frames": 7, "world": world, "bodies": [floor()]})
    rest = {"frames": 90, "log": {"hash": 1}}
    including = {"include": "levels/flat.json", "world": {"hz": 50}, "bodies": [ball("a", y=1)]}
    written = {"world": {**world, "hz": 50}, "bodies": [floor(), ball("a", y=1)]}
    log = physsim.log(including | rest)
    assert of_type(log, "collision_enter") and log == physsim.log(written | rest)


def test_paths_start_from_the_file_that_holds_them(physsim):
    for folder, height in (("a", 1), ("b", 2)):
        physsim.write(f"{folder}/m.obj", f"v 0 {height} 0\nv 9 {height} 0\nv 0 0 9\nf 1 2 3\n")
        body = {"name": folder, "collider": {"shape": "mesh", "file": "m.obj"}}
        physsim.write(f"{folder}/inner.json", {"bodies": [body]})
        physsim.write(f"{folder}/outer.json", {"include": ["inner.json"]})
    scene = packed(physsim, {"include": ["a/outer.json", {"file": "b\\outer.json"}]})
    assert [body["collider"]["vertices"][0][1] for body in scene["bodies"]] == [1, 2]


def test_a_model_is_a_level_too(physsim):
    model = Model()
    model.node("deck", mesh=model.mesh([(-9, 1, -9), (9, 1, -9), (0, 1, 9)], [0, 1, 2]))
    model.json |= {"cameras": [{}], "animations": [{"name": "wave"}]}
    physsim.write("art/deck.bin", model.data)
    physsim.write("art/deck.gltf", model.gltf("deck.bin"))
    physsim.write("scene.json", {
        "frames": 120,
        "include": [{"file": "art/deck.gltf", "prefix": "ship-", "position": [0, 2, 0]}],
        "bodies": [ball("ball", y=4)],
        "expect": [{"event": "collision_enter", "between": ["ship-deck", "ball"]},
                   {"body": "ball", "position": [0, 3.5, 0], "tolerance": 0.01}],
    })
    warnings = physsim("run", "scene.json").stderr
    assert "include[0].file: art/deck.gltf" in warnings and '"wave"' in warnings
    assert warnings.count("warning") == 1
    assert "destroy" in physsim("run", "scene.json", "-o", "art/deck.bin", status=2).stderr
    physsim.write("art/deck.bin", b"")
    assert "include[0].file: art/deck.gltf:" in physsim("run", "scene.json", status=2).stderr


@pytest.mark.parametrize("degrees", [0, 90, 37, 180])
def test_a_placed_prefab_moves_as_it_does_at_the_origin(physsim, degrees):
    push = {"frame": 5, "do": "impulse", "body": "bob", "value": [-1, 2, 0], "point": [1, 0.1, 0]}
    prefab = {**PENDULUM, "script": [push]}
    x, y, z = of_type(physsim.log({**prefab, "frames": 30}), "state")[0]["position"]
    assert y < -0.3
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    there = [5 + x * cos + z * sin, 6 + y, 7 - x * sin + z * cos]
    physsim.log({
        "frames": 30,
        "prefabs": {"it": {**prefab, "expect": [{"body": "bob", "position": [x, y, z]}]}},
        "include": {"prefab": "it", "prefix": "p-", "position": [5, 6, 7],
                    "rotation": turn(degrees)},
        "expect": [{"body": "p-bob", "position": there}],
    })


def test_a_quarter_turn_moves_everything_exactly(physsim):
    scene = placed(physsim, {
        "bodies": [ball("a", x=1, velocity=[1, 0, 0], angular_velocity=[0, 2, 0],
                        lock_rotation=[True, False, False], collider=sphere(offset=[1, 0, 0]))],
        "joints": [{"type": "distance", "a": "a"}],
        "script": [
            {"do": "set", "body": "a", "position": [None, 2, None]},
            {"do": "set", "gravity": [1, 0, 0]},
            {"do": "raycast", "direction": [1, 0, 0]},
            {"do": "spawn", "relative_to": "a", "body": ball("b", x=3)},
            {"do": "force", "body": "a", "value": [1, 0, 0],
             "if": {"body": "a", "position": [None, {"min": 1}, None]}},
        ],
        "expect": [{"body": "a", "relative_to": "a", "position": [{"max": 1}, 2, None]}],
    }, position=[10, 20, 30], rotation=turn(90, (0, 0, 1)))
    body, joint, script = scene["bodies"][0], scene["joints"][0], scene["script"]
    assert body["position"] == [10, 21, 30] and body["collider"]["offset"] == [1, 0, 0]
    assert body["velocity"] == [0, 1, 0] and body["angular_velocity"] == [-2, 0, 0]
    assert body["rotation"] == pytest.approx([0, 0, math.sqrt(0.5), math.sqrt(0.5)])
    assert body["lock_rotation"] == [False, True, False]
    assert joint == {"type": "distance", "a": "a", "anchor_b": [10, 20, 30], "axis": [-1, 0, 0]}
    assert script[0] == {"do": "set", "body": "a", "position": [8, None, None]}
    assert script[1]["gravity"] == [1, 0, 0]
    assert (script[2]["origin"], script[2]["direction"]) == ([10, 20, 30], [0, 1, 0])
    assert script[3]["body"]["position"] == [0, 3, 0]
    assert script[4]["if"]["position"] == [{"max": 9}, None, None] and "point" not in script[4]
    assert scene["expect"][0]["position"] == [-2, {"max": 1}, None]


def test_a_shape_keeps_its_own_axes(physsim):
    overlap = {"do": "overlap", **box(1, 2, 3)}
    scene = placed(physsim, {"script": [overlap]}, rotation=turn(90))
    assert scene["script"][0]["half_extents"] == [1, 2, 3] and "rotation" in scene["script"][0]


def test_a_turn_about_y_keeps_what_is_said_of_y(physsim):
    upright = ball("a", lock_rotation=[True, False, True])
    above = {"body": "a", "take": "max", "position": [None, {"min": 1}, None]}
    scene = placed(physsim, {"bodies": [upright], "expect": [above]}, rotation=turn(30))
    assert scene["bodies"][0]["lock_rotation"] == [True, False, True]
    assert scene["expect"] == [above]


@pytest.mark.parametrize(
    "lists, place",
    [
        ({"bodies": [ball("a", lock_rotation=[True, False, False])]}, "bodies[0].lock_rotation"),
        ({"script": [{"do": "set", "body": "a", "velocity": [1, None, None]}]}, ".velocity"),
        ({"script": [{"do": "raycast", "direction": [1, 0, 0],
                      "grid": {"count": [2, 1, 1], "step": [1, 0, 0]}}]}, "script[0].grid"),
        ({"expect": [{"body": "a", "position": [{"min": 1}, 0, 0]}]}, "expect[0].position"),
        ({"expect": [{"body": "a", "take": "max", "velocity": [1, 0, 0]}]}, ".velocity"),
    ],
)
def test_what_a_turn_would_change_in_meaning_is_refused(physsim, lists, place):
    scene = {"prefabs": {"it": {"bodies": [ball("a")], **lists}}}
    message = refusal(physsim, scene | {"include": {"prefab": "it", "rotation": turn(30)}})
    assert f"{place}: " in message and "axes" in message and message.count("\n") == 1


def test_poses_and_prefixes_nest_and_grids_turn(physsim):
    row = {"name": "post", "grid": {"count": [2, 1, 1], "step": [1, 0, 0]}}
    pair = {"prefab": "row", "prefix": "row-", "position": [1, 0, 0],
            "grid": {"count": [1, 2, 1], "step": [0, 5, 0]}}
    scene = packed(physsim, {
        "prefabs": {"row": {"bodies": [row]}, "fence": {"include": pair}},
        "include": {"prefab": "fence", "prefix": "w/", "position": [0, 0, 9], "rotation": turn(90)},
        "expect": [{"body": "w/row-1-post-1"}],
    })
    assert {body["name"]: body["position"] for body in scene["bodies"]} == {
        "w/row-0-post-0": [0, 0, 8], "w/row-0-post-1": [0, 0, 7],
        "w/row-1-post-0": [0, 5, 8], "w/row-1-post-1": [0, 5, 7],
    }


def test_a_name_takes_the_prefix_of_the_place_where_it_is_written(physsim):
    wheel = {
        "parameters": {"on": None},
        "bodies": [{"type": "dynamic", "colliders": [sphere(name="rim"), sphere()]}],
        "joints": [{"type": "ball", "a": "body-0", "b": "$on"}],
        "expect": [{"event": "collision_enter", "between": ["body-0.rim", "*"]}, {"body": "*"}],
    }
    cart = {"bodies": [{"name": "frame"}],
            "include": {"prefab": "wheel", "prefix": "left-", "set": {"on": "frame"}}}
    scene = packed(physsim, {"prefabs": {"wheel": wheel, "cart": cart},
                             "include": {"prefab": "cart", "prefix": "red-"}})
    assert names(scene["bodies"]) == ["red-left-body-0", "red-frame"]
    assert scene["joints"] == [
        {"name": "red-left-joint-0", "type": "ball", "a": "red-left-body-0", "b": "red-frame"}]
    assert scene["expect"][0]["between"] == ["red-left-body-0.rim", "*"]
    assert scene["expect"][1]["body"] == "red-left-*"


def test_unnamed_bodies_count_on_from_the_levels(physsim):
    physsim.write("level.json", {"bodies": [{}, {}]})
    scene = {"include": "level.json", "bodies": [{"type": "dynamic"}], "frames": 1}
    assert [state["body"] for state in of_type(physsim.log(scene), "state")] == ["body-2"]


def test_script_and_expectations_come_along_unless_declined(physsim):
    physsim.write("coin.json", '{"bodies": [{"name": "coin"}],\n'
                  ' "script": [{"do": "remove", "body": "coin"}],\n'
                  ' "expect": [{"body": "coin", "exists": false}]}')
    physsim.log({"include": {"file": "coin.json", "prefix": "a-"}})
    physsim.log({"include": {"file": "coin.json", "script": False, "expect": False},
                 "expect": [{"body": "coin"}]})
    physsim.write("scene.json", '{"include": [{"file": "coin.json", "script": false}],\n'
                  ' "expect": [{"body": "coin", "speed": 1}]}')
    own, included = physsim("run", "scene.json", status=1).stderr.splitlines()
    assert own.startswith("scene.json:2:13: expect[0]: ")
    assert included.startswith("scene.json:1:14: include[0]: coin.json:3:13: expect[0]: ")


def test_an_included_known_failure_is_named_by_the_way_there(physsim):
    entry = {"body": "a", "speed": 0, "known_failure": "it drifts"}
    physsim.write("part.json", {"bodies": [{"name": "a"}], "expect": [entry]})
    physsim.write("scene.json", {"include": "part.json", "expect": [{"body": "a"}]})
    message = physsim("check", "scene.json", status=1).stderr
    assert "include: part.json:" in message and ": expect[0] holds now" in message


def test_a_fault_names_its_place_and_the_way_there_once(physsim):
    physsim.write("parts/leg.json", '{"bodies": [\n {"mas": 1}]}')
    physsim.write("parts/doll.json", '{\n\n "include": ["leg.json"]}')
    crowd = '{"file": "parts/doll.json", "grid": {"count": [50, 1, 1], "step": [1, 0, 0]}}'
    assert refusal(physsim, f'{{"include": [{crowd}]}}') == (
        "scene.json:1:14: include[0]: parts/doll.json:3:14: include[0]: parts/leg.json:2:3: "
        'bodies[0].mas: unknown key; did you mean "mass"?\n')


@pytest.mark.parametrize(
    "include, message",
    [
        ("absent.json", 'include[0]: cannot read "absent.json": No such file'),
        ({"file": "broken.json"}, "include[0].file: broken.json:1:12: expected a value"),
        ("list.json", "include[0]: list.json:1:1: expected an object, not an array"),
        ("pipe.json", "is not a regular file"),
        ("mesh.obj", "is a mesh, not a scene"),
        ("scene.json", 'include[0]: "scene.json" includes itself'),
        ("back.json", 'back.json:2:13: include: "./link.json" includes itself'),
        ({"prefab": "loop"}, 'prefabs.loop.include.prefab: "loop" includes itself'),
        ({"prefab": "pendulun"}, 'no prefab is named "pendulun"; did you mean "pendulum"?'),
        ({"prefab": "pendulum", "file": "a"}, 'cannot have both "file" and "prefab"'),
        ({"prefab": "pendulum", "postion": [0, 0, 0]}, 'did you mean "position"?'),
        ({"prefab": "pendulum", "prefix": "*"}, 'include[0].prefix: a name cannot hold "*"'),
        ({"prefab": "pendulum", "set": {"a": 1}}, 'include[0].set.a: no parameter is named "a"'),
        ({"prefab": "pendulum", "set": 1}, "include[0].set: expected an object"),
        ({"prefab": "pendulum", "position": [1e6, 0, 0]}, "once placed, it passes the limit"),
        ("pendulum", 'is a prefab, not a file; write {"prefab": "pendulum"}'),
        (7, "include[0]: expected a path or an object, not a number"),
    ],
)
def test_a_bad_include_gives_one_message(physsim, include, message):
    physsim.write("broken.json", '{"bodies": }')
    physsim.write("list.json", "[]")
    physsim.write("mesh.obj", "")
    physsim.write("back.json", {"include": "./link.json"})
    os.mkfifo(physsim.folder / "pipe.json")
    (physsim.folder / "link.json").symlink_to("scene.json")
    prefabs = {"pendulum": PENDULUM, "loop": {"include": {"prefab": "loop"}}}
    scene = {"prefabs": prefabs, "include": [include], "expect": [{"body": "bob"}]}
    found = refusal(physsim, scene)
    assert message in found and found.count("\n") == 1


def test_two_prefabs_cannot_have_one_name(physsim):
    message = refusal(physsim, '{"prefabs": {"a": {}, "a": {}}, "include": {"prefab": "a"}}')
    assert message == "scene.json:1:28: prefabs.a: repeated key\n"


def test_a_clash_names_both_sides(physsim):
    physsim.write("level.json", '{"bodies": [{"name": "a"}]}')
    assert refusal(physsim, '{"include": "level.json", "bodies": [{"name": "a"}]}') == (
        'scene.json:1:47: bodies[0].name: the name "a" clashes with that of include: '
        'level.json:1:22: bodies[0]; a "prefix" would keep them apart\n')


def test_an_included_file_must_lie_under_an_allowed_folder(physsim):
    physsim.write("outside/level.json", {"bodies": []})
    physsim.write("work/near.json", {"include": "../outside/level.json"})
    physsim.write("work/scene.json", {"include": "near.json"})
    work = physsim.folder / "work"
    assert "--root" in physsim("validate", "scene.json", cwd=work, status=2).stderr
    physsim("validate", "scene.json", "--root", "../outside", cwd=work)


@pytest.mark.parametrize(
    "fan, depth, leaf, limit",
    [(10, 12, {}, "100000 placed"), (10, 12, {"note": "x" * 100000}, "256 MiB"),
     (1, 40, {}, "32 inside each other")],
)
def test_a_runaway_is_refused(physsim, fan, depth, leaf, limit):
    for level in range(depth):
        physsim.write(f"{level}.json", {"include": [f"{level + 1}.json"] * fan})
    physsim.write(f"{depth}.json", {"bodies": [{}], **leaf})
    message = refusal(physsim, {"include": "0.json"})
    assert limit in message and message.count("\n") == 1


def test_bodies_are_counted_over_all_includes(physsim):
    crowd = {"bodies": [{"grid": {"count": [1000, 1000, 1], "step": [1, 1, 0]}}]}
    scene = {"prefabs": {"crowd": crowd}, "include": [{"prefab": "crowd"}] * 3}
    assert "2 million bodies" in refusal(physsim, scene)


@pytest.mark.parametrize("command", ["run", "pack", "view", "shrink"])
@pytest.mark.parametrize("output", ["level.json", "floor.obj"])
def test_no_command_writes_over_what_a_scene_reads(physsim, command, output):
    physsim.write("floor.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n")
    physsim.write("level.json", {"bodies": [{"collider": {"shape": "mesh", "file": "floor.obj"}}]})
    physsim.write("scene.json", {"include": "level.json"})
    before = physsim.read(output)
    assert "destroy" in physsim(command, "scene.json", "-o", output, status=2).stderr
    assert physsim.read(output) == before


def test_a_part_is_no_scene_of_a_suite(physsim):
    physsim.write("scenes/wall.part.json", {"bodies": [{"collider": box(1, 1, 1)}]})
    physsim.write("scenes/a.json", weightless(include="wall.part.json"))
    assert physsim("check", "--list").stdout == "scenes/a.json\n"


def test_an_included_file_may_be_saved_in_any_way(physsim):
    text = '// A level\r\n{"Bodies": [{"name": "é",},], /* last */}'
    for encoding in ("utf-8-sig", "utf-16", "utf-32-be"):
        physsim.write("level.json", text.encode(encoding))
        assert packed(physsim, {"Include": ["level.json"]}) == {"bodies": [{"name": "é"}]}
