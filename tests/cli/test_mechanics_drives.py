"""Drives, generic joints and gears, over sizes, masses and stiffnesses."""

import math

import pytest
from driver import box, sphere
from physics import WEIGHTLESS, always, dynamic, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def only(index, value, others=None):
    return [value if i == index else others for i in range(3)]


def turn(axis, degrees):
    return {"axis": axis, "degrees": degrees}


@pytest.mark.parametrize("mass", [0.01, 1, 1000])
@pytest.mark.parametrize("hz", [0.5, 2])
def test_an_undamped_drive_keeps_its_period_and_its_swing(physsim, mass, hz):
    drive = {"target": 0.5, "stiffness": mass * (2 * math.pi * hz) ** 2}
    physsim.log({"frames": 300, "world": WEIGHTLESS, "bodies": [
        dynamic("b", [0, 0, 0], sphere(0.2), mass=mass),
    ], "joints": [{"type": "slider", "a": "b", "axis": [1, 0, 0], "drive": drive}], "expect": [
        {"body": "b", "frame": 240, "position": [0, 0, 0], "tolerance": 0.01},
        {"body": "b", "frame": round(240 + 30 / hz), "position": [1, 0, 0], "tolerance": 0.01}]})


@pytest.mark.parametrize("kind", ["hinge", "ball", "generic"])
@pytest.mark.parametrize("mass, half", [(0.01, 0.05), (1, 0.5), (500, 2)])
@pytest.mark.parametrize("stiffness", [1e2, 1e5, 1e9, 1e20])
def test_a_stiff_drive_settles_at_its_target(physsim, kind, mass, half, stiffness):
    inertia = mass * 4 * half * half / 3
    law = {"stiffness": stiffness * inertia, "damping": 20 * inertia}
    joint = {
        "hinge": {"axis": [0, 0, 1], "drive": law | {"target": 120}},
        "ball": {"axis": [1, 0, 0], "drive": law | {"target": turn([0, 0, 1], 120)}},
        "generic": {"angular": only(2, {"drive": law | {"target": 120}})},
    }[kind]
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [
        dynamic("arm", [half, 0, 0], box(half, half / 10, half / 10), mass=mass),
    ], "joints": [{"type": kind, "a": "arm", "anchor": [0, 0, 0], **joint}], "expect": [
        {"body": "arm", "position": [-half / 2, half * 3 ** 0.5 / 2, 0], "speed": 0,
         "tolerance": 0.005 * half}]})


@pytest.mark.parametrize("axis", [[1, 0, 0], [0, 1, 0], [0.6, 0, 0.8], [0.48, 0.6, 0.64]])
@pytest.mark.parametrize("stiffness", [1e3, 1e8])
def test_a_balls_drive_caps_the_length_of_its_torque(physsim, axis, stiffness):
    """A ball of inertia 0.1 gains 1 rad/s in a second from 0.1 N m, about any axis."""
    drive = {"target": turn(axis, 90), "stiffness": stiffness, "max_force": 0.1}
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [dynamic("b", [0, 0, 0], sphere())],
                 "joints": [{"type": "ball", "a": "b", "drive": drive}],
                 "expect": [{"body": "b", "angular_velocity": axis, "tolerance": 0.01}]})


@pytest.mark.parametrize("motor, left", [(0, 6), (3, 9), (-2, 4)])
def test_a_capped_drive_and_a_motor_add_up(physsim, motor, left):
    joint = {"type": "slider", "a": "b", "axis": [1, 0, 0],
             "drive": {"target": 100, "stiffness": 1e6, "max_force": 6},
             "motor": {"speed": math.copysign(50, motor), "max_force": abs(motor)}}
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [dynamic("b", [0, 0, 0], sphere())],
                 "joints": [joint],
                 "expect": [{"body": "b", "velocity": [left, 0, 0], "tolerance": 0.01}]})


