"""Limits, motors, chains, welds and springs, over sizes, masses and speeds."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import WEIGHTLESS, always, dynamic, events, heading, shape, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
ABOUT_X = {"axis": [1, 0, 0], "degrees": 90}


def hinge(a, anchor=(0, 0, 0), **keys):
    return {"type": "hinge", "name": a, "a": a, "anchor": anchor, "axis": [0, 0, 1], **keys}


@pytest.mark.parametrize("joint", ["hinge", "ball"])
@pytest.mark.parametrize("mass, half", [(0.01, 0.03), (1, 0.5), (2000, 3)])
@pytest.mark.parametrize("motor, limit", [
    ({"speed": 0.5}, 20), ({"speed": -40}, 45), ({"speed": 200}, 170),
    ({"speed": 3, "max_force": 1e6}, 90)])
def test_a_motor_stalls_at_its_limit(physsim, joint, mass, half, motor, limit):
    """On a ball joint the arm is free to swing within its cone, so only a hinge's must be still."""
    physsim.log({"frames": 120, "bodies": [
        dynamic("arm", [half, 0, 0], box(half, half / 10, half / 10), mass=mass),
    ], "joints": [hinge("arm", type=joint, limits=[-limit, limit], motor=motor) | (
        {"cone": 10} if joint == "ball" else {})], "expect": [
        {"joint": "arm", "frame": {"from": 0}, "angle": within(-limit - 2, limit + 2)},
        {"joint": "arm", "angle": math.copysign(limit, motor["speed"]), "tolerance": 2},
    ] + [{"body": "arm", "speed": 0, "tolerance": 0.03}] * (joint == "hinge")})


@pytest.mark.parametrize("joint", ["slider", "distance"])
@pytest.mark.parametrize("base, mass", [(None, 1), (1, 1000), (1000, 1)])
@pytest.mark.parametrize("speed", [1, 50])
def test_a_ram_stalls_at_its_limit_and_keeps_momentum(physsim, joint, base, mass, speed):
    mount = {"type": "dynamic", "mass": base} if base else {}
    moved = 0.5 * base / (base + mass) if base else 0.5
    physsim.log({"frames": 90, "world": WEIGHTLESS, "bodies": [
        static("base", [0, 0, 0], sphere(0.2), **mount),
        dynamic("ram", [1, 0, 0], sphere(0.2), mass=mass),
    ], "joints": [{"type": joint, "a": "ram", "b": "base", "motor": {"speed": speed}} | (
        {"axis": [1, 0, 0], "limits": [0, 0.5]} if joint == "slider" else {"limits": [1, 1.5]})],
        "expect": [always("ram", relative_to="base", position=[{"max": 1.51}, 0, 0]),
                   {"body": "ram", "position": [1 + moved, 0, 0], "speed": 0, "tolerance": 0.01}]})


@pytest.mark.parametrize("count, tip", [(2, 1), (3, 1), (3, 50), (6, 5)])
@pytest.mark.parametrize("speed", [1, 10])
def test_each_motor_of_an_arm_stalls_at_its_limit(physsim, count, tip, speed):
    physsim.log({"frames": 150, "bodies": [
        dynamic(f"l{i}", [0.5 * i + 0.25, 0, 0], box(0.25, 0.04, 0.04),
                mass=tip if i == count - 1 else 1) for i in range(count)
    ], "joints": [hinge(f"l{i}", [0.5 * i, 0, 0], limits=[-30, 30], motor={"speed": speed})
                  | ({"b": f"l{i - 1}"} if i else {}) for i in range(count)], "expect": [
        {"joint": "*", "frame": {"from": 0}, "angle": within(-32, 32)},
        {"joint": "*", "angle": 30, "tolerance": 2}, {"body": "*", "speed": {"max": 0.03}}]})


