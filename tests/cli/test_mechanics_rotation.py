"""Free spin, gyroscopes, tops, discs and toppling, over shapes, sizes and rates."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import G, WEIGHTLESS, always, dynamic, heading, shape, sheet, static, turned, within

pytestmark = pytest.mark.usefixtures("release")
ABOUT_X = {"axis": [1, 0, 0], "degrees": 90}
GROUNDS = {"box": floor(), "mesh": static("floor", [0, 0, 0], sheet(50))}


def cylinder(radius, half_height, **keys):
    return {"shape": "cylinder", "radius": radius, "half_height": half_height, **keys}


def spin_of(state, half):
    """The angular momentum and energy of the spin of a 1 kg box."""
    *axis, w = state["rotation"]
    local = turned([*axis, -w], state["angular_velocity"])
    momentum = [(half[i - 1] ** 2 + half[i - 2] ** 2) / 3 * local[i] for i in range(3)]
    return turned(state["rotation"], momentum), sum(p * q for p, q in zip(momentum, local)) / 2


@pytest.mark.parametrize("half", [[0.1, 0.2, 0.4], [0.01, 1, 0.012], [0.3, 0.003, 0.2], [2, 5, 3]],
                         ids=["brick", "rod", "card", "hut"])
@pytest.mark.parametrize("spin", [[1, 2, 0.5], [0.1, 20, 0.1], [30, 40, -20], [5, 150, 60]],
                         ids=["slow", "axial", "fast", "fastest"])
def test_a_free_body_keeps_its_angular_momentum_and_energy(physsim, half, spin):
    log = physsim.log({"frames": 600, "world": WEIGHTLESS, "log": {"states": 100}, "bodies": [
        dynamic("body", [0, 0, 0], box(*half), angular_velocity=spin)]})
    (first, energy), *later = (spin_of(state, half) for state in of_type(log, "state"))
    assert max(math.dist(first, momentum) for momentum, _ in later) < 0.02 * math.hypot(*first)
    assert [kept for _, kept in later] == pytest.approx([energy] * 6, rel=0.04)


@pytest.mark.parametrize("radius, arm, spin", [
    (0.3, 0.2, 30), (0.3, 0.2, 120), (0.3, 0.2, 230), (0.3, 0.6, 80), (0.05, 0.04, 200),
    (0.1, 0.1, 100), (1, 0.5, 15)])
@pytest.mark.parametrize("mount", ["ball", "axle"])
def test_a_gyroscope_precesses_level(physsim, radius, arm, spin, mount):
    """It goes round at g d / (k^2 w), on a ball joint or hinged to a light axle that is on one."""
    rate = G * arm / (radius ** 2 / 2 * spin)
    wheel = cylinder(radius, radius / 15, rotation={"axis": [0, 0, 1], "degrees": 90})
    bodies = [dynamic("wheel", [arm, 0, 0], wheel, velocity=[0, 0, -rate * arm],
                      angular_velocity=[spin, rate, 0])]
    joints = [{"type": "ball", "a": "wheel", "anchor": [0, 0, 0]}]
    if mount == "axle":
        rate *= 1.05
        bodies.append(dynamic("axle", [arm / 2, 0, 0], box(arm / 2, arm / 10, arm / 10), mass=0.1,
                              velocity=[0, 0, -rate * arm / 2], angular_velocity=[0, rate, 0]))
        joints = [{"type": "ball", "a": "axle", "anchor": [0, 0, 0]},
                  {"type": "hinge", "a": "wheel", "b": "axle", "axis": [1, 0, 0]}]
    frame = min(600, round(120 / rate))
    physsim.log({"frames": 600, "bodies": bodies, "joints": joints, "expect": [
        always("wheel", position=[None, 0, None], tolerance=0.17 * arm),
        {"body": "wheel", "frame": frame, "tolerance": 0.1 * arm,
         "position": heading(-math.degrees(rate * frame / 60), arm, None)}]})


def top(radius, stem, degrees, spin):
    """A disc on a fine tip, which stands at the origin."""
    tip, lean = radius / 25, math.radians(degrees)
    axis = [-math.sin(lean), math.cos(lean), 0]
    return {"name": "top", "type": "dynamic", "position": [stem * axis[0], tip + stem * axis[1], 0],
            "rotation": {"axis": [0, 0, 1], "degrees": degrees}, "mass": 0.3,
            "angular_velocity": [spin * part for part in axis],
            "colliders": [cylinder(radius, radius / 10), sphere(tip, offset=[0, -stem, 0])]}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, stem, degrees, spin", [
    (0.1, 0.08, 3, 70), (0.1, 0.08, 15, 200), (0.1, 0.05, 8, -100), (0.04, 0.025, 5, 150),
    (0.5, 0.4, 10, 45), (0.2, 0.3, 5, 150)])
def test_a_fast_top_stays_up(physsim, ground, radius, stem, degrees, spin):
    """Each spins at over twice 2 sqrt(g h I1) / I3."""
    body = top(radius, stem, degrees, spin)
    physsim.log({"frames": 480, "bodies": [GROUNDS[ground], body], "expect": [
        always("top", position=[None, within(0.87 * body["position"][1], 1.1 * stem), None])]})


@pytest.mark.parametrize("radius, stem, spin", [(0.1, 0.08, 10), (0.5, 0.4, 4)])
def test_a_slow_top_falls(physsim, radius, stem, spin):
    physsim.log({"frames": 180, "bodies": [floor(), top(radius, stem, 5, spin)], "expect": [
        {"body": "top", "position": [None, {"max": 0.9 * stem}, None]}]})


@pytest.mark.parametrize("radius, half", [(0.15, 0.03), (0.15, 0.01), (0.03, 0.004), (1, 0.1)])
@pytest.mark.parametrize("offset", [1.15, 1.6])
@pytest.mark.parametrize("under", ["disc", "loose disc", "box"])
def test_a_leaning_disc_settles(physsim, radius, half, offset, under):
    """Nothing drives it, and its damping takes any rocking away."""
    support = box(radius, half, radius) if under == "box" else cylinder(radius, half)
    physsim.log({"frames": 900, "bodies": [
        floor(), static("under", [0, half, 0], support,
                        type="dynamic" if under == "loose disc" else "static"),
        dynamic("disc", [offset * radius, 4 * half, 0], cylinder(radius, half), angular_damping=2),
    ], "expect": [{"body": "disc", "asleep": True}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, half, degrees, spin", [
    (0.15, 0.01, 30, 0), (0.012, 0.001, 45, 0), (0.5, 0.05, 60, 3), (0.1, 0.01, 20, 20)])
def test_a_dropped_coin_ends_flat(physsim, ground, radius, half, degrees, spin):
    physsim.log({"frames": 1200, "bodies": [GROUNDS[ground], dynamic(
        "coin", [0, 1.5 * radius, 0], cylinder(radius, half), angular_damping=1,
        rotation={"axis": [1, 0, 0.3], "degrees": degrees}, angular_velocity=[0, spin, 0]),
    ], "expect": [{"body": "coin", "position": [None, half, None], "asleep": True}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, speed", [(0.05, 1.5), (0.3, 3), (0.3, 12), (1, 5)])
def test_a_fast_leaning_coin_rolls_on(physsim, ground, radius, speed):
    """A thin disc is stable over sqrt(g r / 3), and rolling takes none of its energy."""
    lean = math.radians(5)
    height = radius * (math.cos(lean) + math.sin(lean) / 50)
    physsim.log({"frames": 200, "bodies": [GROUNDS[ground], dynamic(
        "coin", [0, height, 0], cylinder(radius, radius / 50, rotation=ABOUT_X),
        rotation={"axis": [1, 0, 0], "degrees": 5}, velocity=[speed, 0, 0],
        angular_velocity=[0, speed / radius * math.sin(lean), -speed / radius * math.cos(lean)]),
    ], "expect": [always("coin", position=[None, within(0.95 * radius, 1.01 * radius), None]),
                  {"body": "coin", "speed": speed, "tolerance": 0.05 * speed}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind, share", [("sphere", 0.4), ("cylinder", 0.5)])
@pytest.mark.parametrize("radius, speed, spin", [(0.02, 3, 0), (0.3, 12, 0), (0.1, 2, -100),
                                                 (1, 0, 10)])
def test_a_skid_ends_in_a_roll(physsim, ground, kind, share, radius, speed, spin):
    """Angular momentum about the line of contact is kept."""
    final = (speed + share * radius * spin) / (1 + share)
    physsim.log({"frames": 180, "bodies": [GROUNDS[ground], dynamic(
        "body", [0, radius, 0], shape(kind, radius, rotation=ABOUT_X), velocity=[speed, 0, 0],
        angular_velocity=[0, 0, -spin])], "expect": [
        always("body", 120, velocity=[final, 0, 0], tolerance=0.02 * abs(final))]})


@pytest.mark.parametrize("kind, share", [("sphere", 0.4), ("cylinder", 0.5)])
@pytest.mark.parametrize("radius, degrees, seconds", [(0.02, 10, 2), (0.5, 0.2, 10), (2, 40, 3),
                                                      (0.1, 30, 5)])
def test_rolling_down_a_slope_gathers_speed_on_time(physsim, kind, share, radius, degrees, seconds):
    angle = math.radians(degrees)
    travel = G * math.sin(angle) / (1 + share) * seconds ** 2 / 2
    physsim.log({"frames": 60 * seconds,
                 "world": {"gravity": [G * math.sin(angle), -G * math.cos(angle), 0]},
                 "bodies": [floor(), dynamic("body", [0, radius, 0],
                                             shape(kind, radius, rotation=ABOUT_X))],
                 "expect": [{"body": "body", "position": [travel, radius, 0],
                             "tolerance": 0.02 * travel}]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull", "mesh"])
@pytest.mark.parametrize("width, height", [(0.02, 0.1), (0.5, 1.5), (0.05, 1)])
@pytest.mark.parametrize("ratio", [0.98, 1.02])
def test_a_post_topples_once_its_weight_is_past_its_foot(physsim, kind, width, height, ratio):
    angle = math.atan(ratio * width / height)
    collider = {"box": box(width, height, width), "cylinder": cylinder(width, height)}.get(
        kind) or shape(kind, 1, scale=[width, height, width])
    gravity = heading(25 * (kind == "cylinder"), G * math.sin(angle), -G * math.cos(angle))
    level = height if ratio < 1 else {"max": 0.6 * height}
    physsim.log({"frames": 300, "world": {"gravity": gravity},
                 "bodies": [floor(), dynamic("post", [0, height, 0], collider)],
                 "expect": [{"body": "post", "position": [None, level, None]}]})


@pytest.mark.parametrize("degrees", range(0, 91, 15))
@pytest.mark.parametrize("width, height, ratio", [(0.5, 1.5, 0.98), (0.2, 0.3, 0.95)])
def test_a_cylinder_stands_on_its_whole_rim(physsim, width, height, ratio, degrees):
    """Four points of the rim would reach only 71% as far between them."""
    angle = math.atan(ratio * width / height)
    gravity = heading(degrees, G * math.sin(angle), -G * math.cos(angle))
    physsim.log({"frames": 200, "world": {"gravity": gravity},
                 "bodies": [floor(), dynamic("post", [0, height, 0],
                                             cylinder(width, height, friction=8))],
                 "expect": [{"body": "post", "position": [None, height, None]}]})


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("mass, arm, speed", [(0.1, 0.9, 2), (3, 0.5, 40), (100, 0.9, 10)])
def test_an_off_centre_blow_gives_its_share_of_spin(physsim, restitution, mass, arm, speed):
    """J = (1 + e) v / (1/m + 1/M + d^2/I), read before the two can meet again."""
    inertia = mass * (1 + 0.05 ** 2) / 3
    impulse = (1 + restitution) * speed / (1 + 1 / mass + arm ** 2 / inertia)
    physsim.log({"frames": 1, "world": WEIGHTLESS, "bodies": [
        dynamic("bar", [0, 0, 0], box(0.05, 1, 0.05), mass=mass),
        dynamic("ball", [-0.15 - 0.9 * speed / 60, arm, 0],
                sphere(0.1, restitution=restitution, friction=0), velocity=[speed, 0, 0]),
    ], "expect": [
        {"body": "ball", "velocity": [speed - impulse, 0, 0], "tolerance": 0.02 * speed},
        {"body": "bar", "angular_velocity": [0, 0, -impulse * arm / inertia],
         "tolerance": 0.02 * impulse * arm / inertia}]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull"])
@pytest.mark.parametrize("speed, spin", [(3, 0), (1, 20), (30, 5)])
@pytest.mark.parametrize("restitution", [0, 1])
def test_a_rough_collision_keeps_angular_momentum(physsim, kind, speed, spin, restitution):
    halves = {"bar": [0.1, 0.5, 0.15], "cube": [0.2] * 3}
    bar = box(*halves["bar"])
    if kind == "cylinder":
        bar, halves["bar"] = cylinder(0.1, 0.5), [0.1 * math.sqrt(0.75), 0.5, 0.1 * math.sqrt(0.75)]
    log = physsim.log({"world": WEIGHTLESS, "log": {"states": 60}, "bodies": [
        dynamic("bar", [0, 0, 0], bar, angular_velocity=[0, 0.3 * spin, spin]),
        dynamic("cube", [-0.7, 0.3, 0.1],
                shape("hull" if kind == "hull" else "box", 0.2, restitution=restitution),
                velocity=[speed, 0, 0], rotation={"axis": [1, 2, 3], "degrees": 20}),
    ], "expect": [{"event": "collision_enter"}]})
    momenta, energies = {0: [0, 0, 0], 60: [0, 0, 0]}, {0: 0, 60: 0}
    for state in of_type(log, "state"):
        own, energy = spin_of(state, halves[state["body"]])
        r, v, frame = state["position"], state["velocity"], state["frame"]
        energies[frame] += energy + math.hypot(*v) ** 2 / 2
        for i in range(3):
            momenta[frame][i] += own[i] + r[i - 2] * v[i - 1] - r[i - 1] * v[i - 2]
    assert math.dist(momenta[0], momenta[60]) < 0.05 * math.hypot(*momenta[0])
    assert energies[60] < 1.01 * energies[0]


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind", ["cylinder", "capsule", "sphere"])
@pytest.mark.parametrize("radius, offset", [(0.033, 0.2), (0.05, 0.01), (0.15, 0.4), (0.5, 0.4)])
@pytest.mark.parametrize("degrees", [10, 30])
def test_a_weighted_roller_rocks_no_higher_than_it_began(physsim, ground, kind, radius, offset,
                                                         degrees):
    roller = sphere(radius) if kind == "sphere" else {
        "shape": kind, "radius": radius, "half_height": 2 * radius, "rotation": ABOUT_X}
    most = math.sin(math.radians(1.05 * degrees) / 2)
    physsim.log({"frames": 1200, "bodies": [GROUNDS[ground], dynamic(
        "roller", [3, radius, 7], roller, centre_of_mass=[0, -offset * radius, 0],
        rotation={"axis": [0, 0, 1], "degrees": degrees}),
    ], "expect": [always("roller", rotation=[None, None, within(-most, most), None])]})


@pytest.mark.parametrize("kind", ["cylinder", "capsule"])
def test_a_plank_on_a_log_rocks_no_higher_than_it_began(physsim, kind):
    angle, radius, half = math.radians(8), 0.3, 0.02
    # It has rolled to this tilt from the level, without slipping.
    across, along = radius + half, radius * angle
    centre = [-across * math.sin(angle) + along * math.cos(angle),
              across * math.cos(angle) + along * math.sin(angle), 0]
    most = math.sin(1.05 * angle / 2)
    physsim.log({"frames": 1200, "bodies": [
        static("log", [0, 0, 0], {"shape": kind, "radius": radius, "half_height": 1,
                                  "rotation": ABOUT_X}),
        dynamic("plank", centre, box(0.5, half, 0.2), rotation={"axis": [0, 0, 1], "degrees": 8}),
    ], "expect": [always("plank", rotation=[None, None, within(-most, most), None])]})
