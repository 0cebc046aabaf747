"""The voxel grids of smoke domains and volume objects."""

from array import array
from pathlib import Path
from typing import Any

import bpy

from .channel import Channel, Json
from .images import absolute_path
from .rna import plain

SMOKE_GRIDS = ("density", "color", "flame", "heat", "temperature", "velocity")


def gas_domain(item: Any) -> Any:
    for modifier in item.modifiers:
        is_domain = modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN" and modifier.show_render
        if is_domain and modifier.domain_settings.domain_type == "GAS":
            return modifier.domain_settings
    return None


def dump_smoke(item: Any, frame: int, names: list[str], channel: Channel) -> Json:
    domain, grids = gas_domain(item), {}
    for name in SMOKE_GRIDS:
        if name in {"density", *names} and len(grid := getattr(domain, f"{name}_grid")):
            values = array("f", [0]) * len(grid)
            grid.foreach_get(values)
            grids[name] = channel.store(values)
    folder = Path(absolute_path(domain.cache_directory, item.original.library))
    number = frame - domain.cache_frame_offset
    files = [folder / "config" / f"config_{number:04}.uni"]
    files += [folder / kind / f"fluid_{kind}_{number:04}.vdb" for kind in ("data", "noise")]
    problem = None
    if not any((folder / "data").glob("*")):
        problem = f"{folder} holds no cache of it; bake it"
    elif files[1].exists() and not bpy.app.build_options.openvdb:
        problem = "this Blender was built without OpenVDB"
    return {
        "type": "voxels",
        "kind": "smoke",
        "resolution": plain(domain.domain_resolution),
        "texture_space": plain([item.data.texspace_location, item.data.texspace_size]),
        "grids": grids,
        "files": [str(file) for file in files],
        "problem": problem,
    }


def dump_volume(volume: Any, channel: Channel) -> Json:
    """Python cannot read a volume's voxels, but it can save them."""
    grids, vdb, problem = volume.grids, None, None
    path = channel.folder / "volume.vdb"
    if not bpy.app.build_options.openvdb:
        problem = "this Blender was built without OpenVDB"
    elif not grids.load() or (len(grids) and not grids.save(str(path))):
        problem = f"Blender cannot hand its voxels over ({grids.error_message})"
    elif len(grids):
        vdb = channel.store(path.read_bytes())
        path.unlink()
    source = absolute_path(grids.frame_filepath if volume.is_sequence else volume.filepath, volume.original.library)
    # Where there is no file, Blender may give a folder, and all that lies in it would be hashed.
    is_on_disk = volume.filepath and not volume.packed_file and not Path(source).is_dir()
    return {
        "type": "voxels",
        "kind": "volume",
        "vdb": vdb,
        "object_space": volume.render.space == "OBJECT",
        "files": [source] if is_on_disk else [],
        "problem": problem,
    }
