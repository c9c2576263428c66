"""Headless Chromium, driven through its DevTools pipe."""

import base64
import json
import os
import select
import shutil
import subprocess
from pathlib import Path
from typing import Any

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


class Browser:
    """One tab. `complaints` gathers its errors, its warnings and its requests to any host."""

    def __init__(self, profile: Path, width: int = 724, height: int = 400) -> None:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        assert program, "chromium is not on PATH"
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
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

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

    def evaluate(self, expression: str) -> Any:
        """The value of some JavaScript, once the page has drawn what it had to."""
        drawn = f"new Promise(requestAnimationFrame).then(() => ({expression}))"
        answer = self.call(
            "Runtime.evaluate", expression=drawn, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, page: Path) -> None:
        self.loaded = False
        self.call("Page.navigate", url=page.as_uri())
        while not self.loaded:
            self.receive()
        self.evaluate("0")

    def texts(self, selector: str) -> list[str]:
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({found}, (each) => each.textContent)")

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def place(self, selector: str, across: float = 0.5, down: float = 0.5) -> dict[str, float]:
        found = f"document.querySelector({json.dumps(selector)})"
        box = self.evaluate(f"{found}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def mouse(self, action: str, place: dict[str, float]) -> None:
        keys = {"type": f"mouse{action}", "button": "left", "clickCount": 1, **place}
        self.call("Input.dispatchMouseEvent", **keys)

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        place = self.place(selector, across, down)
        self.mouse("Pressed", place)
        self.mouse("Released", place)

    def drag(self, start: dict[str, float], end: dict[str, float]) -> None:
        self.mouse("Pressed", start)
        self.mouse("Moved", end)
        self.mouse("Released", end)

    def press(self, key: str, modifiers: int = 0) -> None:
        for action in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=action, key=key, modifiers=modifiers)

    def screenshot(self) -> bytes:
        """The tab as a PNG file."""
        self.evaluate("0")
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
