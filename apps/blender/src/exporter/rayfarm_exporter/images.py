"""Where an image's pixels are, and the pixels themselves where only Blender can read them."""

import os
from array import array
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


def read_pixels(request: Json, channel: Channel) -> Json:
    """RGBA from the bottom row up. An 8-bit image is left in its colour space, and a float one is scene-linear."""
    image = next(each for each in bpy.data.images if each.name_full == request["image"])
    if "path" in request:
        source = image
        image = bpy.data.images.load(request["path"])
        image.colorspace_settings.name = source.colorspace_settings.name
        image.alpha_mode = source.alpha_mode
    width, height = image.size
    pixels = array("f", [0]) * (width * height * image.channels)
    image.pixels.foreach_get(pixels)
    result = {"width": width, "height": height, **pick(image, "channels is_float"), "pixels": channel.store(pixels)}
    image.buffers_free()
    return result
