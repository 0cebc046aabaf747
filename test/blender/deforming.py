"""Scenes with true displacement, and with meshes that deform while the shutter is open."""

from typing import Any

import bpy
from kit import Graph, add, animate, assign, glow, graph_of, grid, picture, shape, showing, surface, world


def sunlit() -> None:
    add("Sun", assign(bpy.data.lights.new("Sun", "SUN"), energy=3, angle=0.2), rotation_euler=(0.7, 0.5, 0))
    world(lambda graph: graph("Background", {0: (0.2, 0.25, 0.3, 1)}))
    shape("plane", (0, 0, -1.2), surface(lambda graph: graph("BsdfDiffuse")), size=20)


def displacing(method: str, build: Any) -> Any:
    material = assign(bpy.data.materials.new(method), displacement_method=method)
    graph = graph_of(material)
    color = graph("TexCoord")
    graph("OutputMaterial", {"Surface": graph("BsdfDiffuse", {0: color}), "Displacement": build(graph)})
    return material


def hills(graph: Graph, **keys: Any) -> Any:
    return graph("Displacement", {"Height": graph("TexNoise", {"Scale": 3, "Detail": 1}), "Scale": 0.8}, **keys)


def swirls(space: str) -> Any:
    def build(graph: Graph) -> Any:
        vector = graph("TexNoise", {"Scale": 2, "Detail": 0}).outputs["Color"]
        return graph("VectorDisplacement", {"Vector": vector, "Midlevel": 0.5, "Scale": 1.2}, space=space)

    return build


def displaced() -> None:
    sunlit()
    ramps = picture("ramps.png")
    materials = [
        displacing("DISPLACEMENT", hills),
        displacing("BOTH", hills),
        displacing("DISPLACEMENT", lambda graph: hills(graph, space="WORLD")),
        displacing("DISPLACEMENT", swirls("OBJECT")),
        displacing("BOTH", swirls("WORLD")),
        displacing("DISPLACEMENT", swirls("TANGENT")),
        displacing("DISPLACEMENT", lambda graph: graph("Displacement", {0: graph("TexImage", image=ramps)})),
        displacing("DISPLACEMENT", hills),
    ]
    for index, (place, material) in enumerate(zip(grid(8), materials, strict=True)):
        if index in {5, 6}:
            item = shape("grid", place, material, x_subdivisions=16, y_subdivisions=16)
        else:
            item = shape("ico_sphere", place, material, subdivisions=4)
        assign(item, scale=(0.7, 0.8, 0.6), rotation_euler=(0.2, 0.1, index))
        if index != 7:
            item.data.shade_smooth()


def adaptive(item: Any, kind: str, rate: float) -> None:
    modifier = assign(item.modifiers.new("Subdivision", "SUBSURF"), subdivision_type=kind, render_levels=0)
    if hasattr(modifier, "use_adaptive_subdivision"):
        assign(modifier, use_adaptive_subdivision=True, adaptive_pixel_size=rate)
    else:
        bpy.context.scene.cycles.feature_set = "EXPERIMENTAL"
        assign(item.cycles, use_adaptive_subdivision=True, dicing_rate=rate)
    item.data.shade_smooth()


def diced() -> None:
    sunlit()
    adaptive(shape("plane", (-2, 0, 0), displacing("DISPLACEMENT", hills), size=3.5), "SIMPLE", 0.5)
    adaptive(shape("cube", (2, 1.5, 0), displacing("BOTH", hills), size=2.8), "CATMULL_CLARK", 0.5)
    adaptive(shape("cube", (2, -1.5, 0), displacing("DISPLACEMENT", hills), size=2.8), "CATMULL_CLARK", 0.5)


def shape_key(item: Any, moved: Any, values: dict[int, float]) -> None:
    item.shape_key_add()
    key = item.shape_key_add()
    for point in key.data:
        point.co = moved(point.co)
    animate(key, "value", values)


def with_velocity(item: Any) -> None:
    speeds = [c for vertex in item.data.vertices for c in (-30 * vertex.co.y, 30 * vertex.co.x, 0)]
    item.data.attributes.new("velocity", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", speeds)


def with_bone(item: Any) -> None:
    rig = add("Rig", bpy.data.armatures.new("Rig"), item.location)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Bone").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    item.vertex_groups.new(name="Bone").add([v.index for v in item.data.vertices if v.co.y > 0], 1, "REPLACE")
    item.modifiers.new("Armature", "ARMATURE").object = rig
    animate(assign(rig.pose.bones["Bone"], rotation_mode="XYZ"), "rotation_euler", {1: (0, 0, -1.5), 3: (0, 0, 1.5)})


def deforming(position: str = "CENTER") -> None:
    sunlit()
    scene = bpy.context.scene
    assign(scene.render, use_motion_blur=True, motion_blur_shutter=1, motion_blur_position=position)
    scene.cycles.samples, scene.frame_current = 128, 2
    paint = surface(lambda graph: graph("BsdfDiffuse", {0: graph("TexCoord")}))
    materials = [
        paint,
        showing("NewGeometry", "Normal"),
        glow(4, 2, 1),
        displacing("DISPLACEMENT", hills),
        *[paint] * 4,
    ]
    items = [
        shape("ico_sphere", at, each, subdivisions=3, radius=0.6) for at, each in zip(grid(8), materials, strict=True)
    ]
    for item in items:
        item.data.shade_smooth()
    for item in [*items[:4], items[7]]:
        shape_key(item, lambda co: (co.x + 2 * co.y, 2 * co.y, co.z), {1: 0, 3: 1})
    animate(items[0], "location", {1: (-3, 2.5, 0), 3: (-3, 1.5, 0)})
    with_bone(items[4])
    items[4].cycles.motion_steps = 3
    with_velocity(items[5])
    animate(items[6].modifiers.new("Push", "DISPLACE"), "strength", {1: -1, 2: 0.8, 3: -1})
    items[7].cycles.use_deform_motion = False
