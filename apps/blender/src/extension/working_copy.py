"""A copy of the open file as it is now. The user's own file and session stay as they were."""

import shutil
from array import array
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy


def save_working_copy() -> Path:
    own = Path(bpy.data.filepath or "untitled.blend")
    path = Path(bpy.app.tempdir, "rayfarm", own.name)
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    with ExitStack() as undo:
        for image in [each for each in bpy.data.images if each.is_dirty and each.source in {"FILE", "GENERATED"}]:
            _stand_in_for(image, undo)
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, relative_remap=True, compress=False)
    _link_caches(own, path)
    return path


def _stand_in_for(image: Any, undo: ExitStack) -> None:
    """A .blend does not hold unsaved painting, so a packed copy takes the image's place for a moment."""
    copy = bpy.data.images.new(image.name, *image.size, alpha=True, float_buffer=image.is_float)
    undo.callback(bpy.data.images.remove, copy)
    if image.colorspace_settings.is_data or not image.is_float:
        copy.colorspace_settings.name = image.colorspace_settings.name
    copy.alpha_mode = image.alpha_mode
    pixels = array("f", [0]) * len(image.pixels)
    image.pixels.foreach_get(pixels)
    copy.pixels.foreach_set(pixels)
    copy.pack()
    image.user_remap(copy)
    undo.callback(copy.user_remap, image)


def _link_caches(own: Path, copy: Path) -> None:
    """Blender finds baked simulations by the file's name and place."""
    name = f"blendcache_{own.stem}"
    source, target = own.with_name(name), copy.with_name(name)
    if target.is_symlink():
        target.unlink()
    shutil.rmtree(target, ignore_errors=True)
    if not bpy.data.filepath or not source.is_dir():
        return
    try:
        target.symlink_to(source, target_is_directory=True)
    except OSError:
        shutil.copytree(source, target)
