"""Expectations: each kind holds when it should, and fails with a message when it should not."""

import json

import pytest
from driver import ball, box, drop, sphere, weightless, zone

# Two balls move at 1 m a frame. `near` is in the zone at frames 2 to 6, and `gone` leaves at 4.
SCENE = weightless(
    zone(2.25),
    ball("near", x=-4, velocity=[60, 0, 0], rotation=[0, 0.6, 0, 0.8]),
    ball("far", y=20, velocity=[0, 36, 48]),
    ball("gone", y=-20),
    frames=10,
    script=[
        {"frame": 4, "do": "remove", "body": "gone"},
        {"do": "raycast", "name": "hit", "origin": [0, 9, 0], "direction": [0, -1, 0]},
        {"do": "raycast", "name": "miss", "origin": [9, 9, 0], "direction": [0, -1, 0]},
    ],
    log={"events": False, "queries": False, "bodies": []},
)
ENTER = {"event": "trigger_enter", "between": ["zone", "near"]}
ALL = {"from": 0, "to": 10}

HOLDING = [
    {**ENTER, "count": 1, "first": 2, "normal": [-1, 0, 0], "penetration": 0.75},
    {**ENTER, "between": ["n*", "zone"], "normal": [1, 0, 0]},
    {**ENTER, "frame": {"from": 3}, "count": 0},
    {**ENTER, "between": ["zone", "far"], "count": {"max": 1}, "first": 99},
    {"event": "trigger_stay", "count": 4},
    {"event": "trigger_stay", "frame": {"from": 2, "every": 2}, "count": 2, "first": 4},
    {"body": "near", "position": [6, None, {"min": 0, "max": 0}], "asleep": False},
    {"body": "near", "rotation": [0, -0.6, 0, -0.8]},
    {"body": "*ar", "frame": ALL, "speed": 60},
    {"body": "*ar", "frame": ALL, "take": "max", "position": [6, 26, 8]},
    {"body": "*ar", "frame": ALL, "take": "min", "position": [-4, 0, 0]},
    {"body": "far", "relative_to": "near", "position": [-6, 26, 8]},
    {"body": "near", "position": [6.4, 0, 0], "tolerance": 0.5},
    {"body": "zone", "speed": 0},
    {"body": "gone", "exists": False},
    {"body": "gone", "frame": {"to": 3}, "exists": True},
    {"query": "hit", "count": 1, "hit": "z*", "distance": 6.75, "point": [0, 2.25, 0]},
    {"query": "miss", "count": 0},
    {"query": "*", "count": {"max": 1}},
]

FAILING = [
    ({**ENTER, "count": 2, "tolerance": 5}, "count is 1, expected 2"),
    ({**ENTER, "first": 3, "tolerance": 5}, "first is 2, expected 3"),
    ({**ENTER, "normal": [1, 0, 0]}, "normal is [-1, 0, 0], expected [1, 0, 0] within 0.001"),
    ({**ENTER, "between": ["zone", "far"]}, "there is no such event"),
    ({**ENTER, "count": {"min": 2, "max": 3}}, "expected 2 to 3"),
    ({"event": "trigger_stay", "count": 0}, "count is 4"),
    ({"body": "*", "frame": ALL, "position": [{"max": 2.5}, None, None]}, "frame 7 (near)"),
    ({"body": "near", "speed": {"max": 59.9995}}, "speed is 60, expected at most 59.9995"),
    ({"body": "near", "rotation": [0, -0.6, 0, 0.8]}, "rotation is [0, 0.6, 0, 0.8]"),
    ({"body": "near", "grounded": True}, "grounded is false, expected true"),
    ({"body": "*ar", "frame": ALL, "take": "min", "speed": 1}, "the least speed is 60"),
    ({"body": "gone", "speed": 0}, "selects nothing"),
    ({"body": "gone", "frame": ALL, "exists": False}, "at frame 0: exists is true"),
    ({"body": "gone", "frame": ALL, "exists": True}, "at frame 4: exists is false"),
    ({"body": "far", "relative_to": "gone", "speed": 60}, "selects nothing"),
    ({"query": "hit", "hit": "near"}, 'hit is "zone", expected "near"'),
    ({"query": "*", "distance": 6.75}, "(miss): there is no distance"),
    ({"query": "hit", "frame": 1, "count": 0}, "at frame 1: selects nothing"),
]


