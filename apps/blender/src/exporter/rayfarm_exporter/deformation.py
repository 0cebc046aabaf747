"""Meshes that change their shape while the shutter is open, and those that Cycles would subdivide adaptively."""

from typing import Any

import bpy

from .channel import Channel, Json
from .geometry import dump_attribute, dump_pose

MOST_INTERVALS = 8
# Blender subdivides for the smooth shape, up to about this many faces. The tracer dices those further.
SMOOTH_FACES = 25_000
MOST_LEVELS = {"CATMULL_CLARK": 5, "SIMPLE": 2}

# By the names of objects.
dicing: dict[str, Json] = {}


def take_over_adaptive_subdivision(scene: Any) -> None:
    """Only Cycles evaluates it, so the modifier becomes an ordinary one."""
    for item in bpy.data.objects:
        last = item.modifiers[-1] if item.type == "MESH" and item.modifiers else None
        if not (last and last.type == "SUBSURF" and last.show_render):
            continue
        rate = scene.cycles.dicing_rate
        if getattr(last, "use_adaptive_subdivision", False):
            last.use_adaptive_subdivision = False
            in_pixels = last.adaptive_space == "PIXEL"
            size = last.adaptive_pixel_size if in_pixels else last.adaptive_object_edge_length
            dicing[item.name_full] = {"pixels" if in_pixels else "length": rate * size}
        elif getattr(scene.cycles, "feature_set", "") == "EXPERIMENTAL" and item.cycles.use_adaptive_subdivision:
            dicing[item.name_full] = {"pixels": rate * item.cycles.dicing_rate}
        else:
            continue
        levels = range(2, MOST_LEVELS[last.subdivision_type] + 1)
        last.render_levels = 1 + sum(len(item.data.polygons) * 4**level <= SMOOTH_FACES for level in levels)


def intervals_of(item: Any) -> int:
    """Between the poses that Cycles takes of an object; 0 if it takes none."""
    settings = item.original.cycles
    is_blurred = item.type == "MESH" and settings.use_motion_blur and settings.use_deform_motion
    return min(2**settings.motion_steps, MOST_INTERVALS) if is_blurred else 0


class Deformations:
    """The poses of one frame. `times` has every moment at which some object needs one."""

    def __init__(self, depsgraph: Any, moments: list[float], channel: Channel) -> None:
        self._channel = channel
        self._poses: dict[tuple[Any, ...], dict[int, Json]] = {}
        self._intervals = max([2, *(intervals_of(each) for each in depsgraph.objects)]) if moments else 0
        self.times: list[float] = []
        if moments:
            render, start, span = depsgraph.scene.render, moments[0], moments[-1] - moments[0]
            self._seconds = span * render.fps_base / render.fps
            self.times = [start + span * step / self._intervals for step in range(self._intervals + 1)]

    def is_moment(self, step: int) -> bool:
        """Whether the shutter opens, is half way or closes."""
        return step % (self._intervals // 2) == 0

    def take(self, instance: Any, step: int) -> None:
        """`step` is an index of `times`."""
        intervals = self._intervals_of(instance)
        if intervals and step * intervals % self._intervals == 0 and not _velocity_of(instance.object.data):
            self._poses.setdefault(_identity(instance), {})[step] = dump_pose(instance.object.data, self._channel)

    def of(self, instance: Any) -> Json | None:
        """For an instance at the frame itself."""
        intervals, mesh = self._intervals_of(instance), instance.object.data
        if not intervals:
            return None
        if velocity := _velocity_of(mesh):
            return {"velocity": dump_attribute(velocity, self._channel)["data"], "seconds": self._seconds}
        poses = list(self._poses.get(_identity(instance), {}).values())
        return {"poses": poses, "corners": len(mesh.loops)} if len(poses) == intervals + 1 else None

    def _intervals_of(self, instance: Any) -> int:
        parent = instance.parent
        if not self._intervals or (parent and not parent.original.cycles.use_motion_blur):
            return 0
        return min(intervals_of(instance.object), self._intervals)


def _identity(instance: Any) -> tuple[Any, ...]:
    return (instance.object.name_full, instance.parent and instance.parent.name_full, *instance.persistent_id)


def _velocity_of(mesh: Any) -> Any:
    attribute = mesh.attributes.get("velocity")
    return attribute if attribute and (attribute.domain, attribute.data_type) == ("POINT", "FLOAT_VECTOR") else None