@pytest.mark.parametrize("force", [100, 1e4, 1e9])
@pytest.mark.parametrize("speed", [1, 10])
@pytest.mark.parametrize("joint", ["hinge", "slider"])
def test_a_motor_stalls_against_the_floor(physsim, force, speed, joint):
    """The hinged arm's far corner lands when sin a + 0.05 cos a = 0.4."""
    motor = {"speed": -speed, "max_force": force}
    angle = math.asin(0.4 / math.hypot(1, 0.05)) - math.atan(0.05)
    height = 0.4 - 0.5 * math.sin(angle) if joint == "hinge" else 0.05
    physsim.log({"frames": 120, "bodies": [
        floor(), dynamic("arm", [0.5, 0.4, 0], box(0.5, 0.05, 0.05)),
    ], "joints": [hinge("arm", [0, 0.4, 0], motor=motor) if joint == "hinge" else
                  {"type": "slider", "a": "arm", "motor": motor}],
        "expect": [always("arm", position=[None, {"min": 0}, None]),
                   always("arm", 90, position=[None, height, None], tolerance=0.007)]})


@pytest.mark.parametrize("force", [3000, 1e9])
@pytest.mark.parametrize("speed, mass", [(0.2, 1), (5, 1), (1, 200)])
def test_a_press_stalls_on_a_crate(physsim, force, speed, mass):
    physsim.log({"frames": 150, "bodies": [
        floor(), dynamic("crate", [0, 0.1, 0], box(0.1, 0.1, 0.1)),
        dynamic("ram", [0, 0.4, 0], box(0.1, 0.1, 0.1), mass=mass),
    ], "joints": [{"type": "slider", "a": "ram", "motor": {"speed": -speed, "max_force": force}}],
        "expect": [{"body": name, "position": [0, height, 0], "tolerance": 0.01}
                   for name, height in (("crate", 0.1), ("ram", 0.3))]})


@pytest.mark.parametrize("force", [100, 3000])
def test_a_force_presses_a_crate_no_deeper_than_a_weight_would(physsim, force):
    crate = dynamic("crate", [0, 0.1, 0], box(0.1, 0.1, 0.1))
    physsim.log({"frames": 60, "bodies": [floor(), crate],
                 "script": [{"frame": {"from": 1}, "do": "force", "body": "crate",
                             "value": [0, -force, 0]}],
                 "expect": [always("crate", 30, position=[0, 0.1, 0], tolerance=0.001)]})


@pytest.mark.parametrize("joint", ["hinge", "cone", "twist"])
@pytest.mark.parametrize("spin, mass", [(1, 1), (15, 40), (100, 0.1)])
def test_a_limit_is_an_inelastic_stop(physsim, joint, spin, mass):
    keys = {"hinge": {"limits": [-60, 60]}, "twist": {"type": "ball", "limits": [-60, 60]},
            "cone": {"type": "ball", "cone": 60, "axis": [1, 0, 0]}}[joint]
    stop = [0.25, 0.5 * math.sqrt(0.75), 0]
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [dynamic(
        "door", [0.5, 0, 0], box(0.5, 0.02, 1), mass=mass, velocity=[0, spin / 2, 0],
        angular_velocity=[0, 0, spin])], "joints": [hinge("door", **keys)], "expect": [
        {"body": "door", "take": "min", "position": [stop[0], None, 0], "tolerance": 0.02},
        {"body": "door", "position": stop, "speed": 0, "tolerance": 0.03}]})