def test_expectations_that_hold_whatever_is_logged(physsim):
    log = physsim.log({**SCENE, "expect": HOLDING})
    assert [record["type"] for record in log] == ["header", "end"]


@pytest.mark.parametrize("entry, message", FAILING)
def test_an_expectation_that_fails(physsim, entry, message):
    text = physsim.write("scene.json", {**SCENE, "expect": [HOLDING[0], entry]}).read_text()
    line = text[: text.rindex("\n  {")].count("\n") + 2
    done = physsim("run", "scene.json", status=1)
    assert done.stderr.startswith(f"scene.json:{line}:3: expect[1]: ")
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert done.stdout.splitlines()[-1].startswith("10 end")


def test_a_copy_of_an_unlisted_grid_of_queries_can_be_selected(physsim):
    grid = {"count": [7, 3, 500], "step": [1, 2, 0.01]}
    rays = {"do": "raycast", "name": "ray", "origin": [0, 11, 0], "direction": [0, -1, 0]}
    # 9,000 is 5 + 7 * (1 + 3 * 428).
    expect = [
        {"query": "ray-9000", "point": [5, 10, 4.28], "distance": 3},
        {"query": "*-10499", "point": [6, 10, 4.99], "distance": 5},
    ]
    for entry in expect:
        scene = weightless(zone(), script=[{**rays, "grid": grid}], expect=[entry])
        physsim.log({**scene, "log": {"queries": False}})


def test_a_bound_admits_the_float_that_it_names(physsim):
    exactly = {"min": 0.1, "max": 0.1}
    expect = [{"body": "ball", "position": [exactly, 0.7, 0], "tolerance": 0}]
    physsim.log(weightless(ball("ball", 0.1, 0.7), expect=expect))


def test_expectations_keep_to_the_scenes_own_frames(physsim):
    physsim.write("scene.json", {**SCENE, "expect": HOLDING})
    assert physsim("run", "scene.json", "--frames", 20).stderr == ""
    assert "were not checked" in physsim("run", "scene.json", "--frames", 3).stderr
    physsim.write("scene.json", {**SCENE, "expect": [{**ENTER, "first": 1}]})
    physsim("run", "scene.json", "--frames", 3, status=1)


def judge(physsim, scene, entry, message):
    """The entry holds if `message` is empty, and otherwise fails with it."""
    physsim.write("scene.json", {**scene, "expect": [entry]})
    said = physsim("run", "scene.json", status=1 if message else 0).stderr
    assert message in said and "warning" not in said


# At 1 m a frame, `one` enters the zone at frame 2 by 0.75 m, and `two` at frame 5 by 0.25 m.
TWO_ENTER = weightless(
    zone(2.25),
    ball("one", x=-4, velocity=[60, 0, 0]),
    ball("two", y=1.5, z=-7.5, velocity=[0, 0, 60]),
    frames=6,
    script=[
        {"on": "trigger_enter", "self": "zone", "do": "log"},
        {"on": "trigger_enter", "self": "two", "do": "log"},
        {"do": "raycast", "name": "ray", "origin": [-9, 0, 0], "direction": [1, 0, 0], "all": True},
        {"do": "raycast", "name": "miss", "origin": [-9, 9, 0], "direction": [1, 0, 0]},
    ],
)
ANY = {"event": "trigger_enter", "between": ["zone", "*"]}
HEARD = {"callback": "trigger_enter"}


