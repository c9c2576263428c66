"""The rules of a step: what events say and when, edits, sleep and the flags of a state."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import MOVABLE, WEIGHTLESS, always, dynamic, events, shape, sheet, static, within

G = 9.81
GROUNDS = {
    "box": floor(),
    "mesh": static("floor", [0, 0, 0], sheet(50)),
    "heightfield": static("floor", [-10.3, 0, -10.6], {
        "shape": "heightfield", "heights": [[0] * 21] * 21, "cell": [1, 1]}),
}
WORLDS = [{}, {"substeps": 1}, {"hz": 20}, {"hz": 1000}, {"hz": 240, "substeps": 1},
          {"substeps": 32}, {"touch_margin": 0}, {"touch_margin": 0.05}, {"continuous": False},
          {"continuous": False, "substeps": 1}, {"gravity": [0, -100, 0]}, {"gravity": [0, -1, 0]}]


def kinematic(name, position, collider, **keys):
    return dynamic(name, position, collider, **keys) | {"type": "kinematic"}


def at(frame, do, body, **keys):
    return {"frame": frame, "do": do, "body": body, **keys}


def changes(log):
    """Each enter and exit, as (frame, kind)."""
    return [(record["frame"], record["type"]) for record in log
            if record["type"].endswith(("_enter", "_exit"))]


def label(value):
    return str(value).replace(" ", "")


@pytest.mark.parametrize("world", WORLDS, ids=label)
@pytest.mark.parametrize("kind, ground", [
    ("sphere", "mesh"), ("box", "mesh"), ("cylinder", "box"), ("mesh", "box")])
def test_a_drop_enters_once_and_sleeps_on_the_ground(physsim, world, kind, ground):
    hz, weight = world.get("hz", 60), -2 * world.get("gravity", [0, -G, 0])[1]
    physsim.log({"frames": 3 * hz, "world": world, "bodies": [
        GROUNDS[ground], dynamic("crate", [0.3, 1, 0.1], shape(kind, 0.5), mass=2),
    ], "expect": [
        events("collision_enter", "floor", "crate", 1, normal=[0, 1, 0], tolerance=0.01,
               point=[within(0.2, 0.4), 0, within(0, 0.2)]),
        events("collision_exit", "floor", "crate", 0),
        events("collision_stay", "floor", "crate", 1, frame=3 * hz, impulse=weight / hz,
               tolerance=0.02 * weight / hz),
        {"body": "crate", "position": [0.3, 0.5, 0.1], "tolerance": 0.005, "asleep": True,
         "grounded": True, "on_wall": False}]})


@pytest.mark.parametrize("world", WORLDS, ids=label)
@pytest.mark.parametrize("kind", ["sphere", "box"])
def test_a_bounce_is_in_the_step_of_the_impact(physsim, world, kind):
    hz = world.get("hz", 60)
    physsim.log({"frames": 8, "world": world | WEIGHTLESS, "bodies": [
        floor(), dynamic("ball", [0, 0.5 + 6 * 3.3 / hz, 0], shape(kind, 0.5, restitution=0.5),
                         velocity=[0, -6, 0]),
    ], "expect": [events("collision_enter", "floor", "ball", 1, first=4, penetration=6 * 0.7 / hz),
                  events("collision_enter", "floor", "ball", 1, impulse=9, tolerance=0.1),
                  always("ball", 4, velocity=[0, 3, 0], tolerance=0.1)]})


@pytest.mark.parametrize("world", WORLDS, ids=label)
@pytest.mark.parametrize("kind, restitution", [("sphere", 0.9), ("box", 0.3)])
def test_a_bouncing_body_comes_to_rest(physsim, world, kind, restitution):
    """Its bounces take sqrt(2 h / g) (1 + e) / (1 - e) in all: 27 s at most."""
    physsim.log({"frames": 30 * world.get("hz", 60), "world": world, "bodies": [
        floor(), dynamic("ball", [0, 1.5, 0], shape(kind, 0.5, restitution=restitution)),
    ], "expect": [always("ball", position=[None, within(0.2, 1.5), None]),
                  {"body": "ball", "asleep": True, "grounded": True}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("ground", GROUNDS)
def test_a_body_loaded_on_the_ground_enters_in_the_first_step(physsim, kind, ground):
    log = physsim.log({"frames": 60, "log": {"stay": True, "states": 1}, "bodies": [
        GROUNDS[ground], dynamic("crate", [0, 0.5, 0], shape(kind, 0.5))]})
    assert changes(log) == [(1, "collision_enter")]
    states, stays = of_type(log, "state"), of_type(log, "collision_stay")
    assert [state["grounded"] for state in states] == [False] + [True] * 60
    assert [state["asleep"] for state in states] == [False] * 30 + [True] * 31
    assert all(stay | {"frame": 30} == stays[28] for stay in stays[29:])


@pytest.mark.parametrize("frame, ground", [(10, "mesh"), (50, "box")], ids=["awake", "asleep"])
@pytest.mark.parametrize("body", ["floor", "crate"])
@pytest.mark.parametrize("edit, raised", [
    ({"layer": 4}, []), ({"mask": 1}, []), ({"trigger": False}, []), ({"mass": 50}, []),
    ({"type": "kinematic"}, []), ({"velocity": [0, 0, 0]}, []), ({"position": [0, None, 0]}, []),
    ({"mask": 2}, ["collision_exit"]), ({"layer": 0}, ["collision_exit"]),
    ({"trigger": True}, ["collision_exit", "trigger_enter"]),
], ids=label)
def test_an_edit_ends_a_pair_only_if_it_must(physsim, frame, body, ground, edit, raised):
    log = physsim.log({"frames": frame + 5, "script": [at(frame, "set", body, **edit)], "bodies": [
        GROUNDS[ground], dynamic("crate", [0, 0.5, 0], box(0.5, 0.5, 0.5))]})
    assert changes(log)[1:] == [(frame + 1, kind) for kind in raised]
    crate = of_type(log, "state")[-1]
    assert crate["grounded"] == (not raised)
    assert crate["velocity"][1] == pytest.approx(-G * 5 / 60 if raised else 0, abs=0.01)


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("via", ["kinematic", "static"])
@pytest.mark.parametrize("margin", [0, 0.002])
def test_a_stack_keeps_its_pairs_while_its_middle_is_frozen(physsim, kind, via, margin):
    cube = box(0.5, 0.5, 0.5)
    physsim.log({"frames": 200, "world": {"touch_margin": margin}, "bodies": [
        floor(), dynamic("low", [0, 0.5, 0], cube), dynamic("middle", [0, 1.5, 0], cube),
        dynamic("top", [0, 2.5, 0], shape(kind, 0.5)),
    ], "script": [at(60, "set", "middle", type=via), at(120, "set", "middle", type="dynamic")],
        "expect": [events("collision_exit", "top", "middle", 0),
                   always("top", 5, grounded=True, position=[0, 2.5, 0], tolerance=0.01)]})


@pytest.mark.parametrize("trigger", [False, True])
@pytest.mark.parametrize("margin", [0, 0.002, 0.1])
@pytest.mark.parametrize("kind, speed", [("sphere", 0.06), ("box", 0.6), ("cylinder", 0.06)])
def test_a_pair_starts_at_overlap_and_stops_past_the_margin(physsim, trigger, margin, kind, speed):
    step, turn = speed / 60, 20
    log = physsim.log({"frames": 140, "world": {"touch_margin": margin}, "bodies": [
        static("slab", [0, -1, 0], box(5, 1, 5, trigger=trigger)),
        kinematic("probe", [0, 0.5 + 10.5 * step, 0], shape(kind, 0.5), velocity=[0, -speed, 0]),
    ], "script": [at(turn, "set", "probe", velocity=[0, speed, 0])],
        "expect": [events("trigger_enter" if trigger else "collision_enter", "slab", "probe", 1,
                          penetration=step / 2, normal=[0, 1, 0], point=[None, 0, None],
                          tolerance=1e-4)]})
    assert [frame for frame, _ in changes(log)] == [11, turn + math.ceil(9.5 + margin / step)]


@pytest.mark.parametrize("mover", ["kinematic", "dynamic", "teleported", "spawned"])
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_trigger_finds_a_sleeping_body_and_lets_it_sleep(physsim, mover, kind):
    zone = static("zone", [-7.55, 0.5, 0], box(0.5, 0.25, 0.5, trigger=True))
    bodies, script = [floor(), dynamic("crate", [0, 0.5, 0], shape(kind, 0.5))], []
    if mover == "spawned":
        script = [at(65, "spawn", zone | {"position": [0.5, 0.5, 0]}),
                  at(80, "remove", "zone", exit_events=True)]
    elif mover == "teleported":
        bodies += [zone]
        script = [at(65, "set", "zone", position=[0.5, 0.5, 0]),
                  at(80, "set", "zone", position=[9, 0.5, 0])]
    else:
        bodies += [zone | {"type": mover, "velocity": [6, 0, 0], "gravity_scale": 0}]
    physsim.log({"frames": 100, "bodies": bodies, "script": script, "expect": [
        events("trigger_enter", "zone", "crate", 1, first=within(66, 68)),
        events("trigger_exit", "zone", "crate", 1, first=within(81, 86)),
        always("crate", 40, asleep=True)]})


@pytest.mark.parametrize("script", [
    [at(60, "remove", "shelf")], [at(60, "set", "shelf", position=[9, 0, 0])],
    [at(60, "set", "shelf", mask=0)], [at(60, "set", "shelf", trigger=True)],
    [at(60, "set", "shelf", type="dynamic")],
    [at(60, "set", "shelf", type="kinematic", velocity=[0, -30, 0])],
    [at(60, "set", "shelf", type="kinematic", velocity=[600, 0, 0])],
    [at(60, "set", "shelf", type="kinematic"), at(60, "walk", "shelf", velocity=[0, -600, 0])],
], ids=label)
@pytest.mark.parametrize("margin", [0, 0.002])
def test_nothing_hangs_asleep_when_its_support_goes(physsim, script, margin):
    physsim.log({"frames": 90, "world": {"touch_margin": margin}, "script": script, "bodies": [
        static("shelf", [0, -0.5, 0], box(1, 0.5, 1, friction=0)),
        dynamic("crate", [0, 0.5, 0], box(0.5, 0.5, 0.5),
                grid={"count": [1, 3, 1], "step": [0, 1, 0]}),
    ], "expect": [{"body": "crate-*", "frame": 59, "asleep": True},
                  {"body": "crate-*", "velocity": [0, -G / 2, 0], "tolerance": 0.2}]})


@pytest.mark.parametrize("degrees", [0, 44, 47, 90, 133, 137])
@pytest.mark.parametrize("type", ["dynamic", "kinematic"])
@pytest.mark.parametrize("gravity", [[0, -G, 0], [0, 0, 0], [0, G, 0]])
def test_flags_follow_the_normal_against_gravity(physsim, degrees, type, gravity):
    x, y = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    up = -y if gravity[1] > 0 else y
    physsim.log({"frames": 1, "world": {"gravity": gravity}, "bodies": [
        dynamic("ball", [1.49 * x, 1.49 * y, 0], sphere(), type=type),
        static("rock", [0, 0, 0], sphere(1)),
    ], "expect": [{"body": "ball", "grounded": up > 0.7, "on_wall": abs(up) < 0.7},
                  events("collision_enter", "rock", "ball", 1, normal=[x, y, 0], tolerance=0.002)]})


@pytest.mark.parametrize("how", ["load", "spawn", "set", "layer", "trigger", "type"])
@pytest.mark.parametrize("kind", MOVABLE)
def test_made_overlap_is_split_by_inverse_mass(physsim, how, kind):
    heavy = dynamic("heavy", [0, 0, 0], box(1, 0.5, 1, restitution=1), mass=3)
    light = dynamic("light", [0, 0.8, 0], shape(kind, 0.5))
    bodies, script = {
        "load": ([light], []),
        "spawn": ([], [at(40, "spawn", light)]),
        "set": ([light | {"position": [0, 9, 0]}], [at(40, "set", "light", position=[0, 0.8, 0])]),
        "layer": ([light | {"collider": shape(kind, 0.5, layer=0)}],
                  [at(40, "set", "light", layer=1)]),
        "trigger": ([light | {"collider": shape(kind, 0.5, trigger=True)}],
                    [at(40, "set", "light", trigger=False)]),
        "type": ([light | {"type": "static"}], [at(0, "set", "light", type="dynamic")]),
    }[how]
    step = script[0]["frame"] + 1 if script else 1
    physsim.log({"frames": 50, "world": WEIGHTLESS, "bodies": [heavy] + bodies, "script": script,
                 "expect": [always("heavy", step, position=[0, -0.05, 0], speed=0),
                            always("light", step, position=[0, 0.95, 0], speed=0),
                            events("collision_enter", "heavy", "light", 1, first=step, impulse=0,
                                   penetration=0.2, normal=[0, 1, 0]),
                            events("collision_exit", "heavy", "light", 0)]})


@pytest.mark.parametrize("speed", [0.5, 3, 50])
@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("pusher", ["kinematic", "dynamic"])
def test_a_sleeping_body_is_pushed_in_the_step_that_reaches_it(physsim, speed, kind, pusher):
    ram = dynamic("ram", [0, -1 - 40.5 * speed / 60, 0], box(1, 0.5, 1), velocity=[0, speed, 0],
                  type=pusher, can_sleep=False)
    share = 1 if pusher == "kinematic" else 0.5
    physsim.log({"frames": 50, "world": WEIGHTLESS, "bodies": [
        dynamic("crate", [0, 0, 0], shape(kind, 0.5)), ram,
    ], "expect": [
        {"body": "crate", "frame": 39, "asleep": True},
        events("collision_enter", "ram", "crate", 1, first=41, penetration=speed / 120),
        always("crate", 42, velocity=[0, share * speed, 0], tolerance=0.03 * speed)]})


@pytest.mark.parametrize("a", MOVABLE)
@pytest.mark.parametrize("b", ["sphere", "mesh"])
@pytest.mark.parametrize("speed", [2, 300])
def test_equal_elastic_bodies_swap_speeds(physsim, a, b, speed):
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [
        dynamic("a", [0, 0, 0], shape(a, 0.05, restitution=1), velocity=[0, speed, 0]),
        dynamic("b", [0, 0.1 + 3.4 * speed / 30, 0], shape(b, 0.05), velocity=[0, -speed, 0]),
    ], "expect": [always("b", 4, velocity=[0, speed, 0], tolerance=0.03 * speed),
                  events("collision_enter", "a", "b", 1, first=4, normal=[0, 1, 0]),
                  events("collision_exit", "a", "b", 1, first=5)]})


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.parametrize("gap", [0, 0.001, 0.01, 0.05])
def test_a_row_of_elastic_balls_gains_no_energy(physsim, count, gap):
    row = dynamic("ball", [0, 0, 0], sphere(restitution=1),
                  grid={"count": [count, 1, 1], "step": [1 + gap, 0, 0]})
    log = physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        row, dynamic("cue", [-1.55, 0, 0], sphere(restitution=1), velocity=[8, 0, 0])]})
    speeds = [state["velocity"][0] for state in of_type(log, "state")]
    assert sum(speeds) == pytest.approx(8, abs=1e-3)
    assert sum(speed * speed for speed in speeds) < 64.01


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed, across", [(20, 0), (300, 1)])
def test_no_shot_passes_a_rough_heightfield(physsim, kind, speed, across):
    heights = [[0.4 * math.sin(1.3 * r) * math.cos(0.9 * c) + (9 if {r, c} & {0, 40} else 0)
                for c in range(41)] for r in range(41)]
    shots = dynamic("shot", [17.1, 3, 17.2], shape(kind, 0.08, mask=1, layer=2),
                    velocity=[across * speed / 20, -speed, 0], angular_velocity=[9, 2, 5],
                    grid={"count": [4, 1, 4], "step": [1.3, 0, 1.4]})
    physsim.log({"frames": 40, "bodies": [
        static("hills", [0, 0, 0], {"shape": "heightfield", "heights": heights, "cell": [1, 1]}),
        shots], "expect": [always("shot-*", position=[None, {"min": -0.4}, None])]})


def test_each_collider_of_a_compound_has_its_own_pair_and_share(physsim):
    legs = [sphere(0.25, name=name, offset=[x, 0, 0]) for name, x in [("left", -1), ("right", 1)]]
    feeler = sphere(0.5, name="feeler", offset=[5, 0, 0], trigger=True)
    physsim.log({"frames": 60, "bodies": [
        {"name": "cart", "type": "dynamic", "position": [0, 0.25, 0], "mass": 6,
         "colliders": legs + [feeler]}, floor(),
    ], "expect": [
        events("collision_stay", "cart.left", "floor", 1, frame=60, impulse=3 * G / 60,
               point=[-1, 0, 0], normal=[0, -1, 0], tolerance=0.005),
        events("trigger_enter", "cart.feeler", "floor", 1, point=[5, -0.25, 0], penetration=0.25),
        events("collision_enter", "cart", "floor", 2)]})


def ricochet(kind, *others, **keys):
    """A shot along +x meets a slope at the origin in step 1, and slides 1.2 m up and on."""
    slope = static("slope", [0, 0, 0], box(0.01, 9, 1),
                   rotation={"axis": [0, 0, 1], "degrees": -45})
    shot = dynamic("shot", [-1, 0, 0], shape(kind, 0.03, friction=0), velocity=[200, 0, 0],
                   lock_rotation=True)
    return {"frames": 2, "world": WEIGHTLESS, "bodies": [*others, slope, shot], **keys}


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("type", ["static", "kinematic", "dynamic"])
def test_a_ricochet_does_not_hit_what_lay_on_its_old_course(physsim, kind, type):
    hidden = static("hidden", [1, 0, 0], box(0.1, 0.1, 0.1), type=type)
    physsim.log(ricochet(kind, hidden, expect=[
        events("collision_enter", "hidden", "shot", 0), always("hidden", speed=0),
        always("shot", 1, velocity=[100, 100, 0], tolerance=0.5)]))


@pytest.mark.parametrize("kind", MOVABLE)
def test_a_ricochet_stops_at_a_wall_on_its_new_course(physsim, kind):
    wall = static("wall", [1, 0, 0], box(0.01, 9, 1))
    physsim.log(ricochet(kind, wall, expect=[
        events("collision_enter", "wall", "shot", 1, first=1),
        always("shot", position=[{"max": 1}, None, None])]))


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("type", ["static", "kinematic"])
@pytest.mark.parametrize("place, crossed", [
    ([-0.3, 0, 0], 1), ([0.4, 0.46, 0], 1), ([0, 0.55, 0], 0), ([0.5, 0, 0], 0),
], ids=["before", "after", "short-cut", "behind"])
def test_a_ricochet_crosses_the_triggers_on_its_path(physsim, kind, type, place, crossed):
    zone = static("zone", place, box(0.05, 0.05, 0.05, trigger=True), type=type)
    physsim.log(ricochet(kind, zone, expect=[
        events("trigger_enter", "zone", "shot", crossed, frame=1),
        events("trigger_exit", "zone", "shot", crossed, frame=2)]))


@pytest.mark.parametrize("order, point", [(1, [0.97, 0.01, 0]), (-1, [200 / 60, 0.01, 0])])
def test_a_glancing_blow_has_its_point_on_the_older_collider(physsim, order, point):
    bodies = [static("pad", [1, 0, 0], box(0.2, 0.01, 0.2)),
              dynamic("shot", [0, 1.01, 0], sphere(0.03, friction=0), velocity=[200, -200, 0])]
    physsim.log({"frames": 1, "world": WEIGHTLESS, "bodies": bodies[::order], "expect": [
        events("collision_enter", "pad", "shot", 1, point=point, normal=[0, 1, 0])]})


@pytest.mark.parametrize("degrees, status", [(90, 0), (-270, 0), (91, 1)])
def test_a_rotation_is_checked_as_an_axis_and_an_angle(physsim, degrees, status):
    wheel = kinematic("wheel", [0, 0, 0], sphere(), angular_velocity=[0, math.pi / 2, 0])
    physsim.log({"bodies": [wheel], "expect": [
        {"body": "wheel", "rotation": {"axis": [0, 2, 0], "degrees": degrees}}]}, status=status)
