"""Script entries and handlers, judged by the scenes' own expectations and by the log."""

import pytest
from driver import ball, box, of_type, sphere, weightless, zone


def callbacks(log):
    return [(r["frame"], r["event"], r["self"], r["other"]) for r in of_type(log, "callback")]


def test_entries_run_by_frame_then_in_file_order(physsim):
    windows = [{"from": 2, "every": 3}, 5, {"from": 0, "to": 4, "every": 2}, 0, {"from": 5}]
    ray = {"do": "raycast", "origin": [0, 9, 0], "direction": [0, 1, 0]}
    script = [{**ray, "name": "abcde"[i], "frame": window} for i, window in enumerate(windows)]
    log = physsim.log(weightless(ball("ball"), frames=6, script=script))
    played = " ".join(f"{r['frame']}{r['name']}" for r in of_type(log, "raycast"))
    assert played == "0c 0d 2a 2c 4c 5a 5b 5e 6e"


def test_set_keeps_null_components_and_frees_a_body_before_throwing_it(physsim):
    script = [
        {"do": "set", "body": "a", "velocity": [None, 6, None], "position": [None, None, 7]},
        {"do": "set", "body": "b", "velocity": [60, 0, 0], "type": "dynamic", "mass": 4},
        {"frame": 1, "do": "impulse", "body": "b", "value": [0, 8, 0]},
    ]
    expect = [
        {"body": "a", "frame": 0, "velocity": [1, 6, 3], "position": [1, 2, 7]},
        {"body": "b", "frame": 1, "velocity": [60, 2, 0], "position": [21, 0, 0]},
    ]
    bodies = ball("a", 1, 2, 3, velocity=[1, 2, 3]), ball("b", 20, type="static")
    physsim.log(weightless(*bodies, script=script, expect=expect))


def test_a_force_and_a_torque_last_one_step(physsim):
    script = [
        {"do": "force", "body": "ball", "value": [60, 0, 0]},
        {"do": "torque", "body": "ball", "value": [0, 6, 0]},
    ]
    # A ball of 1 kg and radius 0.5 has an inertia of 0.1.
    expect = [{"body": "ball", "velocity": [1, 0, 0], "angular_velocity": [0, 1, 0]}]
    physsim.log(weightless(ball("ball"), script=script, expect=expect))


def test_spawns_of_a_used_name_are_numbered(physsim):
    pair = {"count": [2, 1, 1], "step": [2, 0, 0]}
    script = [
        {"do": "remove", "body": "ball"},
        {"frame": {"from": 1, "to": 2}, "do": "spawn", "body": ball("ball", y=5)},
        {"frame": 3, "do": "spawn", "body": ball("row-1", y=10)},
        {"frame": 3, "do": "spawn", "body": ball("row", y=15, grid={**pair, "count": [3, 1, 1]})},
        {"frame": 3, "do": "spawn", "relative_to": "row-1", "body": ball("far", z=4)},
        {"frame": 3, "do": "spawn", "relative_to": "ball", "body": ball("never")},
    ]
    scene = weightless(ball("ball"), ball("ball#3", y=-5), ball("row", x=9, grid=pair))
    states = of_type(physsim.log({**scene, "script": script}), "state")
    assert [r["body"] for r in states] == [
        *("ball#3", "row-0", "row-1", "ball#2", "ball#4"),
        *("row-1#2", "row-0#2", "row-1#3", "row-2", "far"),
    ]
    assert states[-1]["position"] == [11, 0, 4]


def test_handlers_hear_the_older_side_first_after_all_events(physsim):
    script = [{"on": "trigger_enter", "do": "log"}]
    log = physsim.log(weightless(zone(), ball("a", x=9.9), ball("b"), frames=1, script=script))
    assert [record["type"] for record in log[1:4]] == ["trigger_enter"] * 2 + ["callback"]
    assert [c[2:] for c in callbacks(log)] == [
        ("zone", "a"),
        ("a", "zone"),
        ("zone", "b"),
        ("b", "zone"),
    ]
    assert [r["normal"] for r in of_type(log, "callback")[:2]] == [[1, 0, 0], [-1, 0, 0]]


