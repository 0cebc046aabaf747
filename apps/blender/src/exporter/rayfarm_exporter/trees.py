"""Shader node trees, with their groups and images."""

from typing import Any

import bpy

from .channel import Channel, Json
from .images import describe_image
from .rna import affine, is_scripted, pick, plain, properties

# Blender 5 can turn these into plain nodes.
STRUCTURAL = ("GeometryNode", "NodeClosure", "NodeEvaluateClosure", "NodeCombineBundle", "NodeSeparateBundle")


class Trees:
    """Those of one frame. `still` remembers the trees that cannot change, with their groups and images."""

    def __init__(
        self, channel: Channel, packed: dict[str, list[Json]], still: "dict[tuple[str, str], tuple[Json, Trees]]"
    ) -> None:
        self.groups: dict[str, Json] = {}
        self.images: dict[str, Json] = {}
        self._channel = channel
        self._packed = packed
        self._still = still

    def of(self, owner: Any) -> Json | None:
        """The tree of a material, light or world, if it uses one. From Blender 5, all do."""
        uses_nodes = owner.node_tree and (bpy.app.version >= (5, 1, 0) or owner.use_nodes)
        if not uses_nodes:
            return None
        key = (owner.id_type, owner.name_full)
        tree, used = self._still.get(key) or self._read(owner, key)
        self.groups |= used.groups
        self.images |= used.images
        return tree

    def _read(self, owner: Any, key: tuple[str, str]) -> "tuple[Json, Trees]":
        trees = trees_in(owner.original.node_tree)
        nodes = [node for tree in trees for node in tree.nodes]
        inlined = any(node.bl_idname.startswith(STRUCTURAL) for node in nodes) and owner.inline_shader_nodes()
        used = Trees(self._channel, self._packed, self._still)
        result = used._tree((inlined or owner).node_tree), used
        is_keyed = any(each.animation_data for each in [owner.original, *trees])
        if not (inlined or is_keyed or is_scripted() or any(getattr(node, "object", None) for node in nodes)):
            self._still[key] = result
        return result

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
            result["ramp"] = {**properties(ramp), "elements": [pick(each, "position color") for each in ramp.elements]}
        if isinstance(curves := getattr(node, "mapping", None), bpy.types.CurveMapping):
            result["curves"] = describe_curves(curves)
        return result


def trees_in(tree: Any) -> list[Any]:
    """The tree and its groups, each once."""
    found = [tree]
    for each in found:
        for node in each.nodes:
            if (group := getattr(node, "node_tree", None)) and group not in found:
                found.append(group)
    return found


def _socket(socket: Any) -> Json:
    value = getattr(socket, "default_value", None)
    return {"id": socket.identifier, "name": socket.name, "type": socket.type, "value": plain(value)} | (
        {"hide_value": True} if socket.hide_value else {}
    )


def describe_curves(mapping: Any) -> Json:
    curves = [[[*point.location, point.handle_type] for point in curve.points] for curve in mapping.curves]
    return {**properties(mapping), "points": curves}
