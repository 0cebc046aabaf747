"""Renders the sheets of src/nodes/testing/sheet.ts in Cycles, for sheet-oracle.ts. The last argument is its job."""

import json
import struct
import sys
import zlib
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

sys.path.append(str(Path(__file__).parent))
sys.dont_write_bytecode = True
from node_cards import Json, key, make_node  # noqa: E402

COLOR_SPACES = {"srgb": "sRGB", "linear": "Linear Rec.709", "non-color": "Non-Color"}
IMAGE_KEYS = ("file", "tiles", "colorSpace", "alphaMode")


def write_image(path: Path, image: Json) -> None:
    width, height, channels, depth, pixels = (
        image[name] for name in ("width", "height", "channels", "depth", "pixels")
    )
    rows = [pixels[y * width * channels : (y + 1) * width * channels] for y in range(height)]
    if depth == 32:
        made = bpy.data.images.new(path.name, width, height, float_buffer=True)
        made.colorspace_settings.name = "Non-Color"
        made.pixels = [part for row in reversed(rows) for x in range(width) for part in (*row[3 * x : 3 * x + 3], 1)]
        made.file_format = "OPEN_EXR"
        made.save(filepath=str(path))
        return
    data = b"".join(b"\0" + struct.pack(f">{len(row)}{'B' if depth == 8 else 'H'}", *row) for row in rows)
    header = struct.pack(">IIBBBBB", width, height, depth, 2 if channels == 3 else 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(data), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def load_image(folder: Path, entry: Json) -> Any:
    if "tiles" in entry:
        bpy.ops.image.open(filepath=str(folder / "tile.1001.png"), use_udim_detecting=True, relative_path=False)
        image = next(image for image in bpy.data.images if image.source == "TILED")
    else:
        image = bpy.data.images.load(str(folder / entry["file"]))
    default = "linear" if image.filepath.endswith(".exr") else "srgb"
    image.colorspace_settings.name = COLOR_SPACES[entry.get("colorSpace", default)]
    image.alpha_mode = entry.get("alphaMode", "straight").upper().replace("-", "_")
    return image


def make_material(row: Json, folder: Path) -> Any:
    material = bpy.data.materials.new("graph")
    material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    tree = material.node_tree
    tree.nodes.clear()
    entries = {**row["nodes"], "material": {"type": "output-material", "surface": "out"}}
    if "displacement" in row:
        entries["material"]["displacement"] = row["displacement"]

    def is_link(name: str, value: Any) -> bool:
        return (
            name not in ("type", "uvMap", "attributeName", *IMAGE_KEYS)
            and isinstance(value, str)
            and value.split(".")[0] in entries
        )

    nodes = {}
    for name, entry in entries.items():
        settings = {
            setting: value
            for setting, value in entry.items()
            if not is_link(setting, value) and setting not in IMAGE_KEYS
        }
        if bpy.app.version[0] == 4:
            settings.pop("filterWidth", None)
        nodes[name] = make_node(tree, settings)
        if "file" in entry or "tiles" in entry:
            nodes[name].image = load_image(folder, entry)
    for name, entry in entries.items():
        for socket, link in entry.items():
            if is_link(socket, link):
                source, _, output = link.partition(".")
                start = next(one for one in nodes[source].outputs if key(output) in ("", key(one.identifier)))
                tree.links.new(start, next(one for one in nodes[name].inputs if key(one.identifier) == key(socket)))
    return material


def make_mesh(sheet: Json) -> Any:
    triangle = sheet["triangle"]
    mesh = bpy.data.meshes.new("triangle")
    mesh.from_pydata([triangle["positions"][at : at + 3] for at in (0, 3, 6)], [], [(0, 1, 2)])
    mesh.uv_layers.new(name="first").data.foreach_set("uv", triangle["uv"])
    mesh.color_attributes.new("paint", "FLOAT_COLOR", "POINT").data.foreach_set("color", triangle["colors"])
    mesh.color_attributes.render_color_index = 0
    for name, values in triangle["attributes"].items():
        if len(values) == 6:
            mesh.uv_layers.new(name=name).data.foreach_set("uv", values)
        else:
            kind, field = ("FLOAT", "value") if len(values) == 3 else ("FLOAT_VECTOR", "vector")
            mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, values)
    mesh.polygons[0].use_smooth = not sheet["lit"]
    if not sheet["lit"]:
        mesh.normals_split_custom_set([triangle["normals"][at : at + 3] for at in (0, 3, 6)])
    return mesh