def test_handlers_run_in_file_order_whatever_their_patterns(physsim):
    ray = {"on": "trigger_enter", "other": "zone", "do": "raycast"}
    ray |= {"origin": [0, 0, 0], "direction": [0, 1, 0]}
    selves = ["cart.wheel", "*", "cart", "cart.1", "c*.wheel", "cart.wheel"]
    script = [{**ray, "self": name, "name": f"q{i}"} for i, name in enumerate(selves)]
    parts = [sphere(name="wheel"), sphere(offset=[50, 0, 0])]
    cart = {"name": "cart", "type": "dynamic", "colliders": parts}
    log = physsim.log(weightless(zone(), cart, script=script))
    assert [r["name"] for r in of_type(log, "raycast")] == ["q0", "q1", "q2", "q4", "q5"]


def test_a_removal_ends_the_delivery_but_not_the_listing(physsim):
    script = [
        {"on": "trigger_enter", "self": "zone", "other": "a", "do": "remove", "body": "$other"},
        {"on": "trigger_enter", "do": "log"},
    ]
    log = physsim.log(weightless(zone(), ball("a"), ball("b", x=3), script=script))
    assert [r["b"] for r in of_type(log, "trigger_enter")] == ["a", "b"]
    assert [c[2:] for c in callbacks(log)] == [("zone", "b"), ("b", "zone")]


def test_once_is_spent_only_when_its_condition_holds(physsim):
    past = {"body": "$other", "relative_to": "$self", "position": [{"min": 2.5}, None, None]}
    script = [{"on": "trigger_stay", "self": "zone", "once": True, "if": past, "do": "log"}]
    scene = weightless(zone(position=[1, 0, 0]), ball("ball", velocity=[60, 0, 0]), frames=8)
    log = physsim.log({**scene, "script": script})
    assert callbacks(log) == [(4, "trigger_stay", "zone", "ball")]
    assert not of_type(log, "trigger_stay")


def test_spawned_bodies_have_handlers_too(physsim):
    script = [
        {"frame": {"from": 1, "every": 2}, "do": "spawn", "body": ball("shot")},
        {"on": "trigger_enter", "self": "shot*", "do": "remove", "body": "$self"},
    ]
    expect = [
        {"event": "trigger_enter", "between": ["zone", "shot*"], "count": 3},
        {"body": "shot*", "exists": False},
    ]
    physsim.log(weightless(zone(), frames=6, script=script, expect=expect))


def test_colliders_can_be_attached_changed_and_removed(physsim):
    arm = sphere(name="arm", offset=[-20, 0, 0])
    script = [
        {"frame": 1, "do": "attach", "body": "ball", "collider": arm},
        {"frame": 3, "do": "set", "collider": "ball.arm", "mask": 0},
        {"frame": 5, "do": "set", "body": "ball", "mask": 1},
        {"frame": 7, "do": "remove", "collider": "ball.arm", "exit_events": True},
        {"on": "trigger_exit", "self": "ball.arm", "do": "log"},
    ]
    log = physsim.log(weightless(zone(), ball("ball", x=20), frames=9, script=script))
    events = [(r["frame"], r["b"]) for r in of_type(log, "trigger_enter", "trigger_exit")]
    assert events == [(frame, "ball.arm") for frame in (2, 4, 6, 8)]
    assert callbacks(log)[0] == (4, "trigger_exit", "ball.arm", "zone")


def test_gravity_and_damping_can_be_set(physsim):
    script = [
        {"do": "set", "gravity": [1, 0, 6]},
        {"do": "set", "gravity": [0, None, None]},
        {"do": "set", "body": "slow", "linear_damping": 1, "gravity_scale": 0},
    ]
    expect = [
        {"body": "free", "velocity": [0, 0, 6]},
        {"body": "slow", "velocity": [0.368, 0, 0], "tolerance": 0.005},
    ]
    bodies = ball("free"), ball("slow", y=5, velocity=[1, 0, 0])
    physsim.log(weightless(*bodies, frames=60, script=script, expect=expect))