@pytest.mark.parametrize(
    "entry, message",
    [
        ({**ANY, "penetration": {"min": 0.2}}, ""),
        ({**ANY, "penetration": 0.75}, "at frame 5 (zone, two): penetration is 0.25"),
        ({**ANY, "penetration": 0.75, "count": 2}, "penetration is 0.25"),
        ({**ANY, "penetration": 0.75, "first": 2}, ""),
        ({**ANY, "penetration": 0.75, "nth": 1}, ""),
        ({**ANY, "penetration": 0.25, "nth": 2, "at": 5, "first": 2, "count": 2}, ""),
        ({**ANY, "penetration": 0.75, "nth": 2}, "match 2: penetration is 0.25"),
        ({**ANY, "nth": 3}, "there is no match 3, only 2"),
        ({**ANY, "nth": 3, "count": {"max": 5}}, "there is no match 3"),
        ({**ANY, "at": {"max": 4}, "tolerance": 9}, "frame is 5, expected at most 4"),
        ({**ANY, "take": "max", "penetration": 0.75, "at": 5, "count": 2}, ""),
        ({**ANY, "take": "min", "penetration": 0.25, "first": 2}, ""),
        ({**ANY, "take": "min", "penetration": 0.75}, "5 (zone, two): the least penetration is"),
        ({**ANY, "count": 1}, "count is 2, expected 1; one too many at frame 5 (zone, two)"),
        ({**ANY, "between": ["one", "two"], "take": "max", "at": 1}, "there is no such event"),
        ({**HEARD, "count": 3}, ""),
        ({**HEARD, "self": "zone", "other": "two", "count": 1, "normal": [0, 0, -1]}, ""),
        ({**HEARD, "self": "two", "first": 5, "normal": [0, 0, 1]}, ""),
        ({**HEARD, "self": "one"}, 'heard by "one" from "*": there is no such callback'),
        ({**HEARD, "other": "one", "count": 0}, "count is 1"),
        ({"query": "ray", "hit": "one", "distance": 4.5, "count": 2}, ""),
        ({"query": "ray", "nth": 2, "hit": "zone", "distance": 6.75}, ""),
        ({"query": "ray", "nth": 2, "hit": "one"}, 'hit 2: hit is "zone"'),
        ({"query": "ray", "nth": 3, "hit": None}, ""),
        ({"query": "ray", "nth": 3, "distance": {"min": 0}}, "hit 3: there is no distance"),
        ({"query": "ray", "hit": None}, 'hit is "one", expected a miss'),
        ({"query": "miss", "hit": None}, ""),
        ({"query": "miss", "hit": "*"}, "there is no hit"),
        ({"query": "*", "take": "max", "count": 2}, ""),
        ({"query": "*", "take": "min", "count": 2}, "(miss): the least count is 0"),
        ({"body": "one", "take": "min", "position": [-4, 0, 0]}, ""),
        ({"body": "*", "take": "min", "position": [-4, 0, -7]}, "at frame 0 (two): the least"),
    ],
)
def test_every_match_or_the_one_that_is_named(physsim, entry, message):
    judge(physsim, TWO_ENTER, entry, message)


def test_the_top_speed_of_a_fall_is_not_its_last(physsim):
    """3.5 m of free fall give 8.3 m/s."""
    judge(physsim, drop(), {"body": "ball", "take": "max", "speed": 8.3, "tolerance": 0.2}, "")
    judge(physsim, drop(), {"body": "ball", "take": "max", "speed": {"max": 1}}, "greatest speed")


def shot(y):
    parts = [sphere(name="tip"), box(0.1, 0.1, 0.1, offset=[9, 0, 0])]
    return {"name": "shot", "type": "dynamic", "position": [0, y, 0], "colliders": parts}