@pytest.mark.parametrize("mass, speed", [(10, 3), (50, 20), (200, 5), (1000, 10)])
@pytest.mark.parametrize("kind", ["box", "sphere"])
@pytest.mark.parametrize("joint", ["slider", "hinge", "ropes"])
def test_a_landing_on_a_joint_stop_stays_down(physsim, mass, speed, kind, joint):
    joints = {
        "slider": [{"type": "slider", "a": "plate", "limits": [-0.3, 0],
                    "spring": {"hz": 2, "damping": 0.7}}],
        "hinge": [hinge("plate", [-1, 0, 0], limits=[0, 90])],
        "ropes": [{"type": "distance", "a": "plate", "anchor": [x, 0, z], "anchor_b": [x, 2, z],
                   "limits": [0, 2]} for x in (-1, 1) for z in (-1, 1)]}[joint]
    stop = -0.3 * (joint == "slider")
    physsim.log({"frames": 60, "joints": joints, "bodies": [
        dynamic("plate", [0, 0, 0], box(1, 0.05, 1)),
        dynamic("block", [0, 0.5, 0], shape(kind, 0.3), mass=mass, velocity=[0, -speed, 0]),
    ], "expect": [
        {"body": "plate", "take": "min", "position": [None, stop, None], "tolerance": 0.05},
        always("block", 15, position=[None, within(stop + 0.3, stop + 0.5), None])]})


@pytest.mark.parametrize("mass, drop", [(1, 0.3), (100, 5), (0.01, 20)])
def test_a_rope_stops_a_fall_dead(physsim, mass, drop):
    caught = int(60 * math.sqrt(2 * drop / G)) + 2
    physsim.log({"frames": caught + 60, "bodies": [
        dynamic("load", [0, -1, 0], sphere(0.2), mass=mass),
    ], "joints": [{"type": "distance", "a": "load", "limits": [0, 1 + drop]}],
        "expect": [always("load", caught, position=[0, -1 - drop, 0], tolerance=0.01)]})


def chain(count, link, mass, degrees, joint="ball"):
    """Links of 1 kg from a hook at the origin, `degrees` from hanging, and then a weight."""
    def at(length):
        angle = math.radians(degrees)
        return [length * math.sin(angle), -length * math.cos(angle), 0]

    names = [f"l{i}" for i in range(count)] + ["weight"]
    capsule = {"shape": "capsule", "radius": 0.15 * link, "half_height": 0.35 * link, "mask": 0}
    bodies = [dynamic(name, at((i + 0.5) * link), capsule,
                      rotation={"axis": [0, 0, 1], "degrees": degrees})
              for i, name in enumerate(names[:-1])]
    return {"bodies": bodies + [dynamic("weight", at(count * link), sphere(link), mass=mass)],
            "joints": [hinge(name, at(i * link), type=joint) | ({"b": names[i - 1]} if i else {})
                       for i, name in enumerate(names)]}


@pytest.mark.parametrize("count, link, mass", [
    (3, 0.5, 1000), (10, 0.05, 100), (20, 0.2, 1), (20, 0.2, 1000), (40, 0.1, 100), (150, 0.1, 20)])
@pytest.mark.parametrize("degrees, joint", [(0, "ball"), (90, "ball"), (60, "hinge")])
def test_a_loaded_chain_keeps_its_length(physsim, count, link, mass, degrees, joint):
    physsim.log({"frames": 150, **chain(count, link, mass, degrees, joint), "expect": [
        always("weight", position=[None, {"min": -1.02 * count * link}, None])]})


@pytest.mark.parametrize("count, link, mass, degrees", [
    (5, 0.2, 5, 30), (10, 0.1, 100, 45), (10, 0.3, 1000, 20), (30, 0.1, 30, 10)])
def test_a_lamp_on_a_chain_keeps_its_swing(physsim, count, link, mass, degrees):
    """A heavy weight keeps the chain nearly straight, so it is a pendulum; 10% in 10 s."""
    reach = count * link * math.sin(math.radians(degrees))
    physsim.log({"frames": 720, **chain(count, link, mass, degrees), "expect": [
        {"body": "weight", "frame": {"from": 500}, "take": "max", "position": [reach, None, None],
         "tolerance": 0.1 * reach}]})


@pytest.mark.parametrize("count, link, mass, speed", [
    (10, 0.2, 1000, 0.1), (20, 0.1, 50, 0.3), (50, 0.2, 200, 0.5), (5, 0.1, 20, 0.04)])
