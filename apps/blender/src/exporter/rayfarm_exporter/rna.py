"""Blender's properties as JSON, whichever this version has."""

import math
import sys
from functools import cache
from typing import Any

import bpy

from .channel import Json

FLOAT_MAX = 3.4028234663852886e38


def plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else 0 if math.isnan(value) else math.copysign(FLOAT_MAX, value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "to_list"):
        return plain(value.to_list())
    return [plain(item) for item in value] if hasattr(value, "__len__") else None


@cache
def _keys(kind: Any, base: Any) -> list[str]:
    inherited = {each.identifier for each in base.bl_rna.properties} if base else set()
    return [
        each.identifier
        for each in kind.bl_rna.properties
        if each.type not in {"POINTER", "COLLECTION"} and each.identifier not in inherited
    ]


def properties(struct: Any, base: Any = None) -> Json:
    """Every number, flag, text and vector of a struct, less those of the class `base`."""
    return {key: plain(getattr(struct, key)) for key in _keys(type(struct), base)}


def pick(struct: Any, keys: str) -> Json:
    return {key: plain(getattr(struct, key)) for key in keys.split() if hasattr(struct, key)}


def custom_properties(block: Any) -> Json:
    """Those that are numbers or vectors, which an Attribute node can read."""
    values = {key: value.to_list() if hasattr(value, "to_list") else value for key, value in block.items()}
    return {key: plain(value) for key, value in values.items() if _is_numeric(value)}


def _is_numeric(value: Any) -> bool:
    return all(isinstance(item, (int, float)) for item in (value if isinstance(value, list) else [value]))


def is_scripted() -> bool:
    """Whether the file's Python may change anything at all between frames."""
    return "--enable-autoexec" in sys.argv


def affine(matrix: Any) -> list[float]:
    """The top three rows."""
    return [*matrix[0], *matrix[1], *matrix[2]]
