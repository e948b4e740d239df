"""Writes small .glb files."""

import json
import struct
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

Json = dict[str, Any]

# By the type codes of `array`.
COMPONENT_TYPES = {"B": 5121, "H": 5123, "I": 5125, "f": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Glb:
    """A document with one buffer. Each method that adds something gives its index."""

    def __init__(self) -> None:
        self.document: Json = {"asset": {"version": "2.0"}}
        self.buffer = bytearray()

    def add(self, kind: str, item: Json) -> int:
        items = self.document.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows: Iterable[Sequence[float]], width: int, code: str = "f") -> int:
        numbers = array(code, chain.from_iterable(rows))
        columns = [numbers[column::width] for column in range(width)]
        accessor = {
            "bufferView": self.view(numbers.tobytes()),
            "componentType": COMPONENT_TYPES[code],
            "count": len(numbers) // width,
            "type": SHAPES[width],
            "min": [min(column) for column in columns],
            "max": [max(column) for column in columns],
        }
        return self.add("accessors", accessor)

    def texture(self, png: bytes) -> Json:
        """Gives what a material refers to it by."""
        image = self.add("images", {"bufferView": self.view(png), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": image})}

    def to_bytes(self) -> bytes:
        document = self.document | {"buffers": [{"byteLength": len(self.buffer)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.buffer)) + chunks + self.buffer
