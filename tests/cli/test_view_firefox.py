"""The basics of the page in Firefox. test_view_page.py has the rest, in Chromium."""

from contextlib import closing

from browser import Firefox
from driver import drop
from test_view_page import frame_of, link_to, picture, pixel, place_of, reopen


def test_the_page_draws_and_its_controls_work(physsim, release, tmp_path_factory):
    physsim.write("scene.json", drop(expect=[{"body": "ball", "frame": 7, "speed": 0}]))
    physsim("view", "scene.json", "-o", "page.html")
    with closing(Firefox(tmp_path_factory.mktemp("profile"))) as page:
        reopen(page, physsim, "")
        assert place_of(page) == (7, "ball") and len(page.texts(".alert")) == 1
        assert pixel(page, 0.5, 0.9)[3] == 255, "the floor is drawn"
        page.click(".alert .close")
        assert page.texts(".alert") == []

        opening = picture(page)
        page.type("g50", "Enter", "ArrowRight")
        assert frame_of(page) == 51 and picture(page) != opening
        page.click(".event .name")
        assert page.text("#body-name") == "gate"
        page.type("/floor", "Enter")
        frame = frame_of(page)
        reopen(page, physsim, link_to(page, "body=floor"))
        assert place_of(page) == (frame, "floor")

        page.click("#speed")
        page.type("", "Escape", "ArrowRight")
        assert frame_of(page) == frame + 1 and page.each("#speed", "each.value") == ["1"]
        page.click("#forward")
        page.press(" ")
        page.wait_for(f"document.getElementById('frame').value > {frame + 5}")
