"""Lights, lenses and view transforms that are compared with Cycles."""

from math import radians
from typing import Any

import bpy
from kit import add, assign, glow, graph_of, grid, shape, surface, world


def lit_floor() -> None:
    """A floor that is half matte and half glossy, under direct light only."""
    assign(bpy.context.scene.cycles, samples=128, max_bounces=0)
    world(lambda graph: graph("Background", {1: 0}))

    def satin(graph: Any) -> Any:
        return graph("MixShader", {1: graph("BsdfDiffuse"), 2: graph("BsdfAnisotropic", {"Roughness": 0.25})})

    shape("plane", size=20, material=surface(satin))


def light(kind: str, place: int, energy: float, scale: Any = (1, 1, 1), **keys: Any) -> Any:
    """Over one quarter of the picture."""
    data = assign(bpy.data.lights.new(kind, kind), energy=energy, **keys)
    location = (4 * (place % 2) - 2, 1.5 - 3 * (place // 2), 1)
    return add(kind, data, location, rotation_euler=(0.2, 0.3, 0.5), scale=scale, visible_camera=False)


def area_lights() -> None:
    lit_floor()
    light("AREA", 0, 15, size=1.5)
    light("AREA", 1, 8, (1, 2, 1), shape="RECTANGLE", size=2, size_y=0.3, spread=radians(60))
    light("AREA", 2, 3, shape="DISK", size=1.5, spread=radians(10))
    light("AREA", 3, 10, shape="ELLIPSE", size=2.5, size_y=1, spread=radians(120))


def point_and_spot_lights() -> None:
    lit_floor()
    light("POINT", 0, 40, shadow_soft_size=1.2, use_soft_falloff=False)
    light("POINT", 1, 40, shadow_soft_size=0.8, use_soft_falloff=True)
    light("SPOT", 2, 80, (2, 0.7, 1.2), spot_size=1.4, spot_blend=0.4, shadow_soft_size=0.3, use_soft_falloff=False)
    light("SPOT", 3, 80, spot_size=1.2, spot_blend=0, shadow_soft_size=0.4)
    light("SUN", 0, 0.3, angle=0.6)


def light_switches() -> None:
    lit_floor()
    light("AREA", 0, 15).visible_diffuse = False
    light("AREA", 1, 15).visible_glossy = False
    light("POINT", 2, 10, shadow_soft_size=0.5).visible_camera = True
    light("POINT", 3, 40, shadow_soft_size=0.1, use_shadow=False)
    shape("plane", (1.5, -1.5, 0.5), size=1)


def light_nodes() -> None:
    lit_floor()
    graph = graph_of(light("AREA", 0, 5).data)
    warm = graph("Emission", {0: graph("Blackbody", {0: 2700}), 1: graph("Math", {0: 2, 1: 1.5}, operation="MULTIPLY")})
    graph("OutputLight", {0: warm})
    graph = graph_of(light("POINT", 3, 1, shadow_soft_size=0.2).data)
    falloff = graph("LightFalloff", {"Strength": 40, "Smooth": 3}).outputs["Linear"]
    graph("OutputLight", {0: graph("Emission", {1: falloff})})


def patterned_lights() -> None:
    lit_floor()
    spot: dict[str, Any] = {"energy": 100, "spot_size": 1.8, "shadow_soft_size": 0}
    area: dict[str, Any] = {"energy": 10, "size": 2, "spread": radians(10)}
    for place, (kind, output) in enumerate(
        [("SPOT", "UV"), ("SPOT", "Normal"), ("AREA", "Parametric"), ("AREA", "Object")]
    ):
        graph = graph_of(light(kind, place, **(spot if kind == "SPOT" else area)).data)
        source = graph("NewGeometry" if output == "Parametric" else "TexCoord")
        checks = graph(
            "TexChecker",
            {
                0: graph("VectorMath", {0: source.outputs[output], 1: (0, 0, 0.1)}),
                1: (1, 0.2, 0, 1),
                "Scale": 2.7,
            },
        )
        graph("OutputLight", {0: graph("Emission", {0: checks})})


def through_lens(pixel_aspect: float = 1, blades: int = 0, **keys: Any) -> None:
    """Cards at several heights. With `blades`, they are out of focus."""
    scene = bpy.context.scene
    scene.render.pixel_aspect_x, scene.cycles.samples = pixel_aspect, 128
    for i, (x, y, _) in enumerate(grid(12)):
        shape("plane", (x, y, i % 3 - 1), glow(i / 12, 1 - i / 12, i % 2), size=1)
    lens = assign(scene.camera.data, **keys)
    aperture = {"aperture_blades": blades, "aperture_rotation": 0.4, "aperture_ratio": 1.6}
    assign(lens.dof, use_dof=blades > 0, focus_distance=3, aperture_fstop=0.1, **aperture)


def many_colours(**view: Any) -> None:
    """From deep shadow to 6 stops over white, on a card that fades out toward one edge."""

    def colours(graph: Any) -> Any:
        place = graph("SeparateXYZ", {0: graph("TexCoord").outputs["Generated"]})
        strength = graph("Math", {0: 2, 1: graph("MapRange", {0: place, 3: -12, 4: 9})}, operation="POWER")
        hues = graph("Gamma", {0: graph("TexVoronoi", {"Scale": 12}).outputs["Color"], 1: 3})
        cover = graph("MapRange", {0: place.outputs[1], 1: 0.2, 2: 0.4})
        return graph("MixShader", {0: cover, 1: graph("BsdfTransparent"), 2: graph("Emission", {0: hues, 1: strength})})

    scene = bpy.context.scene
    scene.render.film_transparent, scene.render.dither_intensity = True, 0
    shape("plane", material=surface(colours), size=8)
    settings = assign(scene.view_settings, **view)
    if settings.use_curve_mapping:
        # Blender applies curves before it divides by alpha, which no LUT can follow.
        scene.render.film_transparent = False
        settings.curve_mapping.curves[3].points.new(0.3, 0.45)
        settings.curve_mapping.update()


def show_in_blender() -> None:
    """Passes ours.exr through the view transform of shot.blend."""
    bpy.ops.wm.open_mainfile(filepath="shot.blend")
    assign(bpy.context.scene.render.image_settings, file_format="PNG", color_mode="RGBA", color_depth="8")
    bpy.data.images.load(bpy.path.abspath("//ours.exr")).save_render(bpy.path.abspath("//blender.png"))
