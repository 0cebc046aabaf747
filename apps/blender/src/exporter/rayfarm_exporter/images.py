"""Where an image's pixels are, and the pixels themselves where only Blender can read them."""

import os
from array import array
from pathlib import Path
from typing import Any

import bpy

from .channel import Channel, Json
from .rna import pick


def absolute_path(path: str, library: Any) -> str:
    return os.path.normpath(bpy.path.abspath(path, library=library))


def describe_image(image: Any, channel: Channel, packed: dict[str, list[Json]]) -> Json:
    """`packed` remembers the packed files, which are the same in every frame."""
    image = image.original
    if image.name_full not in packed:
        packed[image.name_full] = [
            {"tile": file.tile_number, "data": channel.store(file.packed_file.data)} for file in image.packed_files
        ]
    return {
        **pick(image, "name_full source alpha_mode"),
        "path": absolute_path(image.filepath_raw, image.library),
        "colorspace": image.colorspace_settings.name,
        "is_data": image.colorspace_settings.is_data,
        "tiles": [tile.number for tile in image.tiles],
        "packed": packed[image.name_full],
    }


def pixels_of(image: Any) -> "array[float]":
    pixels = array("f", [0]) * len(image.pixels)
    image.pixels.foreach_get(pixels)
    return pixels


def save_as_render(image: Any, scene: Any, file_format: str, depth: str, channel: Channel) -> Path:
    """OpenEXR gets scene-linear values, and PNG the scene's view transform."""
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "IMAGE"
    settings.color_management = "FOLLOW_SCENE"
    settings.file_format, settings.color_mode, settings.color_depth = file_format, "RGBA", depth
    settings.exr_codec, scene.render.dither_intensity = "ZIP", 0
    path = channel.folder / "saved"
    image.save_render(str(path), scene=scene)
    return path


def convert_image(request: Json, channel: Channel) -> Json:
    """An 8-bit image becomes a PNG if `keep_bytes` allows. All others become scene-linear, premultiplied OpenEXR."""
    image = next(each for each in bpy.data.images if each.name_full == request["image"])
    if request["path"]:
        source, image = image, bpy.data.images.load(request["path"])
        image.colorspace_settings.name, image.alpha_mode = source.colorspace_settings.name, source.alpha_mode
    if not all(image.size):
        return {"data": None}
    if image.is_float or not request["keep_bytes"]:
        path, extension = save_as_render(image, bpy.context.scene, "OPEN_EXR", "32", channel), ".exr"
    else:
        path, extension = channel.folder / "saved.png", ".png"
        copy = bpy.data.images.new("copy", *image.size, alpha=True)
        copy.pixels.foreach_set(pixels_of(image))
        copy.save(filepath=str(path))
        bpy.data.images.remove(copy)
    image.buffers_free()
    return {"data": channel.store(path.read_bytes()), "extension": extension}
