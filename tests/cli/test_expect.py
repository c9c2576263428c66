"""Expectations: each kind holds when it should, and fails with a message when it should not."""

import pytest
from driver import ball, weightless, zone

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