@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_a_drive_with_damping_alone_runs_at_its_speed(physsim, kind):
    physsim.log({"frames": 200, "world": WEIGHTLESS, "bodies": [dynamic("b", [0, 0, 0], sphere())],
                 "joints": [{"type": kind, "a": "b", "drive": {"speed": 4, "damping": 5}}],
                 "expect": [{"body": "b", "angular_velocity": [0, 4, 0], "tolerance": 0.001}]})


@pytest.mark.parametrize("kind", ["hinge", "generic"])
def test_a_limit_stops_a_drive(physsim, kind):
    axis = {"limits": [-10, 30], "drive": {"target": 90, "stiffness": 1e5, "damping": 10}}
    joint = axis | {"axis": [0, 0, 1]} if kind == "hinge" else {"angular": only(2, axis)}
    physsim.log({"frames": 60, "bodies": [dynamic("arm", [0.5, 0, 0], box(0.5, 0.05, 0.05))],
                 "joints": [{"type": kind, "a": "arm", "anchor": [0, 0, 0], **joint}], "expect": [
        always("arm", position=[None, within(-0.1, 0.26), 0], tolerance=0.001),
        {"body": "arm", "position": [0.433, 0.25, 0], "tolerance": 0.003}]})


@pytest.mark.parametrize("links", [3, 8])
@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_a_driven_arm_sags_by_its_load_over_its_stiffness(physsim, links, kind):
    """The joint that has n links of 1 kg and 0.4 m beyond it bears 0.2 g n^2."""
    stiffness = 2e4
    bodies = [dynamic(f"l{i}", [0.4 * i + 0.2, 0, 0], box(0.2, 0.03, 0.03)) for i in range(links)]
    joints = [{"type": kind, "a": f"l{i}", "anchor": [0.4 * i, 0, 0], "axis": [0, 0, 1],
               "drive": {"stiffness": stiffness, "damping": 1000}}
              | ({"b": f"l{i - 1}"} if i else {}) for i in range(links)]
    sag = sum(0.2 * G * n * n / stiffness * (0.4 * n - 0.2) for n in range(1, links + 1))
    physsim.log({"frames": 180, "bodies": bodies, "joints": joints, "expect": [
        {"body": f"l{links - 1}", "position": [None, -sag, 0], "tolerance": 0.03 * sag}]})


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("others", ["locked", "one free", "both free"])
def test_a_generic_joint_lets_a_free_axis_turn_for_ever(physsim, axis, others):
    angular = only(axis, {}, {} if others == "both free" else None)
    angular[(axis + 1) % 3] = None if others == "locked" else {}
    spin = [7 * part for part in AXES[axis]]
    body = dynamic("b", [0, 0, 0], sphere(), angular_velocity=spin)
    physsim.log({"frames": 120, "bodies": [body],
                 "joints": [{"type": "generic", "a": "b", "angular": angular}], "expect": [
        always("b", angular_velocity=spin, position=[0, 0, 0], tolerance=0.002)]})


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("others", [None, {}])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_generic_joint_stops_at_each_limit(physsim, axis, others, sign):
    push = [3 * sign * part for part in AXES[axis]]
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        dynamic("b", [0, 0, 0], sphere(), velocity=push, angular_velocity=push),
    ], "joints": [{"type": "generic", "name": "j", "a": "b",
                   "linear": only(axis, {"limits": [-0.2, 0.5]}, others),
                   "angular": only(axis, {"limits": [-40, 100]}, others)}], "expect": [
        {"joint": "j", "linear": only(axis, 0.5 if sign > 0 else -0.2, 0), "tolerance": 0.001},
        {"joint": "j", "angular": only(axis, 100 if sign > 0 else -40, 0), "tolerance": 0.1},
        {"body": "b", "speed": 0, "angular_velocity": [0, 0, 0], "tolerance": 0.001}]})


