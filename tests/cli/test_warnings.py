"""A likely slip draws a warning with its place, and the scene still runs."""

import re

import pytest
from driver import ROOT, ball, drop, floor, sphere, weightless

STONE = {"name": "stone", "collider": sphere()}
LIFT = ball("lift", y=9, type="kinematic")
KICK = {"do": "impulse", "body": "stone", "value": [0, 9, 0]}
WAKE = {"frame": 1, "do": "set", "body": "stone", "type": "dynamic"}
RAY = {"do": "raycast", "name": "ray", "origin": [9, 9, 9], "direction": [0, 1, 0]}
JUMP = {"if": {"body": "ball", "grounded": True}, **KICK, "body": "ball"}
RAIL = {"name": "rail", "type": "slider", "a": "ball"}
TWICE = {"frame": {"to": 19, "every": 10}, "do": "spawn", "body": ball("ball", x=5)}
FOURTH = {"event": "trigger_enter", "between": ["gate", "ball#4"], "count": 0}
NO_HIT = {"event": "collision_hit", "count": 0}
NO_ENTER = {"event": "trigger_enter", "between": ["floor", "ball"], "count": 0}
NO_BREAK = {"event": "joint_break", "between": ["rail", "*"], "count": 0}
NO_TOUCH = {"event": "collision_enter", "between": ["ball", "ball"], "count": 0}
WEAK = {"name": "weak", "type": "ball", "a": "ball", "break_force": 1e6}

SLIPS = [
    (weightless({**STONE, "mass": 2}), 'bodies[0].mass: this does nothing, since a body without'),
    (weightless({**STONE, "velocity": [1, 0, 0]}), 'did you mean "type": "dynamic"?'),
    (weightless(script=[{"do": "spawn", "body": {**STONE, "mass": 2}}]), "script[0].body.mass"),
    (weightless(STONE, script=[KICK]), 'the impulse does nothing, since "stone" is static'),
    (weightless(LIFT, script=[{**KICK, "do": "force", "body": "lift"}]), '"lift" is kinematic'),
    (weightless(STONE, script=[{"do": "set", "body": "stone", "velocity": [1, 0, 0]}]), "static"),
    (weightless(STONE, LIFT, joints=[{"type": "ball", "a": "stone", "b": "lift"}]), "joints[0].a"),
    (drop(script=[JUMP]), "script[0].if: without \"frame\" this is tested at frame 0 only"),
    (drop(log={"bodies": ["bal"]}), 'log.bodies: no body fits "bal"; did you mean "ball"?'),
    (drop(joints=[RAIL], log={"joints": ["rial"]}), 'did you mean "rail"?'),
    (drop(expect=[{"body": "ball", "position": [None, {}, None]}]), "any value passes"),
    (drop(expect=[{"event": "trigger_exit", "count": {"min": 0}}]), "count: any value passes"),
    (drop(expect=[{"event": "joint_break", "count": 0, "first": 3}]), "first: this is never"),
    (drop(joints=[RAIL], expect=[{"joint": "rail", "angle": 0}]), "joint has no angle"),
    (drop(expect=[{"callback": "trigger_enter", "count": 0}]), "no callback to select"),
    (drop(script=[RAY], expect=[{"query": "ray", "nth": 2, "hit": None}]), "more than one hit"),
    (drop(script=[TWICE], expect=[FOURTH]), '"ball#4" never exists, since the scene makes only 3'),
    (drop(script=[TWICE], expect=[{"body": "ball#4", "exists": False}]), "never exists"),
    (drop(expect=[NO_HIT]), 'event: this is never raised, since the world has no "hit_speed"'),
    (drop(expect=[{**NO_ENTER, "count": {"max": 2}}]), "neither side has a trigger"),
    (drop(joints=[RAIL, WEAK], expect=[NO_BREAK]), 'no such joint has a "break_force"'),
    (drop(expect=[NO_TOUCH]), "a body does not touch itself"),
    (drop(expect=[{"body": "ball", "relative_to": "ball", "position": [0, 0, 0]}]), "always zero"),
    (drop(golden="none"), "no result can fail"),
]

MEANT = [
    drop(world={"hit_speed": 99}, expect=[NO_HIT]),
    drop(script=[{"do": "set", "hit_speed": 99}], expect=[NO_HIT]),
    drop(frames=1, expect=[{**NO_ENTER, "between": ["*", "ball"]}]),
    drop(frames=1, script=[{"do": "set", "body": "floor", "trigger": True}], expect=[NO_ENTER]),
    drop(joints=[RAIL, WEAK], expect=[{**NO_BREAK, "between": ["ball", "*"]}]),
    drop(joints=[RAIL], script=[{"do": "set", "joint": "rail", "break_force": 1e6}],
         expect=[NO_BREAK]),
    drop(script=[TWICE], expect=[{**NO_TOUCH, "count": {"max": 9}}]),
    drop(script=[TWICE, TWICE], expect=[FOURTH]),
    drop(script=[{"on": "joint_break", "do": "spawn", "body": ball("ball")}], expect=[FOURTH]),
    weightless({**STONE, "mass": 2, "type": "static"}),
    weightless({**STONE, "mass": 2}, script=[KICK, WAKE], joints=[{"type": "ball", "a": "stone"}]),
    weightless({**STONE, "mass": 2, "grid": {"count": [2, 1, 1], "step": [2, 0, 0]}},
               script=[{**WAKE, "body": "stone-1"}]),
    weightless({**STONE, "mass": 2},
               script=[{"on": "trigger_enter", "do": "set", "body": "$self", "type": "dynamic"}]),
    weightless(LIFT, script=[{"do": "set", "body": "lift", "velocity": [1, 0, 0]}]),
    drop(script=[{**JUMP, "frame": 0}, {**JUMP, "on": "collision_enter"}]),
    weightless(floor(), log={"bodies": ["sh*"]}, script=[{"do": "spawn", "body": ball("shot")}]),
]


@pytest.mark.parametrize("scene, message", SLIPS, ids=[message for _, message in SLIPS])
def test_a_slip(physsim, scene, message):
    lines = physsim.write("scene.json", scene).read_text().splitlines()
    done = physsim("run", "scene.json")
    found = re.fullmatch(r"scene\.json:(\d+):\d+: warning: (\S*?)(\w+): [^\n]*\n", done.stderr)
    assert found and message in done.stderr and " end " in done.stdout
    assert f'"{found[3]}":' in lines[int(found[1]) - 1]


@pytest.mark.parametrize("scene", MEANT)
def test_what_is_meant_draws_no_warning(physsim, scene):
    assert physsim("run", physsim.write("scene.json", scene)).stderr == ""


def test_every_command_that_reads_a_scene_warns_and_goes_on(physsim):
    physsim.write("scenes/a.json", SLIPS[0][0])
    for command in ("validate scenes", "check --update", "check", "pack scenes/a.json"):
        assert "warning: bodies[0].mass" in physsim(*command.split()).stderr


def test_a_fault_is_not_buried_in_warnings(physsim):
    stones = [{**STONE, "name": f"stone{i}", "mass": 2} for i in range(100)]
    assert physsim("run", physsim.write("a.json", weightless(*stones))).stderr.count("\n") == 21
    physsim.write("a.json", weightless(*stones, expect=[{"body": "nobody"}]))
    assert "warning" not in physsim("run", "a.json", status=2).stderr


def test_our_own_scenes_draw_no_warning(physsim):
    assert "warning" not in physsim("validate", ROOT / "scenes").stderr