def add(data: Any, rows: list[float] | None = None) -> Any:
    thing = bpy.data.objects.new("thing", data)
    bpy.context.scene.collection.objects.link(thing)
    if rows is not None:
        thing.matrix_world = Matrix([rows[0:4], rows[4:8], rows[8:12], (0, 0, 0, 1)])
    return thing


def light(sheet: Json) -> None:
    for sun in sheet["suns"]:
        lamp = bpy.data.lights.new("sun", "SUN")
        lamp.angle, lamp.energy, lamp.color = 0, 2, [part / 2 for part in sun["color"]]
        add(lamp).rotation_euler = Vector(sun["toward"]).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.world.cycles.sampling_method = "NONE"
    tree = bpy.context.scene.world.node_tree
    bottom, top = (Vector(sheet["sky"][end]) for end in ("bottom", "top"))
    direction, parts = make_node(tree, {"type": "tex-coord"}), make_node(tree, {"type": "separate-xyz"})
    blend = {"operation": "multiply-add", "vector001": list((top - bottom) / 2), "vector002": list((top + bottom) / 2)}
    color = make_node(tree, {"type": "vector-math", **blend})
    tree.links.new(direction.outputs["Generated"], parts.inputs[0])
    tree.links.new(parts.outputs["Y"], color.inputs[0])
    tree.links.new(color.outputs[0], tree.nodes["Background"].inputs["Color"])


def render(sheet: Json, folder: Path) -> Json:
    scene = bpy.context.scene
    for thing in list(scene.objects):
        bpy.data.objects.remove(thing)
    for name, image in sheet["images"].items():
        write_image(folder / name, image)
    major = bpy.app.version[0]
    rows = [(y, row) for y, row in enumerate(sheet["rows"]) if row.get("blender", major) == major]
    for _, row in rows:
        material = make_material(row, folder)
        for place in row["places"]:
            thing = add(make_mesh(sheet), place)
            thing.data.materials.append(material)
            thing.color, thing.pass_index = sheet["object"]["color"], sheet["object"]["index"][0]
            thing["tint"] = sheet["object"]["tint"]
            thing.visible_diffuse = thing.visible_glossy = thing.visible_transmission = thing.visible_shadow = False
    if sheet["lit"]:
        light(sheet)
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.clip_start = "VERTICAL", 1e-5
    lens.lens = lens.sensor_height / 2 / sheet["tanHalfFov"]
    scene.camera = add(lens, sheet["camera"])
    width, height = sheet["width"], sheet["height"]
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_depth = "32"
    scene.render.filepath = str(folder / "sheet.exr")
    cycles = scene.cycles
    cycles.samples = 8192 if sheet["lit"] else 1
    cycles.filter_width = 0.01
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.blur_glossy = cycles.sample_clamp_indirect = 0
    bpy.ops.render.render(write_still=True)
    pixels = list(bpy.data.images.load(scene.render.filepath).pixels)
    return {
        row["name"]: [
            pixels[4 * ((height - 1 - y) * width + x) + channel] for x in range(width) for channel in range(3)
        ]
        for y, row in rows
    }


def main() -> None:
    path = Path(sys.argv[-1])
    sheets = json.loads(path.read_text())
    path.write_text(json.dumps({name: row for sheet in sheets for name, row in render(sheet, path.parent).items()}))


main()
