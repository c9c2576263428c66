"""The page in headless Chromium: what it draws, its controls, and a clean console."""

from array import array

import pytest
from browser import SHIFT, Browser
from driver import ROOT, ball, box, drop, floor, of_type, sphere, weightless
from test_view import AWKWARD

# Red, green and blue at a place on the canvas, given as fractions of it; None where it is empty.
PIXEL = """((view, pen) => {
  pen.drawImage(view, -Math.floor(%f * view.width), -Math.floor(%f * view.height));
  const [r, g, b, a] = pen.getImageData(0, 0, 1, 1).data;
  return a > 0 ? [r, g, b, a] : null;
})(document.getElementById("view"), new OffscreenCanvas(1, 1).getContext("2d"))"""


@pytest.fixture(scope="module")
def chromium(release, tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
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
    return int(page.text("#clock").split()[0])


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
    page.click(".event")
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
    assert page.evaluate('document.getElementById("inspector").hidden')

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
    assert page.texts(".event .kind") == ["differs", "failed"]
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
