"""A panel in Render Properties that runs the rayfarm command on the open file."""

import bpy

from . import operators
from .panel import Panel
from .settings import Preferences, Settings

CLASSES = (Preferences, Settings, *operators.CLASSES, Panel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.rayfarm = bpy.props.PointerProperty(type=Settings)


def unregister() -> None:
    operators.stop()
    del bpy.types.Scene.rayfarm
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
