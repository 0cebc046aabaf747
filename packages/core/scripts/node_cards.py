"""Renders shader nodes in Cycles, for node-cards.ts. Its last argument is the path of a job.

Each output of each card gets a row of emitting squares, a pixel each. Inputs that vary are attributes of the faces,
so Cycles receives their exact bits.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import bpy

Json = dict[str, Any]


def key(name: str) -> str:
    """Rayfarm's names are Blender's in another spelling."""
    return re.sub("[^a-z0-9]", "", name.lower())


NODE_TYPES = {key(name.removeprefix("ShaderNode")): name for name in dir(bpy.types) if name.startswith("ShaderNode")}
# Blender keeps these inputs in a node's first output.
IN_OUTPUTS = {("value", "value"), ("rgb", "color"), ("normal", "direction")}


def set_socket(socket: Any, value: Any) -> None:
    if socket.type in ("RGBA", "VECTOR"):
        parts = value if isinstance(value, list) else [value] * 3
        value = [*parts, 1][: len(socket.default_value)]
    socket.default_value = value


def set_property(owner: Any, name: str, value: Any) -> None:
    prop = next(prop for prop in owner.bl_rna.properties if key(prop.identifier) == key(name))
    if prop.type == "ENUM":
        value = next(item.identifier for item in prop.enum_items if key(item.identifier) == key(value))
    if prop.type == "POINTER":
        for inner, part in value.items():
            set_property(getattr(owner, prop.identifier), inner, part)
    else:
        setattr(owner, prop.identifier, value)


def set_ramp(ramp: Any, settings: Json) -> None:
    stops = sorted(settings.pop("elements"), key=lambda stop: stop["position"])
    ramp.elements.remove(ramp.elements[1])
    for index, stop in enumerate(stops):
        element = ramp.elements.new(stop["position"]) if index else ramp.elements[0]
        element.position = stop["position"]
        element.color = stop["color"]
    for name, value in settings.items():
        set_property(ramp, name, value)


def set_curves(mapping: Any, settings: Json) -> None:
    set_property(mapping, "extend", settings.get("extend", "extrapolated"))
    for curve, points in zip(mapping.curves, settings["curves"], strict=True):
        while len(curve.points) < len(points):
            curve.points.new(0, 0)
        for point, (x, y, *handle) in zip(curve.points, points, strict=True):
            point.location = (x, y)
            point.select = False
            set_property(point, "handleType", handle[0] if handle else "auto")
    mapping.update()


def make_node(tree: Any, entry: Json) -> Any:
    node = tree.nodes.new(NODE_TYPES[key(entry["type"])])
    sockets = {key(socket.identifier): socket for socket in node.inputs}
    for name, value in entry.items():
        if (entry["type"], name) in IN_OUTPUTS:
            set_socket(node.outputs[0], value)
        elif key(name) in sockets:
            set_socket(sockets[key(name)], value)
        elif name == "colorRamp":
            set_ramp(node.color_ramp, dict(value))
        elif name == "mapping":
            set_curves(node.mapping, value)
        elif name != "type":
            set_property(node, name, value)
    return node


def make_material(card: Json, output: str, lift: float) -> Any:
    """None if the node has no such output in this mode."""
    material = bpy.data.materials.new(f"{card['name']} {output}"[-60:])
    if material.node_tree is None:
        material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    tree: Any = material.node_tree
    tree.nodes.clear()
    node = make_node(tree, card["node"])
    source = next(socket for socket in node.outputs if key(socket.identifier) == key(output))
    if not source.enabled:
        return None
    for slot, (name, values) in enumerate(card["inputs"].items()):
        attribute = tree.nodes.new("ShaderNodeAttribute")
        attribute.attribute_name = f"input{slot}"
        given = attribute.outputs["Vector"]
        if not isinstance(values[0], list):
            parts = tree.nodes.new("ShaderNodeSeparateXYZ")
            tree.links.new(given, parts.inputs[0])
            given = parts.outputs[0]
        tree.links.new(given, next(socket for socket in node.inputs if key(socket.identifier) == key(name)))
    if lift:
        lifted = tree.nodes.new("ShaderNodeVectorMath")
        lifted.inputs[1].default_value = [lift] * 3
        tree.links.new(source, lifted.inputs[0])
        source = lifted.outputs[0]
    emission = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(source, emission.inputs["Color"])
    tree.links.new(emission.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs["Surface"])
    return material


def make_mesh(rows: list[tuple[Json, str, Any]], width: int) -> Any:
    cells = [(x, y) for y in range(len(rows)) for x in range(width)]
    corners = [(x + u, y + v, 0) for x, y in cells for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
    mesh = bpy.data.meshes.new("cards")
    mesh.from_pydata(corners, [], [range(4 * index, 4 * index + 4) for index in range(len(cells))])
    for _, _, material in rows:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", [y for _, y in cells])
    columns = [list(card["inputs"].values()) for card, _, _ in rows]
    for slot in range(max(map(len, columns))):
        values = [columns[y][slot][x] if slot < len(columns[y]) else 0 for x, y in cells]
        numbers = [part for value in values for part in (value if isinstance(value, list) else [value] * 3)]
        mesh.attributes.new(f"input{slot}", "FLOAT_VECTOR", "FACE").data.foreach_set("vector", numbers)
    return mesh


def make_scene(mesh: Any, width: int, height: int) -> Any:
    scene = bpy.context.scene
    for thing in list(scene.objects):
        bpy.data.objects.remove(thing)
    lens = bpy.data.cameras.new("camera")
    lens.type = "ORTHO"
    lens.ortho_scale = max(width, height)
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.camera.location = (width / 2, height / 2, 5)
    for thing in (scene.camera, bpy.data.objects.new("cards", mesh)):
        scene.collection.objects.link(thing)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_depth = "32"
    scene.cycles.samples = 1
    scene.cycles.filter_width = 0.01
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    return scene


def main() -> None:
    path = Path(sys.argv[-1])
    job = json.loads(path.read_text())
    major = bpy.app.version[0]
    cards = [card for card in job["cards"] if card.get("blender", major) == major]
    lift = job.get("lift", 0)
    every = [(card, output, make_material(card, output, lift)) for card in cards for output in card["outputs"]]
    rows = [row for row in every if row[2] is not None]
    width = job["probes"]
    scene = make_scene(make_mesh(rows, width), width, len(rows))
    if "blend" in job:
        bpy.ops.wm.save_as_mainfile(filepath=job["blend"])
    scene.render.filepath = str(path.with_suffix(".exr"))
    bpy.ops.render.render(write_still=True)
    pixels = list(bpy.data.images.load(scene.render.filepath).pixels)
    starts = [[4 * (y * width + x) for x in range(width)] for y in range(len(rows))]
    results = [
        {"name": card["name"], "output": output, "colors": [pixels[start : start + 3] for start in starts[y]]}
        for y, (card, output, _) in enumerate(rows)
    ]
    path.write_text(json.dumps({"version": bpy.app.version_string, "rows": results}))


if __name__ == "__main__":
    main()
