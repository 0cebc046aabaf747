"""The arrays of hair curves, point clouds and particle hair."""

from array import array
from typing import Any

from .channel import Channel, Json
from .geometry import LAYOUTS, dump_attribute
from .rna import affine, pick, plain

STRAND_SETTINGS = "material radius_scale root_radius tip_radius shape use_close_tip"


def dump_curves(data: Any, needs: Json, channel: Channel) -> Json:
    """Of hair curves or a point cloud. Cycles takes the first pair of numbers on whole curves as the UV map."""
    attributes = {each.name: each for each in data.attributes if each.data_type in LAYOUTS}
    pairs = (name for name, each in attributes.items() if (each.data_type, each.domain) == ("FLOAT2", "CURVE"))
    uv_map = next(pairs, None) if needs["default_uv"] else None
    names = ["position", "radius", uv_map, *needs["attributes"]]
    starts = None
    if hasattr(data, "curves"):
        # Without any curve, Blender counts one offset but cannot read it.
        starts = channel.column(data.curve_offset_data, "value", "i") if data.curves else channel.store(array("i", [0]))
    return {
        "type": "points" if starts is None else "curves",
        "starts": starts,
        "default_uv": uv_map,
        "attributes": {name: dump_attribute(attributes[name], channel) for name in names if name in attributes},
    }


def hair_modifiers(item: Any) -> list[Any]:
    """Those whose particles are rendered as strands."""
    systems = (each for each in item.modifiers if each.type == "PARTICLE_SYSTEM" and each.show_render)
    return [each for each in systems if _is_hair(each.particle_system.settings)]


def _is_hair(settings: Any) -> bool:
    return settings.type == "HAIR" and settings.render_type == "PATH"


def dump_hair(item: Any, modifier: Any, needs: Json, channel: Channel) -> Json:
    """Positions are in the world's space, and are zeros where a strand has ended. Children replace their parents."""
    system, mesh = modifier.particle_system, item.data
    settings, parents, children = system.settings, len(system.particles), len(system.child_particles)
    numbers = range(parents if children and settings.child_type != "NONE" else 0, parents + children)
    steps = range((1 << settings.render_step) + 1 + (settings.kink_extra_steps if settings.kink == "SPIRAL" else 0))
    positions, position_of = array("f"), system.co_hair
    for number in numbers:
        for step in steps:
            positions.extend(position_of(item, particle_no=number, step=step)[:])

    def on_emitter(read: Any, width: int, **layer: int) -> Json:
        values = array("f")
        for number in numbers:
            particle = system.particles[number if number < parents else 0]
            values.extend(read(modifier, particle=particle, particle_no=number, **layer)[:width])
        return {"domain": "CURVE", "width": width, "is_integer": False, "data": channel.store(values)}

    default_uv = next((each.name for each in mesh.uv_layers if each.active_render), None)
    wanted = {*needs["attributes"], default_uv if needs["default_uv"] else None}
    maps = [each.name for each in mesh.uv_layers]
    colors = [each.name for each in mesh.attributes if (each.data_type, each.domain) == ("BYTE_COLOR", "CORNER")]
    return {
        **pick(settings, STRAND_SETTINGS),
        "positions": channel.store(positions),
        "points_per_strand": len(steps),
        "matrix": plain(affine(item.matrix_world)),
        "texture_space": plain([mesh.texspace_location, mesh.texspace_size]),
        "default_uv": default_uv,
        "uv_maps": {
            name: on_emitter(system.uv_on_emitter, 2, uv_no=i) for i, name in enumerate(maps) if name in wanted
        },
        "colors": {
            name: on_emitter(system.mcol_on_emitter, 3, vcol_no=i) for i, name in enumerate(colors) if name in wanted
        },
    }
