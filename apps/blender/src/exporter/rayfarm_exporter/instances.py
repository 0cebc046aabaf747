"""The depsgraph's instances in bulk. There may be millions, so Python touches each as little as it can."""

from array import array
from collections.abc import Callable
from typing import Any

from .rna import plain

Key = tuple[int, int, int]


def key_of(instance: Any) -> Key:
    """An instance's object is a temporary copy, so it goes by its original, its data and what instances it."""
    item = instance.object
    return (hash(item.original), hash(item.data), hash(instance.parent))


class Instances:
    """Those of one moment, as runs of neighbours with the same key. `on_first` is given the first of each key."""

    def __init__(self, depsgraph: Any, on_first: Callable[[Key, Any], None]) -> None:
        self._all = depsgraph.object_instances
        self._columns: dict[str, array[Any]] = {}
        self._runs: dict[Key, list[list[int]]] = {}
        latest, run = None, [0, 0]
        for index, instance in enumerate(self._all):
            if (key := key_of(instance)) != latest:
                latest, run = key, [index, 0]
                if key not in self._runs:
                    on_first(key, instance)
                self._runs.setdefault(key, []).append(run)
            run[1] = index + 1
        self._count = run[1]

    def column(self, key: Key, name: str, typecode: str, width: int) -> "array[Any]":
        """One property of each instance with this key."""
        if name not in self._columns:
            self._columns[name] = array(typecode, [0]) * (width * self._count)
            self._all.foreach_get(name, self._columns[name])
        picked = array(typecode)
        for start, end in self._runs[key]:
            picked += self._columns[name][width * start : width * end]
        return picked

    def matrices(self, key: Key) -> "array[float]":
        """The top three rows of each. Blender keeps them by columns."""
        columns = self.column(key, "matrix_world", "f", 16)
        rows = columns[: len(columns) // 4 * 3]
        for index in range(12):
            rows[index::12] = columns[index % 4 * 4 + index // 4 :: 16]
        return rows

    def identities(self, key: Key) -> list[bytes]:
        """What tells the instances of one object apart, from one moment to the next."""
        numbers = self.column(key, "persistent_id", "i", 8).tobytes()
        return [numbers[start : start + 32] for start in range(0, len(numbers), 32)]

    def particles(self, key: Key, system: Any) -> "array[float]":
        """What Particle Info gives: index, birth, lifetime, size, location, velocity and angular velocity."""
        rows = array("f")
        for index in self.column(key, "persistent_id", "i", 8)[::8]:
            if index >= len(system.particles):
                rows.extend([0] * 13)
                continue
            each = system.particles[index]
            vectors = [*each.location, *each.velocity, *each.angular_velocity]
            rows.extend(plain([index, each.birth_time, each.lifetime, each.size, *vectors]))
        return rows
