"""What the tests build their scenes with."""

from pathlib import Path
from typing import Any

import bpy


def stage() -> None:
    """An empty 64 by 48 picture, looking down on 8 by 6 units."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials])
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 64, 48
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = 32, False, False
    scene.view_settings.view_transform, scene.frame_end = "Standard", 4
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 11))


def save(name: str = "shot.blend") -> None:
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()))


def render_with_cycles(frames: list[int] | None = None) -> None:
    """From the saved file, as a user would. With frames, it goes through them and keeps the last."""
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    scene = bpy.context.scene
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.filepath = str(Path("cycles.exr").absolute())
    for frame in frames or []:
        scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)


def add(name: str, data: Any, location: Any = (0, 0, 0), **keys: Any) -> Any:
    item = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(item)
    return assign(item, location=location, **keys)


def assign(target: Any, /, **keys: Any) -> Any:
    for key, value in keys.items():
        setattr(target, key, value)
    return target


def shape(kind: str, location: Any = (0, 0, 0), material: Any = None, **options: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    if material:
        bpy.context.object.data.materials.append(material)
    return bpy.context.object


def animate(target: Any, key: str, values: dict[int, Any]) -> None:
    for frame, value in values.items():
        setattr(target, key, value)
        target.keyframe_insert(key, frame=frame)


class Graph:
    """`graph("TexNoise", {"Scale": 3})` adds a node. An input is a value, an output, or a node for its first output."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def __call__(self, kind: str, inputs: dict[str | int, Any] | None = None, **keys: Any) -> Any:
        node = assign(self.tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}"), **keys)
        for name, value in (inputs or {}).items():
            if isinstance(value, (bpy.types.Node, bpy.types.NodeSocket)):
                self.tree.links.new(value.outputs[0] if isinstance(value, bpy.types.Node) else value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node


def graph_of(owner: Any) -> Graph:
    owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return Graph(owner.node_tree)


def surface(build: Any, name: str = "Material") -> Any:
    """A material of the shader that `build` makes in a graph. A colour in its place glows."""
    material = bpy.data.materials.new(name)
    graph = graph_of(material)
    graph("OutputMaterial", {0: build(graph)})
    return material


def glow(*color: float) -> Any:
    return surface(lambda graph: graph("Emission", {0: (*color, 1)}))


def showing(kind: str, output: str | int, **keys: Any) -> Any:
    """Glows with the size of a node's output."""
    return surface(lambda graph: graph("VectorMath", {0: graph(kind, **keys).outputs[output]}, operation="ABSOLUTE"))


def world(build: Any) -> None:
    graph = graph_of(bpy.context.scene.world)
    graph("OutputWorld", {0: build(graph)})


def picture(path: str, file_format: str = "PNG", shift: float = 0, size: int = 8) -> Any:
    """Writes an image of ramps, and loads it."""
    image = bpy.data.images.new(path, size, size, float_buffer=file_format == "OPEN_EXR")
    image.pixels = [c for y in range(size) for x in range(size) for c in (x / size, y / size, shift, 1)]
    image.file_format = file_format
    image.save(filepath=str(Path(path).absolute()))
    bpy.data.images.remove(image)
    return bpy.data.images.load(str(Path(path).absolute()))


def grid(count: int) -> list[tuple[float, float, float]]:
    """Places for shapes of size 2, four to a row."""
    return [(2 * (i % 4) - 3, 2 - 2 * (i // 4), 0) for i in range(count)]
