"""The arrays of evaluated meshes."""

from typing import Any

import bpy

from .channel import Channel, Json
from .rna import plain

# The property that holds an attribute's value, its array type and its width.
LAYOUTS = {
    "FLOAT": ("value", "f", 1),
    "INT": ("value", "i", 1),
    "INT8": ("value", "i", 1),
    "BOOLEAN": ("value", "i", 1),
    "FLOAT2": ("vector", "f", 2),
    "FLOAT_VECTOR": ("vector", "f", 3),
    "FLOAT_COLOR": ("color", "f", 4),
    "BYTE_COLOR": ("color", "f", 4),
}


def dump_mesh(mesh: Any, needs: Json, channel: Channel) -> Json:
    """`needs` says which of the optional arrays its materials read."""
    triangles = mesh.loop_triangles
    colors = mesh.color_attributes
    result: Json = {
        "type": "mesh",
        "positions": _positions(mesh, channel),
        "corner_vertices": _builtin(mesh, ".corner_vert", channel),
        "triangle_corners": channel.column(triangles, "loops", "i", 3),
        "triangle_faces": channel.column(mesh.loop_triangle_polygons, "value", "i"),
        "face_materials": _builtin(mesh, "material_index", channel),
        "normals": _normals(mesh, channel),
        "default_uv": next((layer.name for layer in mesh.uv_layers if layer.active_render), None),
        "default_color": colors.default_color_name or None,
        "texture_space": plain([mesh.texspace_location, mesh.texspace_size]),
    }
    names = [*needs["attributes"], *([result["default_color"]] if needs["default_color"] else [])]
    uv_maps = [name or result["default_uv"] for name in needs["tangents"]]
    names += [result["default_uv"]] if needs["default_uv"] else []
    found = (mesh.attributes.get(name) for name in names if name)
    result["attributes"] = {
        each.name: dump_attribute(each, channel) for each in found if each and each.data_type in LAYOUTS
    }
    if needs["generated"]:
        result["undeformed"] = channel.column(mesh.vertices, "undeformed_co", "f", 3)
    if needs["pointiness"] or needs["islands"]:
        result["edges"] = channel.column(mesh.edges, "vertices", "i", 2)
        result["vertex_normals"] = channel.column(mesh.vertex_normals, "vector", "f", 3)
    result["tangents"] = {name: _tangents(mesh, name, channel) for name in uv_maps if name and name in mesh.uv_layers}
    return result


def dump_pose(mesh: Any, channel: Channel) -> Json:
    """What motion blur needs of another moment."""
    return {"positions": _positions(mesh, channel), "normals": _normals(mesh, channel), "corners": len(mesh.loops)}


def _positions(geometry: Any, channel: Channel) -> str:
    return _builtin(geometry, "position", channel) or channel.store(b"")


def _builtin(geometry: Any, name: str, channel: Channel) -> str | None:
    attribute = geometry.attributes.get(name)
    return attribute and dump_attribute(attribute, channel)["data"]


def dump_attribute(attribute: Any, channel: Channel) -> Json:
    key, typecode, width = LAYOUTS[attribute.data_type]
    data = channel.column(attribute.data, key, typecode, width)
    return {"domain": attribute.domain, "width": width, "is_integer": typecode == "i", "data": data}


def _normals(mesh: Any, channel: Channel) -> Json | None:
    if mesh.normals_domain == "FACE" and not mesh.has_custom_normals:
        return None
    is_smooth = mesh.normals_domain == "POINT" and not mesh.has_custom_normals
    data = channel.column(mesh.vertex_normals if is_smooth else mesh.corner_normals, "vector", "f", 3)
    return {"domain": "POINT" if is_smooth else "CORNER", "width": 3, "is_integer": False, "data": data}


def _tangents(mesh: Any, uv_map: str, channel: Channel) -> Json:
    """MikkTSpace's, for each corner or, if the mesh has n-gons, for each corner of each triangle."""
    try:
        mesh.calc_tangents(uvmap=uv_map)
    except RuntimeError:
        return _triangle_tangents(mesh, uv_map, channel)
    return {"domain": "CORNER", **_tangent_columns(mesh, channel)}


def _tangent_columns(mesh: Any, channel: Channel) -> Json:
    return {
        "directions": channel.column(mesh.loops, "tangent", "f", 3),
        "signs": channel.column(mesh.loops, "bitangent_sign", "f"),
    }


def _triangle_tangents(mesh: Any, uv_map: str, channel: Channel) -> Json:
    corners = [corner for triangle in mesh.loop_triangles for corner in triangle.loops]
    copy = bpy.data.meshes.new("triangles")
    try:
        copy.from_pydata([each.co for each in mesh.vertices], [], [each.vertices[:] for each in mesh.loop_triangles])
        copy.shade_smooth()
        normals, uvs = mesh.corner_normals, mesh.uv_layers[uv_map].uv
        copy.normals_split_custom_set([normals[corner].vector for corner in corners])
        copy.uv_layers.new().uv.foreach_set("vector", [x for corner in corners for x in uvs[corner].vector])
        copy.calc_tangents()
        return {"domain": "TRIANGLE_CORNER", **_tangent_columns(copy, channel)}
    finally:
        bpy.data.meshes.remove(copy)