@pytest.mark.parametrize("joints", [1, 2])
@pytest.mark.parametrize("mass", [1, 100])
def test_a_generic_joint_with_nothing_free_is_a_weld(physsim, joints, mass):
    """Two between the same bodies make a loop."""
    physsim.log({"frames": 120, "bodies": [
        dynamic("post", [0, 0, 0], box(0.3, 0.3, 0.3), mass=mass),
        dynamic("arm", [1, 0, 0], box(0.5, 0.1, 0.1)),
    ], "joints": [{"type": "generic", "a": "post"}] + [
        {"type": "generic", "a": "arm", "b": "post", "anchor": [0.5, 0, 0.1 * i]}
        for i in range(joints)
    ], "expect": [always("arm", position=[1, 0, 0], tolerance=0.005)]})


def geared(ratio, first=None, second=None):
    return [{"type": "hinge", "name": "ha", "a": "a", "axis": [0, 0, 1], **(first or {})},
            {"type": "hinge", "name": "hb", "a": "b", "axis": [0, 0, 1], **(second or {})},
            {"type": "gear", "name": "gear", "joints": ["ha", "hb"], "ratio": ratio}]


@pytest.mark.parametrize("ratio", [-50, -1, 0.02, 3])
@pytest.mark.parametrize("mass", [0.01, 1, 100])
def test_a_torque_turns_both_gears_by_their_inertia_at_its_shaft(physsim, ratio, mass):
    spin = 0.5 / (0.1 + 0.1 * mass * ratio * ratio) / max(1, 0.1 * abs(ratio))
    torque = spin * (0.1 + 0.1 * mass * ratio * ratio)
    physsim.log({"frames": 60, "bodies": [
        dynamic("a", [0, 0, 0], sphere()), dynamic("b", [2, 0, 0], sphere(), mass=mass),
    ], "joints": geared(ratio, {"motor": {"speed": 1000, "max_force": torque}}), "expect": [
        {"body": "a", "angular_velocity": [0, 0, spin], "tolerance": 0.01 * spin},
        {"body": "b", "angular_velocity": [0, 0, spin * ratio],
         "tolerance": 0.01 * spin * abs(ratio)}]})


def test_small_bobs_on_long_geared_arms_balance(physsim):
    """Geared to turn alike, a bob to the left holds up one to the right, each on a 1 m arm."""
    physsim.log({"frames": 120, "bodies": [
        dynamic("a", [1, 0, 0], sphere(0.02)), dynamic("b", [4, 0, 0], sphere(0.02)),
    ], "joints": geared(1, {"anchor": [0, 0, 0]}, {"anchor": [5, 0, 0]}), "expect": [
        always("a", position=[1, 0, 0], tolerance=0.002),
        {"joint": "gear", "frame": 10, "torque": [0, 0, G], "tolerance": 0.05},
        {"joint": "ha", "frame": 10, "force": [0, G, 0], "tolerance": 0.05}]})


@pytest.mark.parametrize("ratio", [-4, 0.25])
def test_a_limit_on_one_gear_stalls_the_other(physsim, ratio):
    physsim.log({"frames": 180, "bodies": [
        dynamic("a", [0, 0, 0], sphere()), dynamic("b", [2, 0, 0], sphere()),
    ], "joints": geared(ratio, {"motor": {"speed": 2, "max_force": 20}}, {"limits": [-30, 30]}),
        "expect": [{"joint": "ha", "angle": 30 / abs(ratio), "tolerance": 0.2},
                   {"joint": "hb", "angle": math.copysign(30, ratio), "tolerance": 0.2}]})


def test_a_train_of_gears_wakes_and_turns_as_one(physsim):
    """A blow of 0.5 N m s is shared by five inertias of 0.1."""
    hinges = [{"type": "hinge", "name": f"h{i}", "a": f"g{i}", "axis": [0, 0, 1]} for i in range(5)]
    gears = [{"type": "gear", "joints": [f"h{i}", f"h{i + 1}"], "ratio": -1} for i in range(4)]
    physsim.log({
        "frames": 120, "bodies": [dynamic(f"g{i}", [2 * i, 0, 0], sphere()) for i in range(5)],
        "joints": hinges + gears,
        "script": [{"frame": 60, "do": "set", "body": "g4", "angular_velocity": [0, 0, 5]}],
        "expect": [{"body": "g*", "frame": 59, "asleep": True},
                   {"body": "g0", "angular_velocity": [0, 0, 1], "tolerance": 0.01}]})