# Only the second shot is in the zone and under the ray. `shot#9` is no spawn, whatever its name.
SPAWNS = weightless(
    zone(1),
    ball("shot#9", y=-50),
    ball("bob", y=70),
    script=[
        {"frame": 0, "do": "spawn", "body": shot(30)},
        {"frame": 1, "do": "spawn", "body": shot(1)},
        {"frame": {"to": 1}, "do": "join", "joint": {"name": "pin", "type": "ball", "a": "bob"}},
        {"frame": 2, "do": "remove", "joint": "pin"},
        {"frame": 3, "do": "remove", "body": "shot"},
        {"frame": 2, "do": "raycast", "name": "ray", "origin": [0, 9, 0], "direction": [0, -1, 0]},
    ],
)


@pytest.mark.parametrize(
    "entry, message",
    [
        ({"body": "shot", "frame": 2, "position": [0, {"min": 0}, 0]}, ""),
        ({"body": "shot", "frame": 2, "position": [0, 30, 0]}, "(shot#2): position is [0, 1, 0]"),
        ({"body": "*ot", "frame": 2, "position": [0, 30, 0]}, "(shot#2)"),
        ({"body": "shot#2", "position": [0, 1, 0]}, ""),
        ({"body": "shot", "exists": False}, "(shot#2): exists is true"),
        ({"joint": "pin", "exists": False}, "(pin#2): exists is true"),
        ({"event": "trigger_enter", "between": ["zone", "shot"], "count": 0}, "count is 1"),
        ({"event": "trigger_enter", "between": ["shot.tip", "*"], "count": 0}, "count is 1"),
        ({"event": "trigger_enter", "between": ["zone", "shot#2.tip"], "count": 1}, ""),
        ({"event": "trigger_enter", "between": ["bob", "shot#2"], "count": 0}, ""),
        ({"query": "ray", "hit": "shot.tip"}, ""),
    ],
)
def test_a_name_covers_its_later_spawns(physsim, entry, message):
    judge(physsim, SPAWNS, entry, message)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_bound_on_a_rotation_cannot_be_met_by_negating_it(physsim, sign):
    scene = weightless(ball("top", rotation=[0.6 * sign, 0, 0, 0.8 * sign]))
    for more in ({}, {"take": "max"}):
        for x, message in (({"max": 0.1}, "rotation is"), ({"max": 0.7}, ""), ({"min": 0.5}, "")):
            entry = {"body": "top", "rotation": [x, None, None, None], **more}
            judge(physsim, scene, entry, message)


def test_a_short_run_reports_what_no_later_frame_could_mend(physsim):
    beyond = [{**ANY, "count": 0}, {"body": "one", "take": "max", "speed": {"max": 1}}]
    short = [{**ANY, "count": 2}, {"body": "one", "take": "max", "position": [2, 0, 0]}]
    physsim.write("scene.json", {**TWO_ENTER, "expect": beyond + short})
    said = physsim("run", "scene.json", "--frames", 3, status=1).stderr
    assert "expect[0]" in said and "expect[1]" in said and "2 of 4 expectations" in said


@pytest.mark.parametrize(
    "entry", [{**ANY, "nth": 0}, {**ANY, "nth": 1, "take": "max"}, {**HEARD, "impulse": 1},
              {"query": "ray", "hit": "one", "take": "max"}, {"body": "one", "nth": 1}]
)
def test_an_entry_that_means_nothing_is_refused(physsim, entry):
    physsim.write("scene.json", {**TWO_ENTER, "expect": [entry]})
    assert "expect[0]" in physsim("validate", "scene.json", status=2).stderr


def test_pack_keeps_every_kind_of_entry(physsim):
    expect = [
        {"query": "ray", "nth": 2, "hit": None},
        {**HEARD, "self": "zone", "other": "two", "at": 1, "known_failure": "late"},
    ]
    for golden in ("none", {"tolerance": 0.5}):
        scene = {**TWO_ENTER, "expect": expect, "golden": golden}
        packed = json.loads(physsim("pack", physsim.write("scene.json", scene)).stdout)
        assert (packed["expect"], packed["golden"]) == (expect, golden)
