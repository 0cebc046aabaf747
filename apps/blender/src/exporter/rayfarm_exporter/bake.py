"""Has Blender work out what is its own: the view transform, and worlds that are not a colour or a picture."""

from array import array
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from .channel import Channel, Json
from .images import pixels_of, save_as_render
from .trees import trees_in


def _read(path: Path) -> "array[float]":
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    pixels = pixels_of(image)
    bpy.data.images.remove(image)
    return pixels


def _write(pixels: "array[float]", request: Json, file_format: str, depth: str, channel: Channel) -> Path:
    image = bpy.data.images.new("baked", request["width"], request["height"], float_buffer=True)
    image.pixels.foreach_set(pixels)
    path = save_as_render(image, bpy.context.scene, file_format, depth, channel)
    bpy.data.images.remove(image)
    return path


def bake_view(request: Json, channel: Channel) -> Json:
    """Passes a file of RGBA floats through the scene's colour management."""
    pixels = array("f", (channel.folder / request["pixels"]).read_bytes())
    return {"data": channel.store(_read(_write(pixels, request, "PNG", "16", channel)))}


def bake_world(request: Json, channel: Channel) -> Json:
    """Renders the world alone with Cycles, through one camera, as one kind of ray finds it."""
    world = next(each for each in bpy.data.worlds if each.name_full == request["world"])
    scene = _empty_scene(request)
    scene.world = world
    for key in ("camera", "diffuse", "glossy"):
        setattr(world.cycles_visibility, key, True)
    world.cycles.sampling_method = "NONE"
    with ExitStack() as undo:
        for tree in trees_in(world.node_tree):
            _fix_light_paths(tree, request["light_path"], undo)
            for node in tree.nodes:
                if getattr(node, "sun_disc", False) and not request["sun_disc"]:
                    undo.callback(setattr, node, "sun_disc", True)
                    node.sun_disc = False
                if node.bl_idname == "ShaderNodeTexCoord" and request["screen"]:
                    _fix_screen_coordinates(tree, node, request["screen"], undo)
        bpy.ops.render.render(scene=scene.name)
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    pixels = _read(save_as_render(result, scene, "OPEN_EXR", "32", channel))
    bpy.data.scenes.remove(scene)
    # Saved again, since a render's own file holds the date.
    return {"data": channel.store(_write(pixels, request, "OPEN_EXR", "32", channel).read_bytes())}


def _empty_scene(request: Json) -> Any:
    scene = bpy.data.scenes.new("bake")
    scene.frame_current = request["frame"]
    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_percentage = "CYCLES", 100
    render.resolution_x, render.resolution_y = request["width"], request["height"]
    render.use_compositing = render.use_sequencer = False
    cycles.device, cycles.samples = "CPU", request["samples"]
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", request["filter_width"]
    lens = bpy.data.cameras.new("bake")
    for key, value in request["lens"].items():
        setattr(lens, key, value)
    scene.camera = bpy.data.objects.new("bake", lens)
    scene.camera.matrix_world = Matrix([*request["rows"], [0, 0, 0, 1]])
    scene.collection.objects.link(scene.camera)
    return scene


def _add(tree: Any, kind: str, undo: ExitStack) -> Any:
    node = tree.nodes.new(kind)
    undo.callback(tree.nodes.remove, node)
    return node


def _replace(tree: Any, old: Any, new: Any, undo: ExitStack) -> None:
    for target in [link.to_socket for link in old.links if not link.is_muted]:
        tree.links.new(new, target)
        undo.callback(tree.links.new, old, target)


def _fix_light_paths(tree: Any, values: dict[str, float], undo: ExitStack) -> None:
    for node in [each for each in tree.nodes if each.bl_idname == "ShaderNodeLightPath"]:
        for output in node.outputs:
            constant = _add(tree, "ShaderNodeValue", undo).outputs[0]
            constant.default_value = values.get(output.identifier, 0)
            _replace(tree, output, constant, undo)


def _fix_screen_coordinates(tree: Any, node: Any, screen: Json, undo: ExitStack) -> None:
    """Makes Camera and Window coordinates those of the scene's camera, and not of the one that bakes."""

    def operate(operation: str, *operands: Any) -> Any:
        step = _add(tree, "ShaderNodeVectorMath", undo)
        step.operation = operation
        for socket, operand in zip(step.inputs, operands, strict=False):
            if isinstance(operand, list):
                socket.default_value = operand
            else:
                tree.links.new(operand, socket)
        return step.outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]

    def project(rows: list[list[float]]) -> Any:
        combine = _add(tree, "ShaderNodeCombineXYZ", undo)
        for socket, row in zip(combine.inputs, rows, strict=False):
            tree.links.new(operate("DOT_PRODUCT", node.outputs["Generated"], row), socket)
        return combine.outputs[0]

    *plane, depth = screen["to_window"]
    window = operate("DIVIDE", project(plane), operate("DOT_PRODUCT", node.outputs["Generated"], depth))
    _replace(tree, node.outputs["Window"], window, undo)
    _replace(tree, node.outputs["Camera"], project(screen["to_camera"]), undo)
