"""Has Blender work out what is its own: the view transform, and worlds that are not a colour or a picture."""

from array import array
from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Matrix

from .channel import Channel, Json


def _save(image: Any, scene: Any, file_format: str, depth: str, channel: Channel) -> str:
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "IMAGE"
    settings.color_management = "FOLLOW_SCENE"
    settings.file_format, settings.color_mode, settings.color_depth = file_format, "RGB", depth
    settings.compression, settings.exr_codec = 0, "NONE"
    scene.render.dither_intensity = 0
    path = str(channel.folder / "baked")
    image.save_render(path, scene=scene)
    return path


def _pixels_of(path: str, channel: Channel) -> str:
    image = bpy.data.images.load(path)
    image.colorspace_settings.is_data = True
    pixels = array("f", [0]) * len(image.pixels)
    image.pixels.foreach_get(pixels)
    bpy.data.images.remove(image)
    return channel.store(pixels)


def bake_view(request: Json, channel: Channel) -> Json:
    """Passes a file of RGBA floats through the scene's colour management."""
    image = bpy.data.images.new("lattice", request["width"], request["height"], float_buffer=True)
    image.pixels.foreach_set(array("f", (channel.folder / request["pixels"]).read_bytes()))
    path = _save(image, bpy.context.scene, "PNG", "16", channel)
    bpy.data.images.remove(image)
    return {"pixels": _pixels_of(path, channel)}


def bake_world(request: Json, channel: Channel) -> Json:
    """Renders the world alone with Cycles, through one camera, as one kind of ray finds it."""
    world = next(each for each in bpy.data.worlds if each.name_full == request["world"])
    scene = _empty_scene(request)
    scene.world = world
    for key in ("camera", "diffuse", "glossy"):
        setattr(world.cycles_visibility, key, True)
    world.cycles.sampling_method = "NONE"
    with ExitStack() as undo:
        for tree in _trees_in(world.node_tree):
            _fix_light_paths(tree, request["light_path"], undo)
            for node in tree.nodes:
                if getattr(node, "sun_disc", False) and not request["sun_disc"]:
                    undo.callback(setattr, node, "sun_disc", True)
                    node.sun_disc = False
                if node.bl_idname == "ShaderNodeTexCoord" and request["screen"]:
                    _fix_screen_coordinates(tree, node, request["screen"], undo)
        bpy.ops.render.render(scene=scene.name)
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    path = _save(result, scene, "OPEN_EXR", "32", channel)
    bpy.data.scenes.remove(scene)
    return {"pixels": _pixels_of(path, channel)}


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


def _trees_in(tree: Any) -> set[Any]:
    groups = [group for node in tree.nodes if (group := getattr(node, "node_tree", None))]
    return {tree}.union(*(_trees_in(group) for group in groups))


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
