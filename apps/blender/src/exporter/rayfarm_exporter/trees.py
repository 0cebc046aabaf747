"""Shader node trees, with their groups and images."""

from typing import Any

import bpy

from .channel import Channel, Json
from .images import describe_image
from .rna import affine, pick, plain, properties

# Cycles reads ramps and curves from tables with this many steps.
TABLE_STEPS = 256


class Trees:
    """Those of one frame."""

    def __init__(self, channel: Channel, packed: dict[str, list[Json]]) -> None:
        self.groups: dict[str, Json] = {}
        self.images: dict[str, Json] = {}
        self._channel = channel
        self._packed = packed

    def of(self, owner: Any) -> Json | None:
        """The tree of a material, light or world, if it uses one. From Blender 5, all do."""
        uses_nodes = owner.node_tree and (bpy.app.version >= (5, 1, 0) or owner.use_nodes)
        return self._tree(owner.node_tree) if uses_nodes else None

    def _tree(self, tree: Any) -> Json:
        output = tree.get_output_node("CYCLES")
        links = {
            link.to_socket.as_pointer(): [link.from_node.name, link.from_socket.identifier]
            for link in tree.links
            if link.is_valid and not link.is_muted and link.from_socket.enabled
        }
        return {
            "output": output and output.name,
            "nodes": {node.name: self._node(node, links) for node in tree.nodes},
        }

    def _node(self, node: Any, links: dict[int, list[str]]) -> Json:
        result: Json = {
            "type": node.bl_idname,
            "properties": properties(node, bpy.types.Node),
            "inputs": [{**_socket(each), "link": links.get(each.as_pointer())} for each in node.inputs if each.enabled],
            "outputs": [_socket(each) for each in node.outputs if each.enabled],
        }
        if node.mute:
            result["bypass"] = {link.to_socket.identifier: link.from_socket.identifier for link in node.internal_links}
        if group := getattr(node, "node_tree", None):
            result["group"] = group.name_full
            if group.name_full not in self.groups:
                self.groups[group.name_full] = {}
                self.groups[group.name_full] = self._tree(group)
        if image := getattr(node, "image", None):
            result["image"] = image.name_full
            result["image_user"] = properties(node.image_user)
            self.images[image.name_full] = describe_image(image, self._channel, self._packed)
        if target := getattr(node, "object", None):
            result["object_matrix"] = plain(affine(target.matrix_world))
        if mapping := getattr(node, "texture_mapping", None):
            result["texture_mapping"] = properties(mapping)
        if ramp := getattr(node, "color_ramp", None):
            result["ramp"] = {
                "interpolation": ramp.interpolation,
                "table": [list(ramp.evaluate(step / TABLE_STEPS)) for step in range(TABLE_STEPS + 1)],
            }
        if isinstance(curves := getattr(node, "mapping", None), bpy.types.CurveMapping):
            result["curves"] = _curves(curves)
        return result


def _socket(socket: Any) -> Json:
    value = getattr(socket, "default_value", None)
    return {"id": socket.identifier, "name": socket.name, "type": socket.type, "value": plain(value)} | (
        {"hide_value": True} if socket.hide_value else {}
    )


def _curves(mapping: Any) -> Json:
    """Sampled from the first point to the last. Of four curves, the last is applied before each of the others."""
    mapping.initialize()
    curves = list(mapping.curves)
    start = min(curve.points[0].location[0] for curve in curves)
    end = max(curve.points[-1].location[0] for curve in curves)

    def row(x: float) -> list[float]:
        x = mapping.evaluate(curves[3], x) if len(curves) == 4 else x
        return [mapping.evaluate(curve, x) for curve in curves[:3]]

    table = [row(start + (end - start) * step / TABLE_STEPS) for step in range(TABLE_STEPS + 1)]
    return {**pick(mapping, "extend"), "range": [start, end], "table": plain(table)}
