"""Mechanisms that move too fast for the usual sub-steps, or that start against a stop."""

import math

import pytest
from driver import box, of_type, sphere
from physics import WEIGHTLESS, always, dynamic, static, within

pytestmark = pytest.mark.usefixtures("release")


def hinge(a, **keys):
    return {"type": "hinge", "a": a, "anchor": [0, 0, 0], "axis": [0, 1, 0], **keys}


@pytest.mark.parametrize("joint", ["fixed", "ball"])
@pytest.mark.parametrize("spin", [100, 300, 1000])
def test_a_fast_rotor_of_joined_weights_keeps_its_spin(physsim, joint, spin):
    turning = {"angular_velocity": [0, spin, 0], "max_speed": 1000}
    arms = {"a": 0.5, "b": -0.5}
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [
        dynamic("hub", [0, 0, 0], sphere(0.3), mass=5, **turning),
        *[dynamic(name, [arm, 0, 0], sphere(0.1), velocity=[0, 0, -spin * arm], **turning)
          for name, arm in arms.items()],
    ], "joints": [hinge("hub"), *[
        {"type": joint, "a": name, "b": "hub", "anchor": [0.6 * arm, 0, 0]}
        for name, arm in arms.items()],
    ], "expect": [always("a", speed=within(0.49 * spin, 0.51 * spin))]})


@pytest.mark.parametrize("speed", [20, 150])
@pytest.mark.parametrize("arm", [0.2, 1])
def test_a_ball_that_is_shot_round_a_pivot_stays_on_its_circle(physsim, speed, arm):
    log = physsim.log({"frames": 30, "world": WEIGHTLESS, "joints": [hinge("ball")], "bodies": [
        dynamic("ball", [arm, 0, 0], sphere(0.05), velocity=[0, 0, speed]),
    ]}, "--states", 1)
    kept = speed / (1 + 0.4 * (0.05 / arm) ** 2)  # By its angular momentum about the pivot.
    for state in of_type(log, "state")[1:]:
        assert math.hypot(*state["position"]) == pytest.approx(arm, abs=0.002)
        assert math.hypot(*state["velocity"]) == pytest.approx(kept, rel=0.01)


def test_a_body_on_a_slack_rope_from_a_fast_rotor_falls_as_it_would_alone(physsim):
    def heights(spin):
        log = physsim.log({"frames": 20, "log": {"states": 1, "bodies": ["stone"]}, "bodies": [
            dynamic("arm", [1, 0, 0], sphere(0.1), velocity=[0, 0, spin]),
            dynamic("stone", [0, -2, 0], sphere(0.1)),
        ], "joints": [hinge("arm"),
                      {"type": "distance", "a": "stone", "b": "arm", "limits": [0, 100]}]})
        return [state["position"] for state in of_type(log, "state")]

    assert heights(200) == heights(0)


@pytest.mark.parametrize("speed", [30, 140])
@pytest.mark.parametrize("floor", ["static", "kinematic"])
def test_what_a_joint_drags_into_the_floor_stops_the_whole(physsim, speed, floor):
    """The light ball starts at rest, so nothing foresees that it will land."""
    physsim.log({"frames": 10, "bodies": [
        static("floor", [0, -0.5, 0], box(50, 0.5, 50), type=floor),
        dynamic("ball", [0, 0.5, 0], sphere(0.2), mass=0.2),
        dynamic("weight", [0, 2, 0], sphere(0.2), mass=3, velocity=[0, -speed, 0]),
    ], "joints": [{"type": "fixed", "a": "ball", "b": "weight"}], "expect": [
        always("weight", relative_to="ball", position=[0, 1.5, 0], tolerance=0.02),
        always("ball", position=[None, {"min": 0.15}, None])]})


@pytest.mark.parametrize("hub", [0.2, 2, 20])
@pytest.mark.parametrize("speed", [0.16, 2])
def test_a_motor_that_leaves_its_stop_keeps_within_its_force(physsim, hub, speed):
    gain = 10 / (0.4 * hub * 0.2 ** 2 + 0.4 * 0.1 ** 2 + 2 ** 2) / 60
    physsim.log({"frames": 12, "world": WEIGHTLESS, "bodies": [
        dynamic("hub", [0, 0, 0], sphere(0.2), mass=hub), dynamic("load", [2, 0, 0], sphere(0.1)),
    ], "joints": [hinge("hub", limits=[0, 30], motor={"speed": speed, "max_force": 10}),
                  {"type": "fixed", "a": "load", "b": "hub"}], "expect": [
        {"body": "load", "frame": frame, "angular_velocity": [0, min(gain * frame, speed), 0],
         "tolerance": 0.002} for frame in range(1, 13)]})


@pytest.mark.parametrize("far", [0, 1000])
def test_a_door_on_two_hinges_loads_them_with_its_weight_alone(physsim, far):
    """Each bears at most the weight, and 0.4 / 1.6 of it sideways."""
    physsim.log({"frames": 120, "bodies": [
        static("post", [far - 0.13, 0.07, 0.01], box(0.05, 1, 0.05, offset=[-0.0137, 0.0211, 0]),
               type="kinematic", rotation={"axis": [0, 1, 0], "degrees": 31}),
        dynamic("door", [far + 0.4, 0, 0], box(0.4, 1, 0.02), velocity=[0, 0, 0.4]),
    ], "joints": [hinge("door", anchor=[far, 0.8, 0], break_force=100),
                  hinge("door", anchor=[far, -0.8, 0], break_force=100, b="post")],
        "expect": [{"event": "joint_break", "count": 0}]})
