"""Opens a .blend, or imports another format into an empty one."""

from pathlib import Path
from typing import Any

import bpy

from .channel import Json


def open_file(request: Json) -> Json:
    try:
        if "importers" in request:
            return _import(request)
        bpy.ops.wm.open_mainfile(filepath=request["path"], load_ui=False, use_scripts=request["scripts"])
    except RuntimeError as error:
        return {"refusal": str(error)}
    # A mesh that was saved in Edit Mode has no arrays to read.
    if (active := bpy.context.view_layer.objects.active) and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return {}


def _import(request: Json) -> Json:
    """`importers` lists operators with their options. The first that this Blender has is used."""
    for blocks in (bpy.data.objects, bpy.data.materials):
        bpy.data.batch_remove(list(blocks))
    for name, options in request["importers"]:
        group, verb = name.split(".")
        operators: Any = getattr(bpy.ops, group)
        if verb in dir(operators):
            bpy.context.scene.frame_end = bpy.context.scene.frame_start
            status = getattr(operators, verb)(filepath=request["path"], **options)
            _cover_actions(bpy.context.scene)
            return {} if "FINISHED" in status else {"refusal": f"{Path(request['path']).name} was not imported"}
    return {"has_no_importer": True}


def _cover_actions(scene: Any) -> None:
    """The FBX importers leave the frame range alone."""
    scene.frame_end = max([scene.frame_end, *(round(action.frame_range[1]) for action in bpy.data.actions)])
