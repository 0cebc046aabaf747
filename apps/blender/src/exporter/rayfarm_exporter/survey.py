"""What holds for the whole file: settings, cameras, linked files, simulations, and what is animated."""

from typing import Any

import bpy

from .channel import Json
from .images import absolute_path
from .rna import pick, properties
from .trees import describe_curves, trees_in

RENDER = """resolution_x resolution_y resolution_percentage pixel_aspect_x pixel_aspect_y fps fps_base film_transparent
use_motion_blur motion_blur_shutter motion_blur_position use_border use_freestyle use_compositing use_sequencer
use_multiview use_single_layer engine"""


def survey() -> Json:
    scene = bpy.context.scene
    compositor = (
        getattr(scene, "compositing_node_group", None)
        if bpy.app.version >= (5, 0, 0)
        else (scene.use_nodes and scene.node_tree)
    )
    editor = scene.sequence_editor
    strips = editor and (editor.strips if hasattr(editor, "strips") else editor.sequences)
    return {
        "version": list(bpy.app.version),
        "file_version": list(bpy.data.version),
        **pick(scene, "name frame_current frame_start frame_end frame_step camera"),
        "render": pick(scene.render, RENDER),
        "cycles": properties(scene.cycles),
        "curves": pick(scene.cycles_curves, "shape subdivisions"),
        "view": _view(scene),
        "working_space": getattr(getattr(bpy.data, "colorspace", None), "working_space", "Linear Rec.709"),
        "cameras": [pick(each, "name name_full") for each in scene.objects if each.type == "CAMERA"],
        "markers": [pick(marker, "frame camera") for marker in scene.timeline_markers if _has_camera(marker)],
        "view_layers": [_view_layer(layer) for layer in scene.view_layers],
        "mist": scene.world and pick(scene.world.mist_settings, "start depth falloff"),
        "world_lightgroup": scene.world.lightgroup if scene.world else "",
        "pass_indices": {
            "objects": {each.name: each.pass_index for each in bpy.data.objects if each.pass_index},
            "materials": {each.name_full: each.pass_index for each in bpy.data.materials if each.pass_index},
        },
        "compositor": [node.bl_idname for node in compositor.nodes if _is_working(node)] if compositor else [],
        "strips": [strip.type for strip in strips or [] if not strip.mute],
        "libraries": [_library(each) for each in bpy.data.libraries if not each.packed_file],
        "missing_blocks": [_block(each) for each in bpy.data.user_map() if each.is_missing and each.library]
        if bpy.data.libraries
        else [],
        "data_files": _data_files(),
        "scripts": [text.name for text in bpy.data.texts if text.use_module],
        "drivers": _drivers(),
        "has_actions": any(action.users > action.use_fake_user for action in bpy.data.actions),
        "node_types": sorted({node.bl_idname for tree in _trees() for node in tree.nodes}),
        "has_volume_sequences": any(volume.is_sequence for volume in bpy.data.volumes),
        "image_sources": sorted({image.source for image in bpy.data.images}),
        "rigid_body_cache": _cache(world.point_cache) if (world := scene.rigidbody_world) and world.enabled else None,
        "objects": {each.name_full: _object(each) for each in bpy.data.objects},
        "scene_objects": [each.name_full for each in scene.objects],
    }


def _trees() -> list[Any]:
    owners = [*bpy.data.materials, *bpy.data.lights, *bpy.data.worlds]
    return [*bpy.data.node_groups, *(each.node_tree for each in owners if each.node_tree)]


def _has_camera(marker: Any) -> bool:
    return marker.camera is not None and not marker.camera.hide_render


def _is_working(node: Any) -> bool:
    return not node.mute and any(socket.is_linked for socket in node.outputs)


def _view(scene: Any) -> Json:
    view = scene.view_settings
    result = {**properties(view), "display": scene.display_settings.display_device}
    if view.use_curve_mapping:
        result["curves"] = describe_curves(view.curve_mapping)
    return result


def _view_layer(layer: Any) -> Json:
    return {
        **pick(layer, "name use samples use_sky use_solid pass_cryptomatte_depth"),
        "switches": [key for key, value in {**properties(layer), **properties(layer.cycles)}.items() if value is True],
        "lightgroups": [group.name for group in layer.lightgroups],
        "aovs": [aov.name for aov in layer.aovs],
        "use_denoising": layer.cycles.use_denoising,
        "is_active": layer == bpy.context.view_layer,
    }


