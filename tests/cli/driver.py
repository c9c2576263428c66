"""Running the binary, and parts from which tests make scenes."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]


@dataclass
class Physsim:
    binary: Path
    folder: Path

    def __call__(
        self, *arguments: object, status: int | None = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command and checks its exit status, unless `status` is None."""
        pipe = subprocess.PIPE
        options = {"cwd": self.folder, "stdout": pipe, "stderr": pipe, "timeout": 120, **options}
        done = subprocess.run([self.binary, *map(str, arguments)], encoding="utf-8", **options)
        assert status is None or done.returncode == status, f"{done.returncode}: {done.stderr}"
        return done

    def write(self, name: str, content: Json | str | bytes) -> Path:
        """Writes a scene or any other file, and the folders above it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def files(self) -> list[str]:
        """Every file in the folder, hidden ones too."""
        paths = self.folder.rglob("*")
        return sorted(str(path.relative_to(self.folder)) for path in paths if path.is_file())

    def log(self, scene: Json, *arguments: object, status: int = 0) -> list[Json]:
        """Runs a scene, with its expectations, and returns its records."""
        self.write("scene.json", scene)
        done = self("run", "scene.json", "--format", "jsonl", *arguments, status=status)
        return [json.loads(line) for line in done.stdout.split("\n") if line]


def of_type(log: list[Json], *types: str) -> list[Json]:
    return [record for record in log if record["type"] in types]


def sphere(radius: float = 0.5, **keys: Any) -> Json:
    return {"shape": "sphere", "radius": radius, **keys}


def box(x: float, y: float, z: float, **keys: Any) -> Json:
    return {"shape": "box", "half_extents": [x, y, z], **keys}


def ball(name: str, x: float = 0, y: float = 0, z: float = 0, **keys: Any) -> Json:
    """A dynamic sphere of radius 0.5 and mass 1."""
    return {"name": name, "type": "dynamic", "position": [x, y, z], "collider": sphere(), **keys}


def floor() -> Json:
    """A static slab whose top is at y = 0."""
    return {"name": "floor", "position": [0, -0.5, 0], "collider": box(50, 0.5, 50)}


def zone(half: float = 10, **keys: Any) -> Json:
    """A static trigger cube about the origin."""
    return {"name": "zone", "collider": box(half, half, half, trigger=True), **keys}


def weightless(*bodies: Json, frames: int = 3, **keys: Any) -> Json:
    return {"frames": frames, "world": {"gravity": [0, 0, 0]}, "bodies": list(bodies), **keys}


def drop(height: float = 4, **keys: Any) -> Json:
    """A ball falls through a trigger onto a floor, where it rests."""
    gate = {"name": "gate", "position": [0, 2.5, 0], "collider": box(1, 0.25, 1, trigger=True)}
    return {"frames": 120, "bodies": [floor(), gate, ball("ball", y=height)], **keys}
