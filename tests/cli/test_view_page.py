"""The page in headless Chromium: what it draws, its controls, and a clean console."""

import json
from array import array

import pytest
from browser import HEIGHT, SHIFT, WIDTH, Chromium
from driver import ROOT, ball, box, drop, floor, of_type, sphere, weightless
from test_view import AWKWARD

# Red, green and blue at a place on the canvas, given as fractions of it; None where it is empty.
PIXEL = """((view, pen) => {
  pen.drawImage(view, -Math.floor(%f * view.width), -Math.floor(%f * view.height));
  const [r, g, b, a] = pen.getImageData(0, 0, 1, 1).data;
  return a > 0 ? [r, g, b, a] : null;
})(document.getElementById("view"), document.createElement("canvas").getContext("2d"))"""


@pytest.fixture(scope="module")
def chromium(release, tmp_path_factory):
    started = Chromium(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def show(chromium, physsim):
    def open_scene(scene, *arguments):
        path = physsim.write("scene.json", scene)
        physsim("view", path, "-o", "page.html", *arguments)
        chromium.open(physsim.folder / "page.html")
        return chromium

    chromium.complaints.clear()
    yield open_scene
    chromium.evaluate("0")
    assert chromium.complaints == []


def frame_of(page):
    return int(page.each("#frame", "each.value")[0])


def place_of(page):
    return frame_of(page), page.text("#body-name")


def link_to(page, part):
    """The address's fragment, once it has caught up with the page."""
    page.wait_for(f"location.hash.includes({json.dumps(part)})")
    return page.evaluate("location.hash")


def reopen(page, physsim, fragment):
    page.open(physsim.folder / "page.html", fragment)


def picture(page, canvas="view"):
    return page.evaluate(f'document.getElementById("{canvas}").toDataURL()')


def pixel(page, across=0.5, down=0.5):
    return page.evaluate(PIXEL % (across, down))


def state_of(page):
    return dict(zip(page.texts("#state th"), page.texts("#state td")))


def numbers(text):
    return [float(word) for word in text.split()]


def test_the_controls_move_through_the_run(show, physsim):
    log = physsim.log(drop(), "--states", 1)
    states = of_type(log, "state")
    page = show(drop())
    assert frame_of(page) == 0
    page.click("#forward")
    page.press("ArrowRight", SHIFT)
    page.press("ArrowRight")
    page.click("#back")
    assert frame_of(page) == 11
    page.click("#scrubber")
    assert frame_of(page) == 60

    events = of_type(log, "trigger_enter", "trigger_exit", "collision_enter")
    assert page.texts(".event .kind") == [event["type"] for event in events]
    page.click(".event .kind")
    frame = events[0]["frame"]
    assert frame_of(page) == frame and page.text("#body-name") == "ball"
    for key in "position", "rotation", "velocity":
        assert numbers(state_of(page)[key]) == pytest.approx(states[frame][key], abs=6e-5)
    plot = picture(page, "plot")
    page.press("ArrowDown")
    assert frame_of(page) == events[1]["frame"] and picture(page, "plot") != plot

    page.press("Home")
    page.click("#play")
    assert any(frame_of(page) > 0 for _ in range(20))
    page.press(" ")
    assert frame_of(page) == frame_of(page) < 120


def test_bodies_are_drawn_as_they_come_change_sleep_and_go(show):
    script = [
        {"frame": 1, "do": "spawn", "body": ball(AWKWARD)},
        {"frame": 2, "do": "attach", "body": AWKWARD, "collider": box(0.6, 0.6, 0.6)},
        {"frame": 50, "do": "set", "body": AWKWARD, "trigger": True},
        {"frame": 60, "do": "remove", "body": AWKWARD},
    ]
    page = show(weightless(frames=60, script=script, description=AWKWARD))
    assert page.text("#description") == AWKWARD
    assert pixel(page) is None
    page.press("ArrowRight")
    assert pixel(page)[3] == 255 and pixel(page, 0.02, 0.5) is None
    round_body = picture(page)
    page.press("ArrowRight")
    assert picture(page) != round_body

    awake = pixel(page)
    page.click("#scrubber", 45 / 60)
    assert sum(pixel(page)[:3]) < 0.8 * sum(awake[:3])
    page.click("#view")
    assert page.text("#body-name") == AWKWARD and "asleep" in state_of(page)["state"]
    page.click("#view", 0.02, 0.5)
    assert page.text("#body-name") == ""

    before = picture(page)
    page.drag(page.place("#view"), page.place("#view", 0.6, 0.55))
    assert picture(page) != before
    page.press("ArrowRight", SHIFT)
    assert 0 < pixel(page)[3] < 200
    page.press("End")
    assert pixel(page) is None


def test_each_layer_of_a_full_scene_is_drawn(show):
    page = show((ROOT / "scenes" / "core" / "playground.json").read_text())
    page.click("#scrubber")
    pictures = {picture(page)}
    for layer in "contacts", "queries", "joints", "triggers":
        page.click(f"#show-{layer}")
        pictures.add(picture(page))
    assert len(pictures) == 5


def test_it_opens_at_the_first_difference_with_ghosts_and_failures(show, physsim):
    push = {"frame": 10, "do": "impulse", "body": "ball", "value": [3, 0, 0]}
    physsim.write("other.json", weightless(ball("ball"), frames=20, script=[push]))
    physsim("run", "other.json", "--states", 5, "-o", "other.log")
    expect = [{"body": "ball", "frame": 15, "speed": 3}]
    room = {"collider": box(2, 2, 2, mask=0)}
    page = show(weightless(ball("ball"), room, frames=20, expect=expect), "--against", "other.log")
    assert page.evaluate('byId("show-through").checked'), "the room would hide the ball"
    assert frame_of(page) == 10
    assert page.texts(".event .kind") == ["differs", "failed", "differs"]
    flag = 'Array.from(ticks.getContext("2d").getImageData(0.75 * ticks.width, 2, 1, 1).data)'
    assert page.evaluate(flag) == [255, 107, 107, 255]

    page.press("ArrowDown")
    assert frame_of(page) == 15 and numbers(state_of(page)["apart by"]) == [0.25]
    with_ghosts = picture(page)
    page.click("#show-ghosts")
    assert picture(page) != with_ghosts


def test_a_huge_grid_of_queries_is_sampled_and_every_hit_is_right(show):
    grid = {"count": [300, 1, 300], "step": [0.1, 1, 0.1]}
    rays = {"do": "raycast", "origin": [-15, 2, -15], "direction": [0, -4, 0], "grid": grid}
    sweep = {"do": "sweep", "origin": [0, 3, 0], "direction": [0, -1, 0], **sphere()}
    page = show({"frames": 0, "bodies": [floor()], "script": [rays, sweep]})
    assert page.text("#status") == "Showing 1,025 of 90,001 queries."
    calls = page.evaluate('readQueries(JSON.parse(byId("replay").textContent).queries)')
    for call, distance in zip(calls, [2, 2.5], strict=True):
        for copy in call["copies"]:
            (hit,) = copy["hits"]
            assert hit["point"] == pytest.approx({**copy["origin"], "y": 0}, abs=2e-4)
            assert hit["distance"] == pytest.approx(distance, abs=2e-4)
            assert hit["normal"] == {"x": 0, "y": 1, "z": 0}


def test_states_and_contacts_unpack_to_those_of_the_log(show, physsim):
    """Far from the origin, and with pairs that come and go, so that every kind of code occurs."""
    crates = ball("crate", 9000, 1, 0, collider=box(0.3, 0.2, 0.4), angular_velocity=[3, 1, -7])
    crates["grid"] = {"count": [2, 4, 2], "step": [0.9, 1, 0.9]}
    scene = {"frames": 90, "bodies": [{**floor(), "position": [9000, -0.5, 0]}, crates]}
    log = physsim.log(scene, "--states", 1, "--stay")
    found = show(scene).evaluate(
        """((run) => Array.from({length: 91}, (_, frame) => ({
          marks: Array.from(run.contactsAt(frame).points),
          states: run.names.slice(1).flatMap((name, i) => Object.keys(STATE_PARTS)
            .flatMap((part) => run.tracks.part(run.tracks.find(i + 1, frame), part))),
        })))(new Replay(JSON.parse(byId("replay").textContent)))"""
    )
    keys = "position", "rotation", "velocity", "angular_velocity"
    for frame, shown in enumerate(found):
        records = [record for record in log if record.get("frame") == frame]
        states = [n for state in of_type(records, "state") for key in keys for n in state[key]]
        assert shown["states"] == pytest.approx(list(array("f", states)), abs=6e-5)
        pairs = of_type(records, "collision_enter", "collision_stay")
        marks = [n for pair in pairs for n in pair["point"] + pair["normal"]]
        assert shown["marks"] == pytest.approx(list(array("f", marks)), abs=0.0051)


# ---- Finding the way


def pile():
    """27 crates in a cube about the origin, which never touch. The middle one is crate-13."""
    crates = ball("crate", -1.1, -1.1, -1.1, collider=box(0.5, 0.5, 0.5))
    crates["grid"] = {"count": [3, 3, 3], "step": [1.1, 1.1, 1.1]}
    return weightless(crates)


def test_a_link_leads_to_the_frame_the_body_and_the_camera(show, physsim):
    name = "a&b=c+d #1 100% \u00e9"
    page = show({"frames": 60, "bodies": [floor(), ball(name, y=2)]})
    opening, visits = picture(page), page.evaluate("history.length")
    page.click(".event .kind")
    page.type("g17", "Enter")
    page.drag(page.place("#view"), page.place("#view", 0.7, 0.6))
    page.click("#show-contacts")
    link = link_to(page, "off=contacts")
    assert link.startswith("#frame=17&body=") and page.evaluate("history.length") == visits
    seen = [pixel(page, x / 8, y / 8) or [0] * 4 for x in range(1, 8) for y in (3, 4, 5)]

    reopen(page, physsim, link)
    assert place_of(page) == (17, name) and link_to(page, "#") == link
    again = [pixel(page, x / 8, y / 8) or [0] * 4 for x in range(1, 8) for y in (3, 4, 5)]
    assert sum(again, []) == pytest.approx(sum(seen, []), abs=8) and picture(page) != opening
    assert page.each("#show-contacts", "each.checked") == [False]

    page.evaluate('location.hash = "frame=5&body=floor"')
    page.wait_for('byId("frame").value === "5"')
    assert place_of(page) == (5, "floor")


def test_a_link_that_does_not_fit_says_so(show, physsim):
    page = show(drop(expect=[{"body": "ball", "frame": 7, "speed": 0}]))
    opening = picture(page)
    reopen(page, physsim, "#frame=121&body=<b>%ZZ&camera=1,2,NaN&target=0,0,0")
    assert place_of(page) == (7, "ball") and picture(page) == opening
    assert page.texts(".alert p")[-1] == (
        'In the link, frame "121" is not from 0 to 120; there is no body "<b>%ZZ"; '
        "the camera and its target are not two points."
    )
    reopen(page, physsim, "#frame=3")
    assert place_of(page) == (3, "")


def test_a_frame_can_be_typed(show):
    page = show(drop())
    for typed, key, frame in [
        ("42", "Enter", 42),
        ("7", "Escape", 42),
        ("fog", "Enter", 42),
        ("9999", "Enter", 120),
        ("-3", "Enter", 0),
    ]:
        page.type("g" + typed, key)
        assert frame_of(page) == frame
    page.click("#frame")
    page.type("12", "Enter", "ArrowRight")
    assert frame_of(page) == 13


def test_a_body_is_found_by_name_wherever_and_whenever_it_is(show):
    script = [
        {"frame": 4, "do": "spawn", "body": ball("late")},
        {"frame": 8, "do": "remove", "body": "late"},
    ]
    far = {"name": "Rock", "position": [900, 0, 0], "collider": box(1, 1, 1)}
    page = show(weightless(ball("Rocket", y=5), far, frames=10, script=script))
    page.type("/rock")
    assert page.texts("#bodies .row") == ["Rocket", "Rock"]
    page.click("#bodies .row:last-child")
    assert place_of(page) == (0, "Rock") and pixel(page)[3] == 255
    assert "&target=900,0,0" in link_to(page, "body=Rock&")
    page.type("/", "Escape")
    page.type("/late", "Enter")
    assert place_of(page) == (4, "late") and "&target=0,0,0" in link_to(page, "body=late")
    page.press("End")
    page.type("/", "Enter")
    assert place_of(page) == (7, "late")


def test_the_picked_body_is_seen_inside_a_pile(show):
    page = show(pile())
    page.click("#view")
    assert page.text("#body-name") not in ("", "crate-13")
    page.press("Escape")
    covered, beside = pixel(page), pixel(page, 0.5, 0.75)
    page.type("/crate-13", "Enter")
    assert min(pixel(page)[:3]) > min(covered[:3]) + 50 and pixel(page, 0.5, 0.75) == beside
    page.press("i")
    assert pixel(page)[3] == 255 and pixel(page, 0.5, 0.75) is None
    page.click("#view")
    assert page.text("#body-name") == "crate-13"


def test_either_name_in_an_event_picks_that_body(show):
    ray = {"frame": 1, "do": "raycast", "origin": [0, 9, 0], "direction": [0, -1, 0], "all": True}
    page = show({"frames": 30, "bodies": [floor(), ball("ball", y=1)], "script": [ray]})
    assert page.texts(".event .name") == ["ball", "floor", "floor", "ball"]
    for index, name in enumerate(page.texts(".event .name")):
        area = page.boxes(".event .name")[index]
        page.click_at({"x": area["x"] + 5, "y": area["y"] + 10})
        assert page.text("#body-name") == name and (frame_of(page) == 1) == (index < 2)


def test_nothing_moves_under_the_pointer(show):
    page = show(drop(frames=1000))
    parts = "#view, #timeline, footer > *, #layers label, #filter, [role=tab], #events, .event"
    layout = page.boxes(parts)
    place, frame = page.place(".event .kind"), int(page.texts(".event .frame")[0])
    page.click_at(place)
    plot = page.boxes("#plot")
    page.click_at(place)
    assert place_of(page) == (frame, "ball") and page.boxes(parts) == layout
    page.press("End")
    assert page.boxes(parts) == layout and page.boxes("#plot") == plot


def test_the_keys_work_after_a_menu_or_a_switch_is_used(show):
    page = show(drop())
    page.click("#speed")
    page.type("", "ArrowDown", "Enter", "ArrowRight")
    assert frame_of(page) == 1 and page.each("#speed", "each.value") == ["4"]
    page.click("#speed")
    page.type("", "Escape", "Home")
    assert frame_of(page) == 0 and page.each("#speed", "each.value") == ["4"]

    page.click("#open-help")
    assert page.boxes("#licence")[0]["height"] > 0
    page.type("", "Escape", "ArrowRight")
    page.click("#filter")
    page.click("#view", 0.02, 0.5)
    page.press("ArrowRight")
    assert frame_of(page) == 2
    page.click("#show-joints")
    page.press(" ")
    page.wait_for('byId("frame").value > 2')
    assert page.each("#show-joints", "each.checked") == [False]
    page.type("", "Tab", " ")  # A control that was reached from the keyboard keeps its key.
    assert page.each("#show-triggers", "each.checked") == [False]


def test_every_failure_can_be_read_and_every_alert_closed_in_a_small_window(show, physsim):
    name = "ball-" + "with-a-long-name-" * 6
    expect = [{"body": name, "frame": frame, "position": [1, 2, 3]} for frame in range(1, 10)]
    physsim.write("other.json", weightless(ball(name, x=1), frames=9))
    physsim("run", "other.json", "-o", "other.log")
    scene = weightless(ball(name), frames=9, expect=expect, description="Words. " * 99)
    page = show(scene, "--against", "other.log")
    page.press("Home")

    def fits(selector):
        return all(page.each(selector, "each.scrollWidth <= each.clientWidth"))

    for control in page.boxes("footer > *, #layers, #filter, [role=tab], #state, #plot"):
        assert 0 <= control["left"] < control["right"] <= WIDTH and control["bottom"] <= HEIGHT
    panels = page.boxes("#over > :is(header, #alerts, #status, #layers)")
    assert all(above["bottom"] <= below["top"] for above, below in zip(panels, panels[1:]))
    assert page.boxes("#events")[0]["height"] >= 7 * 22 and fits("html, aside, #alerts")

    page.each("#alerts", "each.scrollTop = 999")
    page.click("#alerts > :last-child p")
    failures = physsim("run", "scene.json", status=1).stderr.splitlines()
    assert page.texts("#problems p")[2:] == [line.split(": ", 1)[1] for line in failures]
    assert fits("#problems, #problems p")
    page.each("#problems", "each.scrollTop = 9999")
    page.click("#problems > :last-child p")
    assert place_of(page) == (9, name)

    page.each("#alerts", "each.scrollTop = 0")
    for left in reversed(range(len(page.texts(".alert")))):
        place = page.place(".alert .close")
        page.click_at(place)
        page.click_at(place)
        page.mouse("Moved", page.place("#timeline"))
        assert len(page.texts(".alert")) == left and place_of(page) == (9, name)


def test_a_body_is_brought_out_from_under_the_alerts(show):
    expect = [{"body": "top", "position": [1, 2, 3], "note": str(i)} for i in range(3)]
    page = show(weightless(ball("top", y=8), ball("bottom"), expect=expect))
    assert "&target=0,8,0" in link_to(page, "body=top")


def test_a_walker_shows_its_real_speed(show):
    """It would go 3 m/s, but a wall takes the part along x after 1.5 m. A teleport is no walk."""
    wall = {"name": "wall", "position": [3, 1, 0], "collider": box(1, 1, 20)}
    walk = {"do": "walk", "frame": {"from": 1, "to": 70}, "body": "hero"}
    script = [
        {"do": "set", "frame": 60, "body": "hero", "position": [-9, 0.501, 0]},
        {**walk, "velocity": [2.4, -1, 1.8]},
    ]
    hero = ball("hero", y=0.501, type="kinematic")
    page = show({"frames": 80, "bodies": [floor(), wall, hero], "script": script})
    page.type("/hero", "Enter")
    for frame, speed in (10, 3), (50, 1.8), (60, 3), (80, 0):
        page.type(f"g{frame}", "Enter")
        assert numbers(state_of(page)["speed"]) == pytest.approx([speed], abs=0.01)
        assert ("walking" in state_of(page)["state"]) == (speed > 0)


def mishaps(expect):
    """Two balls go up from y = 0 and come down. Two others meet far below, and one hangs."""
    sides = [sphere(name="left.side"), sphere(0.1)]
    bodies = [
        ball("low", 5, velocity=[0, 5, 0]),
        ball("high", 7, velocity=[0, 9.81, 0]),
        ball("a, b", 0, -500, velocity=[3, 0, 0], gravity_scale=0),
        ball("target", 2.02, -500, gravity_scale=0, colliders=sides),
        ball("bob", -5),
    ]
    del bodies[3]["collider"]
    ray = {"do": "raycast", "frame": 9, "name": "probe", "origin": [-5, 3, 0]}
    return {
        "frames": 100,
        "bodies": bodies,
        "joints": [{"name": "pin", "type": "ball", "a": "bob", "anchor": [-5, 1, 0]}],
        "script": [{**ray, "direction": [0, -1, 0]}],
        "expect": expect,
    }


FORBIDDEN = {"event": "collision_enter", "count": 0}
HIGHEST = {"body": "*", "take": "max", "position": [None, {"max": 3}, None]}


# The gap of 1.02 m closes at 3 m/s in frame 21. At 9.81 m/s, a throw peaks after a second.
@pytest.mark.parametrize(
    "expect, frames, body",
    [
        ([{**FORBIDDEN, "between": ["a, b", "*"]}], [21], "a, b"),
        ([{**FORBIDDEN, "between": ["*", "a*"]}], [21], "a, b"),
        ([{**FORBIDDEN, "between": ["*", "target"]}], [21], "target"),
        ([{**FORBIDDEN, "known_failure": "it waits"}, HIGHEST], [59, 60], "high"),
        ([{"joint": "pin", "frame": 30, "force": 0}], [30], "bob"),
        ([{"query": "probe", "distance": 1}], [9], "bob"),
        ([{"event": "trigger_enter", "between": ["*", "low"]}], [100], "low"),
    ],
)
def test_a_failed_expectation_opens_where_it_went_wrong(show, expect, frames, body):
    page = show(mishaps(expect))
    assert frame_of(page) in frames and page.text("#body-name") == body
    assert pixel(page)[3] == 255, "the camera has gone to the body"


# ---- Comparing


def test_a_report_says_which_body_differs_and_draws_ghosts_only_in_their_frame(show, physsim):
    def drifters(speed):
        bodies = [ball(f"no. {i}", y=2 * i, velocity=[i * speed, 0, 0]) for i in range(3)]
        return weightless(*bodies, frames=60, log={"hash": 20})

    page = show(weightless())
    physsim.write("scenes/drift.json", drifters(1))
    physsim("check", "--update")
    physsim.write("scenes/drift.json", drifters(0.25))
    physsim("check", "--report", "out", status=1)
    page.open(physsim.folder / "out/scenes/drift.html")
    assert place_of(page) == (20, "no. 2"), "a hash differs first, and names no body"
    assert page.texts(".alert p")[1] == "no. 2 differs by 1.5 m at frame 60, the most of 2 bodies"
    assert "ghost" not in state_of(page) and "frame 60" in page.text("#status")
    with_ghosts = picture(page)
    page.click("#show-ghosts")
    assert picture(page) == with_ghosts

    page.click("#alerts > :nth-child(2) p")
    assert place_of(page) == (60, "no. 2") and numbers(state_of(page)["apart by"]) == [1.5]
    without = picture(page)
    page.click("#show-ghosts")
    assert picture(page) != without
    page.click("#tab-bodies")
    assert page.texts("#bodies .kind") == ["1.5 m at frame 60", "0.75 m at frame 60"]


@pytest.mark.parametrize(
    "key, value, amount",
    [
        ("position", [2e-6, 0, 0], "0.000002 m"),
        ("rotation", [0, -0.5**0.5, 0, -0.5**0.5], "90 degrees"),
        ("velocity", [0, 3, 4], "5 m/s"),
        ("position", [None, 0, 0], "a value that is not finite"),
    ],
)
def test_a_difference_is_measured_in_its_own_unit(show, physsim, key, value, amount):
    scene = weightless(ball("idle", y=3), ball("odd one"))
    log = physsim.log(scene, "--states", 1)
    of_type(log, "state")[5][key] = value
    physsim.write("other.jsonl", "".join(json.dumps(record) + "\n" for record in log))
    page = show(scene, "--against", "other.jsonl")
    assert place_of(page) == (2, "odd one")
    assert page.texts(".alert p")[1] == f"odd one differs by {amount} at frame 2"
    assert (state_of(page)["ghost"] == "not finite") == (None in value)


def test_a_link_that_arrives_just_before_a_drawing_is_followed(show):
    page = show(drop())
    page.run("new Promise((resume) => setTimeout(resume, 500))")  # Until no write is held back.
    arrive = 'requestAnimationFrame(() => location.hash = "frame=7&body=floor")'
    page.run(f'({arrive}, document.getElementById("forward").click())')
    page.evaluate("0")
    link_to(page, "camera")
    assert place_of(page) == (7, "floor")


def test_the_inspector_names_the_frame_of_its_numbers(show):
    """So many states that only every second frame is kept. `still` has all of its own."""
    drifters = ball("drifter", velocity=[60, 0, 0], type="kinematic", colliders=[])
    drifters["grid"] = {"count": [1, 10, 100], "step": [2, 2, 2]}
    del drifters["collider"]
    page = show(weightless(drifters, ball("still", y=-5), frames=2100))
    for body, frame, label, x in [
        ("drifter-0", 10, "frame 10", 10),
        ("drifter-0", 11, "frame 10; 11 is not kept", 10),
        ("still", 11, "frame 11", 0),
    ]:
        page.evaluate(f'location.hash = "frame={frame}&body={body}"')
        link_to(page, "camera")
        assert place_of(page) == (frame, body) and page.text("#body-frame") == label
        assert numbers(state_of(page)["position"])[0] == pytest.approx(x, abs=1e-3)


def test_a_replay_shows_another_engines_run(show, adapter):
    resting = {"body": "ball", "position": [0, 0.5, 0], "tolerance": 0.01}
    page = show(drop(expect=[resting]), "--engine", adapter("toy"))
    assert page.text("#title") == "scene.json on toy"
    assert place_of(page) == (120, "ball")
    assert "position is [0, 3.25, 0]" in page.text("#over")  # It lies on the trigger.
    assert page.evaluate(PIXEL % (0.5, 0.5))
