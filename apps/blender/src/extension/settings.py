"""What is kept with the user, and what with the scene."""

# Blender declares properties as annotations that are not types.
# pyright: reportInvalidTypeForm=false

import json
import os
import shutil
from pathlib import Path
from typing import Any

import bpy

# From Blender 4.5, a path must say that it may start with //.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set[str]()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: bpy.props.StringProperty(
        name="Command", subtype="FILE_PATH", description="Empty: the rayfarm that wrote this extension, or on PATH"
    )
    url: bpy.props.StringProperty(name="Farm URL", description="Empty: RAYFARM_URL, or the farm of this machine")
    token: bpy.props.StringProperty(
        name="Token", subtype="PASSWORD", description="Empty: RAYFARM_TOKEN, or that of the farm of this machine"
    )
    allow_scripts: bpy.props.BoolProperty(
        name="Run Python in Files", description="Lets the drivers and scripts of the open file run during the export"
    )

    def draw(self, _context: Any) -> None:
        for key in ("program", "url", "token", "allow_scripts"):
            self.layout.prop(self, key)


class Settings(bpy.types.PropertyGroup):
    output: bpy.props.StringProperty(
        name="Output",
        subtype="FILE_PATH",
        options=RELATIVE,
        default="//rayfarm/{name}-####.png",
        description="A .png, .exr or .mp4 file. #### is the frame number, and {name} the name of this file",
    )
    frames: bpy.props.EnumProperty(
        name="Frames", items=[("CURRENT", "Current Frame", ""), ("ALL", "Animation", "The frame range of the scene")]
    )
    priority: bpy.props.IntProperty(name="Priority", default=50, min=1, max=100, description="Higher goes first")


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def command() -> list[str]:
    if chosen := preferences().program:
        return [bpy.path.abspath(chosen)]
    written: list[str] = json.loads(Path(__file__).with_name("command.json").read_text(encoding="utf-8"))
    return written if all(Path(part).exists() for part in written) else [shutil.which("rayfarm") or "rayfarm"]


def environment() -> dict[str, str]:
    """The token goes here and not among the arguments, which other users of the machine can list."""
    chosen = {"RAYFARM_URL": preferences().url.strip(), "RAYFARM_TOKEN": preferences().token.strip()}
    return {"RAYFARM_BLENDER": bpy.app.binary_path, **os.environ, **{key: text for key, text in chosen.items() if text}}
