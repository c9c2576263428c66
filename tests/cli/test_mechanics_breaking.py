"""A joint that breaks does not first stop what broke it."""

import pytest
from driver import box, floor, of_type, sphere
from physics import WEIGHTLESS, always, dynamic, sheet, static

pytestmark = pytest.mark.usefixtures("release")
G = 9.81


@pytest.mark.parametrize("hz", [30, 60, 240])
@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize("kind", ["fixed", "hinge", "ball", "slider", "generic"])
def test_a_heavy_body_keeps_its_momentum_through_a_weak_joint(physsim, kind, restitution, hz):
    lost = (1 + restitution) * 5 / 1205
    physsim.log({"frames": hz // 2, "world": WEIGHTLESS | {"hz": hz}, "bodies": [
        dynamic("car", [-3, 0, 0], box(1, 0.5, 0.5), mass=1200, velocity=[20, 0, 0]),
        dynamic("panel", [0, 0, 0], box(0.05, 0.4, 0.4, restitution=restitution), mass=5),
    ], "joints": [{"type": kind, "a": "panel", "break_force": 500}], "expect": [
        {"event": "joint_break", "count": 1},
        {"body": "car", "velocity": [20 * (1 - lost), 0, 0], "tolerance": 0.02}]})


@pytest.mark.parametrize("mass", [5, 100])
def test_a_fall_goes_on_through_a_weak_rope(physsim, mass):
    physsim.log({"frames": 90, "bodies": [dynamic("load", [0, -1, 0], sphere(0.1), mass=mass)],
                 "joints": [{"type": "distance", "a": "load", "anchor_b": [0, 0, 0],
                             "limits": [0, 5], "break_force": 10}],
                 "expect": [{"body": "load", "velocity": [0, -1.5 * G, 0], "tolerance": 0.01}]})


def test_what_a_broken_joint_bore_falls_on_the_next(physsim):
    """Each rope has 2 cm more slack than the last, and all three give way within one step."""
    physsim.log({"frames": 5, "world": WEIGHTLESS, "bodies": [
        dynamic("load", [1, 0, 0], sphere(0.1), mass=10, velocity=[10, 0, 0]),
    ], "joints": [{"type": "distance", "a": "load", "anchor_b": [0, 0, 0],
                   "limits": [0, 1 + 0.02 * i], "break_force": 100} for i in range(1, 4)],
        "expect": [{"event": "joint_break", "count": 3, "at": 1},
                   always("load", velocity=[10, 0, 0], tolerance=0.001)]})


def test_a_gear_that_strips_takes_no_spin(physsim):
    physsim.log({"frames": 5, "world": WEIGHTLESS, "bodies": [
        dynamic("fast", [0, 0, 0], sphere(), mass=10, angular_velocity=[0, 20, 0]),
        dynamic("still", [2, 0, 0], sphere(), mass=10),
    ], "joints": [{"name": "a", "type": "hinge", "a": "fast"},
                  {"name": "b", "type": "hinge", "a": "still"},
                  {"type": "gear", "joints": ["a", "b"], "ratio": 1, "break_torque": 1}],
        "expect": [{"event": "joint_break", "count": 1},
                   {"body": "fast", "angular_velocity": [0, 20, 0], "tolerance": 0.001}]})


def test_a_break_changes_no_bit_of_a_distant_heap(physsim):
    def heap(strength):
        log = physsim.log({"frames": 60, "log": {"states": 1, "bodies": ["b-*"]}, "bodies": [
            floor(),
            dynamic("b", [0, 0.6, 0], box(0.3, 0.2, 0.4), angular_velocity=[9, 3, 5],
                    grid={"count": [2, 3, 1], "step": [0.7, 1.1, 0]}),
            dynamic("load", [9, 9, 0], sphere(0.1)),
        ], "joints": [{"type": "distance", "a": "load", "anchor_b": [9, 9, 0], "limits": [0, 1],
                       "break_force": strength}]})
        return len(of_type(log, "joint_break")), of_type(log, "state")

    (weak_breaks, weak), (strong_breaks, strong) = heap(1), heap(1e6)
    assert (weak_breaks, strong_breaks) == (1, 0) and weak == strong


