"""The way back to Rayfarm: files in a scratch folder, announced on standard output."""

import hashlib
import json
import os
from array import array
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Channel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._replies = 0

    def store(self, data: "array[Any] | bytes") -> str:
        """Names the data by its hash, so that what is the same in every frame is written once."""
        name = hashlib.sha256(data).hexdigest()[:32]
        if not os.path.exists(f"{self.folder}/{name}"):
            (self.folder / name).write_bytes(data)
        return name

    def column(self, items: Any, key: str, typecode: str, width: int = 1) -> str:
        """Stores one property of every item of a collection."""
        values = array(typecode, [0]) * (len(items) * width)
        items.foreach_get(key, values)
        return self.store(values)

    def reply(self, value: Json) -> None:
        """Blender's own threads print too, so only a line short enough to be written whole goes to the pipe."""
        self._replies += 1
        name = f"reply-{self._replies}.json"
        (self.folder / name).write_text(json.dumps(value), encoding="utf-8")
        os.write(1, f"\n@rayfarm {name}\n".encode())
