"""A scene with every pass switched on, and the compositor that pulls mattes from its EXR."""

from pathlib import Path
from typing import Any

import bpy
from kit import Graph, add, animate, assign, glow, shape, surface, world


def with_all_passes() -> None:
    scene, layer = bpy.context.scene, bpy.context.view_layer
    for key in dir(layer):
        if key.startswith("use_pass_") and not any(word in key for word in ("occlusion", "shadow", "grease")):
            setattr(layer, key, True)
    assign(layer.cycles, use_pass_volume_direct=True, use_pass_volume_indirect=True)
    for name in ("key", "sky"):
        layer.lightgroups.add(name=name)
    scene.cycles.samples, scene.cycles.sample_clamp_indirect = 128, 0
    scene.world.lightgroup = "sky"
    assign(scene.world.mist_settings, start=8, depth=5)
    world(lambda graph: graph("Background", {0: (0.2, 0.25, 0.3, 1)}))
    add("Lamp", assign(bpy.data.lights.new("Lamp", "AREA"), energy=200, size=2), (1, 1, 5), lightgroup="key")

    def half_clear(graph: Graph) -> Any:
        return graph("MixShader", {0: 0.3, 1: graph("BsdfTransparent"), 2: graph("BsdfDiffuse")})

    paint = surface(lambda graph: graph("BsdfPrincipled", {"Base Color": (0.8, 0.3, 0.1, 1)}), "Paint")
    glass = surface(lambda graph: graph("BsdfGlass", {"Roughness": 0.3}), "Glass")
    assign(shape("plane", (0, 0, -1), assign(paint, pass_index=7), size=6), name="Floor")
    ball = assign(shape("uv_sphere", (-2, 1, 0), paint), name="Bäll", pass_index=3)
    assign(shape("cube", (1.5, 1.2, 0), glass, size=1.5), name="Block", parent=add("Rig", None))
    assign(shape("plane", (-1.5, -1.5, 1), surface(half_clear, "Veil")), name="Veil")
    sign = assign(shape("plane", (1.5, -1.5, 0), glow(1, 0.5, 0.2)), name="Sign", lightgroup="key")
    sign.shape_key_add()
    key = sign.shape_key_add()
    key.data[0].co.x -= 2
    animate(key, "value", {1: 0, 4: 1})
    animate(ball, "location", {1: (-2, 1, 0), 4: (-1, 2, 0)})
    animate(scene.camera, "location", {1: (0, 0, 11), 4: (0.5, 0, 11)})
    scene.frame_set(2)


def render_layers() -> None:
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    render = bpy.context.scene.render
    if bpy.app.version >= (5, 0, 0):
        assign(render.image_settings, media_type="MULTI_LAYER_IMAGE", use_exr_interleave=True)
    assign(render.image_settings, file_format="OPEN_EXR_MULTILAYER", exr_codec="ZIP", color_depth="32")
    render.filepath = str(Path("cycles.exr").absolute())
    bpy.ops.render.render(write_still=True)


def pull_matte(path: str, layer: str, names: str) -> None:
    """Writes what the Cryptomatte node gives for these names to matte.exr."""
    scene = bpy.context.scene
    if bpy.app.version >= (5, 0, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Compositor", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
    else:
        tree = assign(scene, use_nodes=True).node_tree
        tree.nodes.clear()
        output = tree.nodes.new("CompositorNodeComposite")
    image = bpy.data.images.load(str(Path(path).absolute()))
    matte = assign(tree.nodes.new("CompositorNodeCryptomatteV2"), source="IMAGE", image=image)
    assign(matte, layer_name=layer, matte_id=names)
    tree.links.new(matte.outputs["Matte"], output.inputs[0])
    assign(scene.render, resolution_x=64, resolution_y=48, compositor_device="CPU", engine="CYCLES")
    assign(scene.render.image_settings, file_format="OPEN_EXR", exr_codec="ZIP", color_depth="32")
    scene.render.filepath = str(Path("matte.exr").absolute())
    bpy.ops.render.render(write_still=True)
