"""Real browsers, with real input: Chromium through its DevTools pipe, Firefox by Marionette."""

import base64
import json
import os
import select
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU.
    "--use-angle=swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PATIENCE = 90  # Seconds for any one answer.
SHIFT = 8
WIDTH, HEIGHT = 900, 560
Place = dict[str, float]


def find_browser(*names: str) -> str:
    """Skips the test if none is installed. Ubuntu's stubs for snaps do not count."""
    for program in filter(None, map(shutil.which, names)):
        if subprocess.run([program, "--version"], capture_output=True).returncode == 0:
            return program
    pytest.skip(f"{names[0]} is not installed")


def end(process: subprocess.Popen) -> None:
    """Waits for a process that has been told to end."""
    try:
        process.communicate(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Browser:
    """One tab. A subclass gives `run`, `navigate`, `mouse`, `press`, `screenshot` and `close`."""

    def evaluate(self, expression: str) -> Any:
        """The value of some JavaScript, once the page has drawn what it had to."""
        return self.run(f"new Promise(requestAnimationFrame).then(() => ({expression}))")

    def wait_for(self, condition: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(condition):
            assert time.monotonic() < deadline, condition

    def open(self, page: Path, fragment: str = "") -> None:
        """Loads a page afresh, even if only the fragment is new."""
        self.navigate("about:blank")
        self.navigate(page.as_uri() + fragment)
        self.evaluate("0")

    def each(self, selector: str, expression: str) -> list[Any]:
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({found}, (each) => {expression})")

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "each.textContent")

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def boxes(self, selector: str) -> list[dict[str, float]]:
        return self.each(selector, "each.getBoundingClientRect().toJSON()")

    def place(self, selector: str, across: float = 0.5, down: float = 0.5) -> Place:
        box = self.boxes(selector)[0]
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def click_at(self, place: Place) -> None:
        for action in "Moved", "Pressed", "Released":
            self.mouse(action, place)

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        self.click_at(self.place(selector, across, down))

    def drag(self, start: Place, finish: Place) -> None:
        self.mouse("Pressed", start)
        self.mouse("Moved", finish)
        self.mouse("Released", finish)

    def type(self, text: str, *keys: str) -> None:
        for key in *text, *keys:
            self.press(key)


class Chromium(Browser):
    """`complaints` gathers the tab's errors, its warnings and its requests to any host."""

    # What the browser itself does with a key goes by its code.
    CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowUp": 38, "ArrowDown": 40}

    def __init__(self, profile: Path) -> None:
        program = find_browser("chromium", "chromium-browser", "google-chrome")
        flags = [*FLAGS, f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*shell, program, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.unread, self.calls, self.loaded = b"", 0, False
        self.complaints: list[str] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        end(self.process)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium hangs"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        packet, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(packet)
        self.note(message.get("method"), message.get("params"))
        return message

    def note(self, event: str | None, details: Any) -> None:
        if event == "Page.loadEventFired":
            self.loaded = True
        elif event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.complaints.append(json.dumps(details))
        elif event == "Log.entryAdded" and details["entry"]["level"] != "verbose":
            # The software renderer remarks on any reading of pixels, as these tests do.
            if "GPU stall due to ReadPixels" not in details["entry"]["text"]:
                self.complaints.append(details["entry"]["text"])
        elif event == "Network.requestWillBeSent":
            if not details["request"]["url"].startswith(("file:", "data:")):
                self.complaints.append(details["request"]["url"])

    def call(self, method: str, **parameters: Any) -> Any:
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def run(self, promise: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=promise, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def navigate(self, address: str) -> None:
        self.loaded = False
        self.call("Page.navigate", url=address)
        while not self.loaded:
            self.receive()

    def mouse(self, action: str, place: Place) -> None:
        keys = {"type": f"mouse{action}", "button": "left", "clickCount": 1, **place}
        self.call("Input.dispatchMouseEvent", **keys)

    def press(self, key: str, modifiers: int = 0) -> None:
        keys = {"key": key, "modifiers": modifiers, "windowsVirtualKeyCode": self.CODES.get(key, 0)}
        text = key if len(key) == 1 else "\r" if key == "Enter" else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **keys)
        self.call("Input.dispatchKeyEvent", type="keyUp", **keys)

    def screenshot(self) -> bytes:
        """The tab as a PNG file."""
        self.evaluate("0")
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


class Firefox(Browser):
    """It runs on a virtual display of its own, since headless Firefox has no WebGL."""

    PREFERENCES = {
        "marionette.port": 0,  # Any free one, which it then writes into the profile.
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "webgl.force-enabled": True,
    }
    KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}

    def __init__(self, profile: Path) -> None:
        self.processes: list[subprocess.Popen] = []
        try:
            self.connect(self.launch(profile))
        except BaseException:
            self.close()
            raise

    def launch(self, profile: Path) -> int:
        """Returns Marionette's port."""
        program = find_browser("firefox-esr", "firefox")
        if not shutil.which("Xvfb"):
            pytest.skip("Xvfb is not installed")
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
        self.processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        display = f":{int(self.processes[0].stdout.readline())}"
        settings = [json.dumps(pair)[1:-1] for pair in self.PREFERENCES.items()]
        (profile / "user.js").write_text("".join(f"user_pref({each});\n" for each in settings))
        command = [program, "--marionette", "--no-remote", "--profile", profile]
        surroundings = {"PATH": os.environ["PATH"], "HOME": profile, "DISPLAY": display}
        self.processes.append(subprocess.Popen(command, env=surroundings))
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            assert self.processes[-1].poll() is None, "Firefox has ended"
            assert time.monotonic() < deadline, "Firefox hangs"
            time.sleep(0.05)
        return int(port.read_text())

    def connect(self, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession")
        bars = self.run("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.call("SetWindowRect", width=WIDTH + bars[0], height=HEIGHT + bars[1])

    def close(self) -> None:
        for process in reversed(self.processes):
            process.terminate()
            end(process)

    def receive(self) -> Any:
        length = b""
        while (digit := self.stream.read(1)) != b":":
            assert digit, "Firefox has ended"
            length += digit
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **parameters: Any) -> Any:
        packet = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(packet), packet))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def run(self, promise: str) -> Any:
        return self.call("ExecuteScript", script=f"return {promise}", args=[])

    def navigate(self, address: str) -> None:
        self.call("Navigate", url=address)

    def act(self, device: str, *actions: dict[str, Any]) -> None:
        self.call("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def mouse(self, action: str, place: Place) -> None:
        move = {"type": "pointerMove", "x": round(place["x"]), "y": round(place["y"])}
        button = {"Pressed": "pointerDown", "Released": "pointerUp"}.get(action)
        self.act("pointer", move, *[{"type": button, "button": 0}] if button else [])

    def press(self, key: str) -> None:
        value = self.KEYS.get(key, key)
        self.act("key", {"type": "keyDown", "value": value}, {"type": "keyUp", "value": value})

    def screenshot(self) -> bytes:
        self.evaluate("0")
        return base64.b64decode(self.call("TakeScreenshot", full=False))
