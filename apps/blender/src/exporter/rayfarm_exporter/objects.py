"""Everything that a frame's depsgraph holds. Objects and instances that differ only in place are one entry."""

from array import array
from collections.abc import Callable
from typing import Any

import bpy

from .channel import Channel, Json
from .deformation import Deformations, dicing
from .geometry import dump_mesh
from .hair import dump_curves, dump_hair, hair_modifiers
from .instances import Instances, Key, key_of
from .rna import custom_properties, is_scripted, pick, properties
from .trees import Trees
from .voxels import dump_smoke, dump_volume, gas_domain

VISIBILITY = "visible_camera visible_diffuse visible_glossy visible_transmission visible_shadow visible_volume_scatter"
# These reach the depsgraph a second time, as instances of the meshes that they evaluate to.
CONVERTED = {"CURVE", "SURFACE", "FONT", "META"}
UNSEEN = {"EMPTY", "CAMERA", "ARMATURE", "LATTICE", "SPEAKER", "LIGHT_PROBE"}


# These depend on nothing but their own settings.
SELF_CONTAINED = {"SUBSURF", "BEVEL", "SOLIDIFY", "WEIGHTED_NORMAL", "TRIANGULATE", "EDGE_SPLIT", "DECIMATE", "WELD"}

# By the names of an object and its instancer, and an instance's identity.
Places = dict[tuple[Any, ...], dict[bytes, "array[float]"]]


def _is_seen(instance: Any) -> bool:
    item = instance.object
    return (instance.show_self or bool(_hair_of(instance))) and item.type not in UNSEEN and item.type not in CONVERTED


def _hair_of(instance: Any) -> list[Any]:
    """Meshes that geometry nodes instance go by their owner's name, and have none of its hair."""
    item = instance.object
    if not (instance.show_particles and item.type == "MESH" and item.particle_systems):
        return []
    owner = instance.instance_object or item
    return hair_modifiers(owner) if owner.data == item.data else []


def _names_of(instance: Any) -> tuple[Any, ...]:
    return (instance.object.name_full, instance.object.type, instance.parent and instance.parent.name_full)


def places_in(depsgraph: Any, take_pose: Callable[[Any], None]) -> Places:
    """Calls `take_pose` with an instance of each piece of geometry that may deform."""
    names: dict[Key, tuple[Any, ...]] = {}

    def on_first(key: Key, instance: Any) -> None:
        names[key] = _names_of(instance)
        if _is_seen(instance) and not _keeps_its_shape(instance.object):
            take_pose(instance)

    instances = Instances(depsgraph, on_first)
    places: Places = {}
    for key, name in names.items():
        rows = instances.matrices(key)
        found = {identity: rows[12 * i : 12 * i + 12] for i, identity in enumerate(instances.identities(key))}
        places.setdefault(name, {}).update(found)
    return places


def _keeps_its_shape(item: Any) -> bool:
    original = item.original
    return (
        original.type == "MESH"
        and not (original.data.shape_keys or original.data.animation_data)
        and original.parent_type not in {"ARMATURE", "LATTICE"}
        and all(each.type in SELF_CONTAINED and not original.animation_data for each in original.modifiers)
        and not is_scripted()
    )


class Objects:
    """`list` fills `materials`, and `add_geometry` follows once Rayfarm has said what each of them reads."""

    def __init__(self, depsgraph: Any, trees: Trees, channel: Channel, earlier: "Objects | None") -> None:
        self.materials: dict[str, Json] = {}
        self.entries: dict[Key, Json] = {}
        self._depsgraph = depsgraph
        self._trees = trees
        self._channel = channel
        self._rigid: dict[tuple[str, str], Json] = {}
        self._earlier_rigid: dict[tuple[str, str], Json] = (earlier._rigid or earlier._earlier_rigid) if earlier else {}
        self._systems: dict[Key, Any] = {}

    def list(self, moments: "list[Places]", deformations: Deformations) -> None:
        """`moments` holds where things are while the shutter is open."""
        names: dict[Key, tuple[Any, ...]] = {}

        def on_first(key: Key, instance: Any) -> None:
            if _is_seen(instance):
                self.entries[key], names[key] = self._describe(instance), _names_of(instance)
                self._systems[key] = instance.particle_system
                self.entries[key] |= {"deformation": deformations.of(instance), "dicing": dicing.get(names[key][0])}

        instances = self._instances = Instances(self._depsgraph, on_first)
        for key, entry in self.entries.items():
            rows = instances.matrices(key)
            entry["matrices"] = self._channel.store(rows)
            if moments:
                motion, places = array("f"), [moment.get(names[key], {}) for moment in moments]
                for i, identity in enumerate(instances.identities(key)):
                    for place in places:
                        motion += place.get(identity) or rows[12 * i : 12 * i + 12]
                entry["motion"] = self._channel.store(motion)

    def add_geometry(self, needs_of: Callable[[Json], Json]) -> None:
        dumped: dict[tuple[int, str], Json] = {}
        waiting = {
            key for key, entry in self.entries.items() if entry["type"] in {"MESH", "POINTCLOUD", "CURVES", "VOLUME"}
        }
        for instance in self._depsgraph.object_instances:
            if not waiting:
                break
            if (key := key_of(instance)) not in waiting:
                continue
            waiting.remove(key)
            entry = self.entries[key]
            needs = needs_of(entry)
            owner = instance.instance_object or instance.object
            entry["hair"] = [dump_hair(owner, each, needs, self._channel) for each in _hair_of(instance)]
            if not instance.show_self:
                continue
            if (shared := (key[1], repr(needs))) not in dumped:
                dumped[shared] = self._geometry(instance.object, needs)
            entry["geometry"] = dumped[shared]
        for key, entry in self.entries.items():
            if entry["instancer"] and needs_of(entry)["instances"]:
                self._add_instance_data(key, entry)

    def _geometry(self, item: Any, needs: Json) -> Json:
        if item.type == "VOLUME":
            return dump_volume(item.data, self._channel)
        if item.type == "MESH" and gas_domain(item):
            return dump_smoke(item, self._depsgraph.scene.frame_current, needs["attributes"], self._channel)
        if item.type != "MESH":
            return dump_curves(item.data, needs, self._channel)
        if not _keeps_its_shape(item):
            return dump_mesh(item.data, needs, self._channel)
        key = (item.name_full, repr(needs))
        self._rigid[key] = self._earlier_rigid.get(key) or dump_mesh(item.data, needs, self._channel)
        return self._rigid[key]

    def _add_instance_data(self, key: Key, entry: Json) -> None:
        instances, store = self._instances, self._channel.store
        entry["random_ids"] = store(instances.column(key, "random_id", "i", 1))
        entry["origins"] = [store(instances.column(key, "orco", "f", 3)), store(instances.column(key, "uv", "f", 2))]
        if system := self._systems[key]:
            entry["particles"] = store(instances.particles(key, system))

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