def test_a_nudged_weight_swings_out(physsim, count, link, mass, speed):
    """The blow's angular momentum about the hook goes into the chain as a whole."""
    length = count * link
    inertia, moment = (mass + count / 3) * length ** 2, (mass + count / 2) * length
    reach = mass * speed * length ** 2 / math.sqrt(inertia * G * moment)
    physsim.log({"frames": 240, **chain(count, link, mass, 0), "script": [
        {"frame": 120, "do": "impulse", "body": "weight", "value": [mass * speed, 0, 0]},
    ], "expect": [{"body": "weight", "take": "max", "position": [reach, None, None],
                   "tolerance": 0.14 * reach}]})


@pytest.mark.parametrize("count, link, mass", [
    (1, 1, 1000), (2, 0.5, 200), (4, 0.5, 50), (4, 0.5, 500), (8, 0.25, 50), (16, 0.25, 1),
    (4, 0.1, 50), (10, 1, 10)])
@pytest.mark.parametrize("joint", [
    {"type": "fixed"}, {"limits": [0, 90]}, {"motor": {"speed": 0}},
], ids=["weld", "limit", "brake"])
def test_a_stiff_arm_stays_level(physsim, count, link, mass, joint):
    names = [f"l{i}" for i in range(count)] + ["tip"]
    bodies = [dynamic(name, [(i + 0.5) * link, 0, 0], box(link / 2, link / 10, link / 10))
              for i, name in enumerate(names)]
    bodies[-1] |= {"mass": mass, "collider": shape("box", 0.4 * link)}
    physsim.log({"frames": 180, "bodies": bodies, "joints": [
        hinge(name, [i * link, 0, 0], **joint) | ({"b": names[i - 1]} if i else {})
        for i, name in enumerate(names)], "expect": [
        {"body": "tip", "position": bodies[-1]["position"],
         "tolerance": 0.02 * (count + 1) * link}]})


@pytest.mark.parametrize("planks", [8, 16, 24, 32])
@pytest.mark.parametrize("mass", [20, 50, 120, 300])
def test_a_bridge_sags_no_further_than_its_length_allows(physsim, planks, mass):
    """It starts as a V, which is as low as its middle gets, but for a chain's 2% of stretch."""
    sag = planks / 4 * (math.sqrt(1.02 ** 2 - math.cos(0.2) ** 2) - math.sin(0.2))
    physsim.log(loaded_bridge(planks, mass) | {
        "expect": [always("load", position=[None, within(0.33 - sag, 0.8), None])]})


@pytest.mark.parametrize("mass", range(125, 1000, 100))
def test_a_bridge_that_snaps_taut_gains_no_energy(physsim, mass):
    """To within that of a centimetre's fall."""
    energies = [0] * 151
    for state in of_type(physsim.log(loaded_bridge(16, mass), "--states", 1), "state"):
        energies[state["frame"]] += (mass if state["body"] == "load" else 1) * (
            9.81 * state["position"][1] + math.hypot(*state["velocity"]) ** 2 / 2)
        if state["body"] != "load":
            spin = state["angular_velocity"][2]
            energies[state["frame"]] += (0.25 ** 2 + 0.03 ** 2) / 6 * spin ** 2
    gain = max(energy - min(energies[:frame + 1]) for frame, energy in enumerate(energies))
    assert gain < 0.01 * 9.81 * mass