@pytest.mark.parametrize("inertia, status", [([11, 1, 1], 0), ([1, 0.01, 0.95], 0),
                                             ([2e6, 1, 2], 2)])
def test_moments_are_refused_before_they_could_throw_a_joint(physsim, inertia, status):
    physsim.write("scene.json", {"frames": 300, "bodies": [
        dynamic("b", [1, 0, 0], sphere(), inertia=inertia, inertia_rotation=[1, 2, 3, 4]),
    ], "joints": [{"type": "ball", "a": "b", "anchor": [0, 0, 0]}]})
    done = physsim("run", "scene.json", "--paranoid", status=status)
    assert ("bodies[0].inertia: two moments differ" in done.stderr) == (status == 2)


def test_a_drive_whose_cap_is_raised_pulls_no_harder_than_its_law(physsim):
    """5 N/m over 100 N s/m, a metre from the target, is 0.05 m/s."""
    physsim.log({"frames": 12, "world": WEIGHTLESS, "bodies": [dynamic("b", [0, 0, 0], sphere())],
                 "joints": [{"type": "slider", "name": "j", "a": "b",
                             "drive": {"target": 1, "stiffness": 1e6, "max_force": 0.01}}],
                 "script": [{"frame": 5, "do": "set", "joint": "j",
                             "drive": {"target": 1, "stiffness": 5, "damping": 100}}],
                 "expect": [always("b", speed=within(0, 0.051))]})


@pytest.mark.parametrize("links", [1, 3, 6])
@pytest.mark.parametrize("spare", [1.2, 2, 10])
@pytest.mark.parametrize("kind", ["hinge", "ball"])
@pytest.mark.parametrize("stiffness, damping", [(5e3, 500), (1e5, 1e3)])
def test_drives_that_are_strong_enough_bring_an_arm_to_rest(physsim, links, spare, kind, stiffness,
                                                            damping):
    """Each may give `spare` times what the root needs, and the tip is kicked sideways."""
    cap = spare * 0.2 * G * links ** 2
    bodies = [dynamic(f"l{i}", [0.4 * i + 0.2, 0, 0], box(0.2, 0.03, 0.03)) for i in range(links)]
    bodies[-1] |= {"velocity": [0, 0.5, 1], "angular_velocity": [3, 0, 0]}
    joints = [{"type": kind, "a": f"l{i}", "anchor": [0.4 * i, 0, 0], "axis": [0, 0, 1],
               "drive": {"stiffness": stiffness, "damping": damping, "max_force": cap}}
              | ({"b": f"l{i - 1}"} if i else {}) for i in range(links)]
    sag = sum(0.2 * G * n * n / stiffness * (0.4 * n - 0.2) for n in range(1, links + 1))
    physsim.log({"frames": 300, "bodies": bodies, "joints": joints, "expect": [
        {"body": f"l{links - 1}", "position": [None, -sag, 0], "tolerance": 0.001 + 0.05 * sag},
        *[always(f"l{i}", 240, angular_velocity=[0, 0, 0], tolerance=0.02) for i in range(links)]]})


@pytest.mark.parametrize("stiffness", [1e3, 1e4, 1e6])
@pytest.mark.parametrize("kind, target", [("ball", {"axis": [0, 1, 0], "degrees": 90}),
                                          ("hinge", 90)])
def test_a_weak_drive_far_from_its_target_keeps_its_joint_closed(physsim, kind, target, stiffness):
    physsim.log({"frames": 3, "world": {"gravity": [0, 0, 0]}, "bodies": [
        dynamic("b", [1, 0, 0], sphere(0.3), mass=1),
    ], "joints": [{"type": kind, "a": "b", "anchor": [0, 0, 0], "axis": [0, 1, 0],
                   "drive": {"target": target, "stiffness": stiffness, "max_force": 2}}],
        "expect": [always("b", position=[1, 0, None], tolerance=0.0005)]})
