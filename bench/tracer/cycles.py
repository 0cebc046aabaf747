"""Renders one job of cycles.ts, given as JSON in the last argument, on one thread."""

import json
import math
import sys

import bpy
from mathutils import Matrix

Y_UP_TO_Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")


def assign(target, **values):
    for key, value in values.items():
        setattr(target, key, value)


def load_model(path):
    # COMPAT takes the intensities of lights as they are written.
    bpy.ops.import_scene.gltf(filepath=path, export_import_convert_lighting_mode="COMPAT")
    # Turn off what glTF does not describe: lights with a size, and Cycles' shading corrections.
    for lamp in bpy.data.lights:
        setattr(lamp, "angle" if lamp.type == "SUN" else "shadow_soft_size", 0)
    for thing in bpy.data.objects:
        thing.shadow_terminator_geometry_offset = 0
    for material in bpy.data.materials:
        material.cycles.use_bump_map_correction = False
        nodes = material.node_tree.nodes
        # A volume that absorbs nothing changes no pixel, and would slow Cycles unfairly.
        for idle in [n for n in nodes if n.type == "VOLUME_ABSORPTION" and not n.inputs["Density"].default_value]:
            nodes.remove(idle)


def make_camera(view):
    lens = bpy.data.cameras.new("view")
    assign(lens, sensor_fit="VERTICAL", clip_start=1e-4, clip_end=1e8)
    lens.lens = lens.sensor_height / 2 / view["tanHalfFov"]
    camera = bpy.data.objects.new("view", lens)
    rows = [view["transform"][start : start + 4] for start in (0, 4, 8)]
    camera.matrix_world = Y_UP_TO_Z_UP @ Matrix(rows + [[0, 0, 0, 1]])
    return camera


def make_world(sky):
    world = bpy.data.worlds.new("sky")
    nodes, link = world.node_tree.nodes, world.node_tree.links.new
    color, strength = nodes["Background"].inputs[:2]
    strength.default_value = sky.get("intensity", 1)
    if sky["type"] == "color":
        color.default_value = sky["color"] + [1]
        return world
    picture = nodes.new("ShaderNodeTexEnvironment")
    picture.image = bpy.data.images.load(sky["file"])
    picture.texture_mapping.rotation.z = -math.radians(sky.get("rotation", 0))
    link(picture.outputs[0], color)
    return world


job = json.loads(sys.argv[-1])
scene = bpy.context.scene
for default in list(scene.objects):
    bpy.data.objects.remove(default)
load_model(job["model"])
assign(scene, camera=make_camera(job["camera"]), world=make_world(job["sky"]), frame_current=0)
scene.collection.objects.link(scene.camera)

assign(scene.render, engine="CYCLES", threads_mode="FIXED", threads=1, use_compositing=False, filepath=job["picture"])
assign(scene.render, resolution_x=job["width"], resolution_y=job["height"], resolution_percentage=100)
assign(scene.render.image_settings, file_format="OPEN_EXR", color_mode="RGBA", color_depth="32", exr_codec="ZIP")
assign(scene.cycles, samples=job["samples"], seed=job["seed"], use_light_tree=job["lightTree"], pixel_filter_type="BOX")
# Nothing that trades noise for bias.
assign(scene.cycles, use_denoising=False, use_adaptive_sampling=False, blur_glossy=0)
assign(scene.cycles, sample_clamp_direct=0, sample_clamp_indirect=0, transparent_max_bounces=64)
limit = job["maxBounces"]
assign(scene.cycles, max_bounces=limit, diffuse_bounces=limit, glossy_bounces=limit, transmission_bounces=limit)
bpy.ops.render.render(write_still=True)
