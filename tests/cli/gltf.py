"""Making glTF models for tests."""

import base64
import json
import struct
from collections.abc import Sequence
from typing import Any

from driver import Json

BODIES = "KHR_physics_rigid_bodies"
COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}

SQUARE = [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 1)]
HALVES = [0, 1, 2, 1, 3, 2]
WEDGE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
WEDGE_FACES = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]


class Model:
    """Each method adds something, and returns its index or the object that refers to it."""

    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, key: str, item: Json, extension: str = "") -> int:
        owner = self.json
        if extension:
            owner = owner.setdefault("extensions", {}).setdefault(extension, {})
        owner.setdefault(key, []).append(item)
        return len(owner[key]) - 1

    def view(self, data: bytes, **keys: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **keys}
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, items: Sequence[Any], code: str, stride: int = 0, **keys: Any) -> int:
        rows = [item if isinstance(item, tuple) else (item,) for item in items]
        packed = (struct.pack(f"<{len(row)}{code}", *row).ljust(stride, b"\xff") for row in rows)
        view = self.view(b"".join(packed), **({"byteStride": stride} if stride else {}))
        kind = "VEC3" if len(rows[0]) == 3 else "SCALAR"
        whole = {"componentType": COMPONENTS[code], "type": kind, "count": len(rows), **keys}
        return self.add("accessors", {"bufferView": view, **whole})

    def mesh(self, points: Any = SQUARE, indices: Any = HALVES, **keys: Any) -> int:
        """The points and indices are lists, or accessors."""
        positions = points if isinstance(points, int) else self.accessor(points, "f")
        if indices is not None:
            keys["indices"] = indices if isinstance(indices, int) else self.accessor(indices, "H")
        return self.add("meshes", {"primitives": [{"attributes": {"POSITION": positions}, **keys}]})

    def shape(self, kind: str = "box", **sizes: Any) -> Json:
        index = self.add("shapes", {"type": kind, kind: sizes}, "KHR_implicit_shapes")
        return {"geometry": {"shape": index}}

    def material(self, **keys: Any) -> Json:
        return {"physicsMaterial": self.add("physicsMaterials", keys, BODIES)}

    def filter(self, **keys: Any) -> Json:
        return {"collisionFilter": self.add("collisionFilters", keys, BODIES)}

    def node(self, name: str = "", **keys: Any) -> int:
        physics = {k: keys.pop(k) for k in ("motion", "collider", "trigger", "joint") if k in keys}
        extensions = {"extensions": {BODIES: physics}} if physics else {}
        return self.add("nodes", {**({"name": name} if name else {}), **keys, **extensions})

    def gltf(self, uri: str = "") -> Json:
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = {"buffers": [{"byteLength": len(self.data), "uri": uri}]} if self.data else {}
        return {**buffers, **self.json}

    def glb(self) -> bytes:
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data)]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