def test_a_joint_made_by_the_script_breaks_and_is_heard(physsim):
    rope = {"name": "rope", "type": "ball", "a": "ball", "break_force": 15}
    script = [
        {"do": "join", "joint": rope},
        {"frame": 30, "do": "set", "body": "ball", "mass": 2},
        {"on": "joint_break", "self": "ball", "do": "log"},
    ]
    expect = [
        {"joint": "rope", "frame": 29, "force": 9.81, "tolerance": 0.05},
        {"joint": "rope", "exists": False},
        {"event": "joint_break", "between": ["rope", "*"], "first": {"min": 31, "max": 33}},
    ]
    log = physsim.log({"frames": 40, "bodies": [ball("ball")], "script": script, "expect": expect})
    assert [c[1:] for c in callbacks(log)] == [("joint_break", "ball", "")]


FIELD = {"shape": "heightfield", "heights": [[0, 0], [0, 0]]}
SHEET = {"shape": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 0, 1]], "triangles": [[0, 1, 2]]}
FAR = {"relative_to": "far"}


@pytest.mark.parametrize(
    "operation, cause",
    [
        ({"do": "attach", "body": "$self", "collider": FIELD}, "a heightfield cannot be dynamic"),
        ({"do": "set", "body": "$other", "type": "dynamic"}, "a heightfield cannot be dynamic"),
        ({"do": "attach", "body": "$self", "collider": SHEET}, "an open mesh has no volume"),
        ({"do": "set", "body": "ball", "trigger": False}, "an open mesh has no volume"),
        ({"do": "set", "body": "ball", "rotation": [None, 0, 0, 0]}, "a quaternion cannot be zero"),
        ({"do": "set", "body": "far", "position": [None, 0, 0]}, "the body's position passes"),
        ({"do": "spawn", "body": {"name": "x"}, **FAR}, 'the position of "x" passes'),
        ({"do": "raycast", "direction": [1, 0, 0], **FAR}, "the query's origin passes"),
        ({"do": "join", "joint": {"type": "ball", "a": "far"}}, 'an anchor of "joint-0" passes'),
    ],
)
def test_what_only_the_run_can_refuse_is_explained(physsim, operation, cause):
    parts = [sphere(), {**SHEET, "trigger": True}]
    bodies = [
        {"name": "ball", "type": "dynamic", "density": 2, "colliders": parts},
        {"name": "land", "collider": FIELD},
        ball("far", x=1e6, velocity=[60, 0, 0]),
    ]
    handler = {"on": "collision_enter", "self": "ball", **operation}
    physsim.write("scene.json", weightless(*bodies, script=[handler]))
    done = physsim("run", "scene.json", status=3)
    assert f"script[0]: stopped at frame 1: {cause}" in done.stderr


@pytest.mark.parametrize(
    "operation, cause",
    [
        ({"do": "spawn", "body": {"name": "dust"}}, "limit of 2000000 bodies"),
        ({"do": "raycast", "origin": [0, 99, 0], "direction": [0, 0, 0]}, "10000000 queries"),
    ],
)
def test_handlers_without_end_hit_a_limit(physsim, operation, cause):
    # Each copy of the grid is within the limit alone, and the run as a whole is not.
    size = 2_000_000 if operation["do"] == "spawn" else 10_000_000
    grid = {"count": [size // 1000 - 1, 1, 1000], "step": [0, 0, 0]}
    small = {"count": [2000, 1, 1], "step": [0, 0, 0]}

    def handler(copies):
        where = operation.get("body")
        made = {"body": {**where, "grid": copies}} if where else {"grid": copies}
        return {"on": "trigger_stay", **operation, **made}

    scene = weightless(zone(), ball("ball"), script=[handler(small), handler(grid)])
    physsim.write("scene.json", {**scene, "log": {"queries": False}})
    done = physsim("run", "scene.json", "-o", "out.log", status=3)
    assert "script[1]: stopped at frame 2" in done.stderr and cause in done.stderr
    assert physsim.read("out.log").splitlines()[-1].startswith("1 trigger_enter zone ball")


def test_too_many_handler_operations_stop_the_run(physsim):
    crowd = ball("ball", collider=box(1, 1, 1, trigger=True))
    crowd["grid"] = {"count": [100, 1, 1], "step": [0.001, 0, 0]}
    script = [{"on": "trigger_enter", "once": False, "do": "remove", "body": "gone"}] * 1100
    scene = weightless(crowd, {"name": "gone"}, script=[{"do": "remove", "body": "gone"}, *script])
    physsim.write("scene.json", scene)
    done = physsim("run", "scene.json", status=3)
    assert "frame 1: more than the limit of 10000000 handler operations" in done.stderr