def _library(library: Any) -> Json:
    return {"path": absolute_path(library.filepath, None), "is_archive": getattr(library, "is_archive", False)}


def _block(block: Any) -> Json:
    return {"name": block.name, "library": absolute_path(block.library.filepath, None)}


def _data_files() -> list[Json]:
    """Files that shape geometry: fonts, Alembic and USD caches, volumes, and the images of textures."""
    images: list[Any] = [getattr(texture, "image", None) for texture in bpy.data.textures if texture.users]
    for group in bpy.data.node_groups:
        if group.type == "GEOMETRY" and group.users:
            sockets = [each for node in group.nodes for each in node.inputs if each.type == "IMAGE"]
            images += [socket.default_value for socket in sockets]
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            images += _modifier_inputs(modifier)
    blocks: list[Any] = [
        *bpy.data.fonts,
        *bpy.data.cache_files,
        *(each for each in images if isinstance(each, bpy.types.Image)),
    ]
    return [
        {"name": each.name, "kind": each.bl_rna.name, "path": absolute_path(each.filepath, each.library)}
        for each in blocks
        if each.users and each.filepath not in {"", "<builtin>"} and not getattr(each, "packed_file", None)
    ]


def _modifier_inputs(modifier: Any) -> list[Any]:
    if modifier.type != "NODES":
        return []
    if inputs := getattr(getattr(modifier, "properties", None), "inputs", None):
        return [getattr(getattr(inputs, each.identifier), "value", None) for each in inputs.bl_rna.properties]
    return list(modifier.values()) if bpy.app.version < (5, 2, 0) else []


def _drivers() -> list[Json]:
    data = bpy.data
    owners = [
        *data.objects,
        *data.meshes,
        *data.curves,
        *data.shape_keys,
        *data.cameras,
        *data.node_groups,
        *data.scenes,
    ]
    owners += [*data.armatures, *data.lattices, *data.metaballs, *data.particles, *data.textures, *data.cache_files]
    shaded = [*data.materials, *data.lights, *data.worlds]
    blocks = [(each, each) for each in owners + shaded] + [(each, each.node_tree) for each in shaded if each.node_tree]
    return [
        {"owner": owner.name, "path": curve.data_path, **pick(curve.driver, "type is_simple_expression is_valid")}
        for owner, block in blocks
        if block.animation_data
        for curve in block.animation_data.drivers
        if not curve.mute
    ]


def _cache(cache: Any) -> Json:
    return {
        **pick(cache, "is_baked frame_start use_disk_cache use_external"),
        "folder": absolute_path(cache.filepath, None),
    }


def _is_keyed(block: Any) -> bool:
    animation = getattr(block, "animation_data", None)
    return bool(animation and (animation.action or animation.drivers or animation.nla_tracks))


def _object(item: Any) -> Json:
    data = item.data
    return {
        **pick(item, "name type parent hide_render lightgroup"),
        "is_keyed": any(_is_keyed(each) for each in (item, data, getattr(data, "shape_keys", None))),
        "has_shape_keys": getattr(data, "shape_keys", None) is not None,
        "has_constraints": len(item.constraints) > 0,
        "is_rigid_body": item.rigid_body is not None and item.rigid_body.type == "ACTIVE",
        "modifiers": [_modifier(each, item) for each in item.modifiers if each.show_render],
    }


def _modifier(modifier: Any, item: Any) -> Json:
    result = pick(modifier, "name type object")
    if modifier.type == "PARTICLE_SYSTEM":
        system = modifier.particle_system
        result["particles"] = {
            **pick(system.settings, "type render_type physics_type"),
            **pick(system, "use_hair_dynamics"),
        }
        result["cache"] = _cache(system.point_cache)
    elif cache := getattr(modifier, "point_cache", None):
        result["cache"] = _cache(cache)
    elif domain := getattr(modifier, "domain_settings", None):
        result["fluid"] = pick(domain, "domain_type cache_type has_cache_baked_any")
        result["folder"] = absolute_path(domain.cache_directory, item.library)
    elif modifier.type == "MESH_CACHE":
        result["file"] = absolute_path(modifier.filepath, item.library)
    elif modifier.type == "NODES" and modifier.node_group:
        result["nodes"] = sorted({node.bl_idname for tree in trees_in(modifier.node_group) for node in tree.nodes})
        result["folder"] = modifier.bake_directory and absolute_path(modifier.bake_directory, item.library)
    return result