def loaded_bridge(planks, mass):
    run, fall = 0.5 * math.cos(0.2), 0.5 * math.sin(0.2)
    knots = [[i * run, fall * abs(i), 0] for i in range(-planks // 2, planks // 2 + 1)]
    bodies = [dynamic(f"p{i}", [(p + q) / 2 for p, q in zip(*knots[i:i + 2])], box(0.25, 0.03, 0.5),
                      rotation={"axis": [0, 0, 1 if 2 * i >= planks else -1],
                                "degrees": math.degrees(0.2)}) for i in range(planks)]
    joints = [hinge(f"p{i}", knots[i]) | ({"b": f"p{i - 1}"} if i else {}) for i in range(planks)]
    joints.append(hinge(f"p{planks - 1}", knots[-1], name="far"))
    return {"frames": 150, "joints": joints,
            "bodies": bodies + [dynamic("load", [0, 0.8, 0], sphere(0.3), mass=mass)]}


@pytest.mark.parametrize("joint", ["fixed", "ball"])
@pytest.mark.parametrize("spin", [20, 60])
def test_a_rotor_with_small_weights_keeps_the_spin_that_its_motor_gave_it(physsim, joint, spin):
    arms = {"a": 0.5, "b": -0.5}
    physsim.log({"frames": 400, "world": WEIGHTLESS, "bodies": [
        dynamic("hub", [0, 0, 0], sphere(0.3), mass=5),
        *[dynamic(name, [arm, 0, 0], sphere(0.1)) for name, arm in arms.items()],
    ], "joints": [
        hinge("hub", [0, 0, 0], name="axle", motor={"speed": spin, "max_force": 20}),
        *[{"type": joint, "a": name, "b": "hub", "anchor": [0.1 * arm, 0, 0]}
          for name, arm in arms.items()],
    ], "script": [{"frame": 200, "do": "set", "joint": "axle", "motor": {"max_force": 0}}],
        "expect": [always("hub", 200, angular_velocity=[0, 0, spin], tolerance=0.02 * spin)]})


@pytest.mark.parametrize("joint", ["hinge", "ball", "distance"])
@pytest.mark.parametrize("radius, spin", [(0.01, 200), (0.05, 60), (0.3, 30), (2, 15), (1, 60)])
def test_a_whirled_weight_keeps_its_speed(physsim, joint, radius, spin):
    speed = radius * spin
    physsim.log({"frames": 600, "world": WEIGHTLESS, "bodies": [dynamic(
        "bob", [radius, 0, 0], sphere(0.2), velocity=[0, speed, 0], angular_velocity=[0, 0, spin]),
    ], "joints": [{"type": joint, "a": "bob"} if joint == "distance" else hinge("bob", type=joint)],
        "expect": [{"body": "bob", "speed": speed, "tolerance": 0.1 * speed}]})


@pytest.mark.parametrize("joint", ["fixed", "ball", "distance"])
@pytest.mark.parametrize("mass, spin", [(1, 3), (1, 30), (100, 10)])
def test_a_free_dumbbell_keeps_its_momentum_and_spin(physsim, joint, mass, spin):
    arms = {"a": mass / (1 + mass), "b": -1 / (1 + mass)}
    log = physsim.log({"frames": 600, "world": WEIGHTLESS, "bodies": [
        dynamic(name, [arm, 0, 0], sphere(0.1), velocity=[0, spin * arm, 2],
                angular_velocity=[0, 0, spin], mass=mass if name == "b" else 1)
        for name, arm in arms.items()], "joints": [{"type": joint, "a": "a", "b": "b"}]})
    a, b = (state["velocity"] for state in of_type(log, "state"))
    assert [(p + mass * q) / (1 + mass) for p, q in zip(a, b)] == pytest.approx([0, 0, 2], abs=0.01)
    assert math.dist(a, b) == pytest.approx(spin, rel=0.05)


@pytest.mark.parametrize("length, bob, degrees", [
    (0.05, 0.005, 60), (0.2, 0.01, 60), (1, 0.02, 60), (0.3, 0.03, 90), (1, 0.1, 170), (10, 1, 5),
    (1, 0.1, 0.7), (1, 0.1, 0.3)])
@pytest.mark.parametrize("joint", ["hinge", "distance"])
def test_a_pendulum_keeps_its_height(physsim, length, bob, degrees, joint):
    x, y = (length * f(math.radians(degrees - 90)) for f in (math.cos, math.sin))
    top = [x, None, None] if degrees < 90 else [None, y, None]
    physsim.log({"frames": 1800, "bodies": [dynamic("bob", [x, y, 0], sphere(bob))],
                 "joints": [hinge("bob") if joint == "hinge" else {"type": joint, "a": "bob"}],
                 "expect": [{"body": "bob", "frame": {"from": 1350}, "take": "max", "position": top,
                             "tolerance": 0.02 * (x if degrees < 90 else length)}]})


@pytest.mark.parametrize("joint", ["slider", "distance", "fixed", "hinge"])
@pytest.mark.parametrize("hz, damping, mass", [(0.5, 0, 100), (5, 0, 0.01), (1, 0.3, 1),
                                               (3, 0.05, 1)])
def test_a_spring_decays_as_its_damping_says(physsim, joint, hz, damping, mass):
    """x = (v / wd) exp(-z w t) sin(wd t), at its largest in the third period."""
    rate = 2 * math.pi * hz
    ring = rate * math.sqrt(1 - damping ** 2)
    frames = range(int(240 * math.pi / ring), int(360 * math.pi / ring))
    peak = max(0.3 / ring * math.exp(-damping * rate * f / 60) * math.sin(ring * f / 60)
               for f in frames)
    keys = {"hinge": hinge("bob", [0, 2, 0]), "slider": {"axis": [1, 0, 0]},
            "distance": {"anchor_b": [-2, 0, 0]}, "fixed": {}}[joint]
    physsim.log({"frames": frames[-1], "world": WEIGHTLESS, "bodies": [dynamic(
        "bob", [0, 0, 0], sphere(0.1), mass=mass, velocity=[0.3, 0, 0],
        angular_velocity=[0, 0, 0.15 * (joint == "hinge")]),
    ], "joints": [{"type": joint, "a": "bob", "spring": {"hz": hz, "damping": damping}} | keys],
        "expect": [{"body": "bob", "frame": {"from": frames[0]}, "take": "max",
                    "position": [peak, None, None], "tolerance": 0.02 * 0.3 / ring}]})


@pytest.mark.parametrize("mass", [0.01, 500])
@pytest.mark.parametrize("ratio", [0.5, 0.98, 1.02, 3])
def test_a_motor_lifts_what_its_force_allows(physsim, mass, ratio):
    rise = (ratio - 1) * G * 2
    physsim.log({"frames": 120, "bodies": [dynamic("lift", [0, 0, 0], sphere(), mass=mass)],
                 "joints": [{"type": "slider", "a": "lift",
                             "motor": {"speed": 100, "max_force": ratio * mass * G}}],
                 "expect": [{"body": "lift", "position": [0, rise, 0],
                             "tolerance": 0.02 * abs(rise)}]})


@pytest.mark.parametrize("count, mass, limit", [(4, 1, 20), (8, 10, 10), (6, 50, 30), (16, 1, 5)])
@pytest.mark.parametrize("joint", ["hinge", "ball"])
def test_a_chain_that_falls_onto_its_limits_gains_no_energy(physsim, count, mass, limit, joint):
    """It is let go level, so its weight has no more speed than the whole chain's fall can give."""
    scene = chain(count, 0.25, mass, 90, joint)
    for link in scene["joints"]:
        link["limits"] = [-limit, limit]
        link |= {"axis": [1, 0, 0], "cone": limit} if joint == "ball" else {}
    fastest = math.sqrt(2 * G * 0.25 * count * (mass + count / 2) / mass)
    physsim.log({"frames": 240, **scene, "expect": [
        always("weight", speed={"max": fastest}),
        {"joint": "*", "frame": {"from": 0}, "angle": within(-limit - 2, limit + 2)}]})


@pytest.mark.parametrize("count, mass", [(1, 10), (10, 100)])
@pytest.mark.parametrize("ratio", [0.9, 2.1])
def test_a_hook_breaks_only_under_more_than_it_is_rated_for(physsim, count, mass, ratio):
    """A load that is let go on an elastic support pulls with at most twice its weight."""
    scene = chain(count, 0.2, mass, 0)
    scene["joints"][0]["break_force"] = ratio * (count + mass) * G
    physsim.log({**scene, "expect": [events("joint_break", "l0", "*", int(ratio < 1))]})


@pytest.mark.parametrize("speed, radius, mass", [(5, 15, 1000), (15, 60, 300), (20, 100, 3000),
                                                 (45, 500, 1000)])
def test_a_car_follows_its_wheels(physsim, speed, radius, mass):
    """With Ackermann steering, and within its grip, it yaws at v / R."""
    along = {"velocity": [speed, 0, 0]}
    bodies = [static("road", [0, -0.5, 0], box(500, 0.5, 500, friction=1)),
              dynamic("car", [0, 0.43, 0], box(2, 0.2, 0.7, mask=0), mass=mass, **along)]
    tyre = {"shape": "cylinder", "radius": 0.33, "half_height": 0.1, "rotation": ABOUT_X,
            "friction": 1}
    joints, script = [], []
    for z in (-0.9, 0.9):
        bodies += [dynamic(f"{name}{z}", [x, 0.33, z], tyre, mass=20, **along,
                           angular_velocity=[0, 0, -speed / 0.33])
                   for name, x in (("front", 1.3), ("rear", -1.3))]
        bodies.append(dynamic(f"knuckle{z}", [1.3, 0.33, z], sphere(0.15, mask=0), mass=10,
                              **along))
        joints += [
            hinge(f"knuckle{z}", [1.3, 0.33, z], b="car", axis=[0, 1, 0], limits=[0, 0]),
            hinge(f"front{z}", [1.3, 0.33, z], b=f"knuckle{z}"),
            hinge(f"rear{z}", [-1.3, 0.33, z], b="car",
                  motor={"speed": -speed / 0.33 * (1 + z / radius), "max_force": mass / 2})]
        steer = math.degrees(math.atan(2.6 / (radius + z)))
        script += [{"frame": 3 * i, "do": "set", "joint": f"knuckle{z}",
                    "limits": [steer * i / 10] * 2} for i in range(1, 11)]
    physsim.log({"frames": 300, "bodies": bodies, "joints": joints, "script": script, "expect": [
        always("car", 200, angular_velocity=heading(0, 0, speed / radius),
               tolerance=0.15 * speed / radius),
        {"body": "car", "speed": speed, "tolerance": 0.05 * speed}]})


@pytest.mark.parametrize("hz, damping, spin", [(2, 1, 4), (1, 0, 4), (1, 0, 10), (5, 1, 10)])
def test_a_soft_weld_keeps_angular_momentum(physsim, hz, damping, spin):
    bodies = [dynamic(name, [side / 2, 0, 0], box(0.2, 0.2, 0.2), velocity=[0, side * spin / 2, 0],
                      angular_velocity=[0, 0, spin]) for name, side in (("a", -1), ("b", 1))]
    log = physsim.log({"frames": 300, "world": WEIGHTLESS, "bodies": bodies, "joints": [
        {"type": "fixed", "a": "a", "b": "b", "anchor": [0, 0, 0],
         "spring": {"hz": hz, "damping": damping}}]})
    inertia = 0.4 ** 2 / 6
    momentum = sum(s["position"][0] * s["velocity"][1] - s["position"][1] * s["velocity"][0]
                   + inertia * s["angular_velocity"][2] for s in of_type(log, "state")[-2:])
    assert momentum == pytest.approx(2 * spin * (0.25 + inertia), rel=0.01)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("kind", ["sphere", "box"])
def test_an_undamped_ball_spring_keeps_swinging(physsim, axis, kind):
    spin = [1 if k == axis else 0 for k in range(3)]
    physsim.log({"frames": 1080, "world": WEIGHTLESS, "bodies": [
        dynamic("b", [0, 0, 0], shape(kind, 0.3), angular_velocity=spin),
    ], "joints": [{"type": "ball", "a": "b", "spring": {"hz": 1, "damping": 0}}], "expect": [
        {"body": "b", "frame": {"from": 1020}, "take": "max",
         "angular_velocity": [within(0.95, 1.01) if part else None for part in spin]}]})