@pytest.mark.parametrize("ground", [floor(), static("floor", [0, 0, 0], sheet(9))],
                         ids=["box", "mesh"])
def test_a_plate_that_breaks_from_the_floor_stays_on_it(physsim, ground):
    physsim.log({"frames": 90, "bodies": [
        ground, dynamic("plate", [0, 0.05, 0], box(0.5, 0.05, 0.5), mass=2),
        dynamic("crate", [0, 2.4, 0], box(0.3, 0.3, 0.3), mass=50),
    ], "joints": [{"type": "fixed", "a": "plate", "b": "floor", "break_force": 2000}], "expect": [
        {"event": "joint_break", "count": 1},
        always("plate", position=[0, 0.05, 0], tolerance=0.01)]})


@pytest.mark.parametrize("kind", ["static", "kinematic", "dynamic"])
@pytest.mark.parametrize("speed", [10, 50])
def test_a_panel_is_not_knocked_through_the_wall_that_it_was_fixed_to(physsim, kind, speed):
    wall = {"name": "wall", "type": kind, "collider": box(0.05, 2, 2)}
    physsim.log({"frames": 20, "world": WEIGHTLESS, "bodies": [
        wall | ({"mass": 100} if kind == "dynamic" else {}),
        dynamic("panel", [-0.12, 0, 0], box(0.05, 0.3, 0.3), velocity=[speed, 0, 0]),
    ], "joints": [{"type": "fixed", "a": "panel", "b": "wall", "break_force": 50}], "expect": [
        {"event": "joint_break", "count": 1},
        always("panel", relative_to="wall", position=[{"max": -0.095}, None, None])]})


@pytest.mark.parametrize("weakest", [0, 4, 9])
@pytest.mark.parametrize("others", [400, 1500])
def test_a_chain_breaks_at_its_weakest_link_alone(physsim, weakest, others):
    bodies = [dynamic(f"l{i}", [0.3 * (i + 1), 0, 0], sphere(0.1), mass=0.1) for i in range(10)]
    bodies[-1] |= {"mass": 20, "velocity": [2, 0, 0]}
    joints = [{"name": f"j{i}", "type": "ball", "a": f"l{i}", "anchor": [0.3 * i + 0.15, 0, 0],
               "break_force": 300 if i == weakest else others} | ({"b": f"l{i - 1}"} if i else {})
              for i in range(10)]
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": bodies, "joints": joints, "expect": [
        {"event": "joint_break", "count": 1},
        {"body": f"l{weakest}", "velocity": [40 / (20 + 0.1 * (9 - weakest)), 0, 0],
         "tolerance": 0.01}]})


@pytest.mark.parametrize("rule, speed", [({"enabled": False}, -5), ({"restitution": 1}, 5)])
def test_the_modify_callback_is_asked_about_bodies_that_a_break_frees(physsim, rule, speed):
    physsim.log({"frames": 3, "world": WEIGHTLESS, "bodies": [
        static("a", [0, 0, 0], box(1, 0.5, 1, callbacks=True)),
        dynamic("b", [0, 0.72, 0], box(0.2, 0.2, 0.2), mass=10, velocity=[0, -5, 0]),
    ], "joints": [{"type": "fixed", "a": "b", "b": "a", "break_force": 50}],
        "script": [{"do": "pair", "between": ["a", "b"], **rule}],
        "expect": [{"body": "b", "velocity": [0, speed, 0], "tolerance": 0.05}]})


def test_many_weak_posts_spare_their_strong_base(physsim):
    posts = [dynamic(f"p{i}", [0, 1, (i - 29.5) / 6], box(0.05, 0.4, 0.05)) for i in range(60)]
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [
        dynamic("car", [-1.2, 1, 0], box(1, 0.2, 6), mass=1000, velocity=[10, 0, 0]),
        dynamic("base", [0, 0, 0], box(0.5, 0.1, 6), mass=50), *posts,
    ], "joints": [{"type": "fixed", "a": "base", "break_force": 1e5}, *(
        {"type": "fixed", "a": f"p{i}", "b": "base", "break_force": 100 + 5 * i}
        for i in range(60))],
        "expect": [{"event": "joint_break", "count": 60},
                   always("base", position=[0, 0, 0], tolerance=0.005)]})
