"""Everything that a frame's depsgraph holds. Objects and instances that differ only in place are one entry."""

from array import array
from collections.abc import Callable
from typing import Any

import bpy

from .channel import Channel, Json
from .geometry import dump_mesh, dump_points
from .rna import affine, custom_properties, pick, plain, properties
from .trees import Trees

VISIBILITY = "visible_camera visible_diffuse visible_glossy visible_transmission visible_shadow visible_volume_scatter"
# These reach the depsgraph a second time, as instances of the meshes that they evaluate to.
CONVERTED = {"CURVE", "SURFACE", "FONT", "META"}
UNSEEN = {"EMPTY", "CAMERA", "ARMATURE", "LATTICE", "SPEAKER", "LIGHT_PROBE"}


def _key(instance: Any) -> tuple[int, ...]:
    """An instance's object is a temporary copy, so it goes by its original, its data and what instances it."""
    item, parent = instance.object, instance.parent
    data = item.data.as_pointer() if item.data else 0
    return (item.original.as_pointer(), data, parent.original.as_pointer() if parent else 0)


def _identity(instance: Any) -> tuple[Any, ...]:
    """The same from one moment to the next."""
    parent = instance.parent
    return (instance.object.name_full, instance.object.type, parent and parent.name_full, *instance.persistent_id)


def _is_seen(instance: Any) -> bool:
    return instance.show_self and instance.object.type not in UNSEEN and instance.object.type not in CONVERTED


def matrices_by_identity(depsgraph: Any) -> dict[tuple[Any, ...], list[float]]:
    return {_identity(each): affine(each.matrix_world) for each in depsgraph.object_instances if _is_seen(each)}


class Objects:
    """`materials` is filled by `list`, and `add_geometry` follows once Rayfarm has said what each of them reads."""

    def __init__(self, depsgraph: Any, trees: Trees, channel: Channel) -> None:
        self.materials: dict[str, Json] = {}
        self.entries: dict[tuple[int, ...], Json] = {}
        self._depsgraph = depsgraph
        self._trees = trees
        self._channel = channel

    def list(self, moments: "list[dict[tuple[Any, ...], list[float]]]") -> None:
        """`moments` holds where things are while the shutter is open."""
        columns: dict[tuple[int, ...], dict[str, array[Any]]] = {}
        for instance in self._depsgraph.object_instances:
            if not _is_seen(instance):
                continue
            key = _key(instance)
            if key not in self.entries:
                self.entries[key] = self._describe(instance)
                columns[key] = {name: array("f") for name in ("matrices", "motion", "particles", "origins")}
                columns[key]["random_ids"] = array("I")
            column = columns[key]
            matrix = affine(instance.matrix_world)
            column["matrices"].extend(matrix)
            if instance.is_instance:
                column["random_ids"].append(instance.random_id & 0xFFFFFFFF)
                column["origins"].extend([*instance.orco, *instance.uv])
                if system := instance.particle_system:
                    column["particles"].extend(_particle(system, instance.persistent_id[0]))
            if moments:
                identity = _identity(instance)
                for moment in moments:
                    column["motion"].extend(moment.get(identity, matrix))
        for key, column in columns.items():
            self.entries[key] |= {name: self._channel.store(values) for name, values in column.items() if values}

    def add_geometry(self, needs_of: Callable[[Json], Json]) -> None:
        dumped: dict[tuple[int, str], Json] = {}
        waiting = {key for key, entry in self.entries.items() if entry["type"] in {"MESH", "POINTCLOUD"}}
        for instance in self._depsgraph.object_instances:
            if not waiting:
                break
            if (key := _key(instance)) not in waiting:
                continue
            waiting.remove(key)
            entry, data = self.entries[key], instance.object.data
            needs = needs_of(entry)
            if (shared := (key[1], repr(needs))) not in dumped:
                is_mesh = entry["type"] == "MESH"
                dumped[shared] = dump_mesh(data, needs, self._channel) if is_mesh else dump_points(data, self._channel)
            entry["geometry"] = dumped[shared]

    def _describe(self, instance: Any) -> Json:
        item = instance.object
        entry = {
            **self._flags(item),
            **pick(item, "type color pass_index"),
            "materials": [self.add_material(slot.material) for slot in item.material_slots],
            "instancer": instance.parent and self._flags(instance.parent),
        }
        if item.type == "LIGHT":
            light = item.data
            entry["light"] = {**properties(light, bpy.types.ID), "tree": self._trees.of(light)}
            entry["light"]["cycles"] = properties(light.cycles)
        return entry

    def _flags(self, item: Any) -> Json:
        original, layer = item.original, self._depsgraph.view_layer
        linking = original.light_linking
        return {
            **pick(item, f"name name_full is_shadow_catcher {VISIBILITY}"),
            "is_holdout": item.is_holdout or original.holdout_get(view_layer=layer),
            "is_indirect_only": original.indirect_only_get(view_layer=layer),
            "use_motion_blur": original.cycles.use_motion_blur,
            "has_light_linking": bool(linking.receiver_collection or linking.blocker_collection),
            "custom": custom_properties(item),
        }

    def add_material(self, material: Any) -> str | None:
        if material is None:
            return None
        material = material.original.evaluated_get(self._depsgraph)
        if material.name_full not in self.materials:
            self.materials[material.name_full] = {
                **pick(material, "diffuse_color metallic roughness specular_intensity pass_index displacement_method"),
                **pick(material, "use_transparent_shadow"),
                "cycles": properties(material.cycles),
                "tree": self._trees.of(material),
            }
        return material.name_full


def _particle(system: Any, index: int) -> list[float]:
    """What Particle Info gives: index, birth, lifetime, size, location, velocity and angular velocity."""
    if index >= len(system.particles):
        return [0.0] * 13
    each = system.particles[index]
    return plain(
        [index, each.birth_time, each.lifetime, each.size, *each.location, *each.velocity, *each.angular_velocity]
    )
