"""Scenes of hair, fur and point clouds that are compared with Cycles."""

import math
import random
from typing import Any

import bmesh
import bpy
from kit import add, assign, glow, grid, shape, showing, surface, world
from scenes import geometry_nodes


def lock(place: Any, material: Any, count: int = 3, radius: float = 0.16, points: int = 5) -> Any:
    """A hair curves object of wavy strands that lie in the picture's plane, with attributes on points and strands."""
    curves, numbers = bpy.data.hair_curves.new("Lock"), random.Random(count)
    curves.add_curves([points] * count)
    roots = [(1.5 * (i + numbers.random()) / count - 0.75, numbers.uniform(-0.3, 0.3)) for i in range(count)]
    shares = [i / (points - 1) for i in range(points)]
    positions = [(x + 0.15 * math.sin(5 * t + 3 * z), 1.6 * t - 0.8, z + 0.5 * t * t) for x, z in roots for t in shares]
    columns = [
        ("position", "FLOAT_VECTOR", "POINT", "vector", [x for position in positions for x in position]),
        ("radius", "FLOAT", "POINT", "value", [radius * (1 - 0.85 * t) for t in shares] * count),
        ("root", "FLOAT2", "CURVE", "vector", [numbers.random() for _ in range(2 * count)]),
        ("dye", "FLOAT_COLOR", "POINT", "color", [numbers.random() for _ in range(4 * count * points)]),
    ]
    for name, kind, domain, key, values in columns:
        (curves.attributes.get(name) or curves.attributes.new(name, kind, domain)).data.foreach_set(key, values)
    curves.materials.append(material)
    return add("Lock", curves, place)


def fur(item: Any, material: Any, **settings: Any) -> Any:
    item.data.materials.append(material)
    system = item.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system
    # With one seed, two systems would grow strands in the same places.
    system.seed = len(item.particle_systems) - 1
    assign(system.settings, type="HAIR", material=len(item.data.materials), **settings)
    return item


def cloud(place: Any, material: Any, density: float = 3, radius: float = 0.3) -> Any:
    graph, source = geometry_nodes(item := shape("ico_sphere", place, radius=0.6))
    points = graph("GeometryNodeDistributePointsOnFaces", {0: source, "Density": density})
    sized = graph("GeometryNodeSetPointRadius", {0: points, "Radius": radius})
    heights = {0: sized, "Name": "dye", "Value": graph("GeometryNodeInputPosition")}
    stored = graph("GeometryNodeStoreNamedAttribute", heights, data_type="FLOAT_VECTOR")
    graph("NodeGroupOutput", {0: graph("GeometryNodeSetMaterial", {0: stored, 2: material})})
    return item


def hair_curves(kind: str = "RIBBONS", subdivisions: int = 2) -> None:
    assign(bpy.context.scene.cycles_curves, shape=kind, subdivisions=subdivisions)
    bpy.context.scene.cycles.samples = 128
    materials = [showing("HairInfo", name) for name in ("Intercept", "Length", "Thickness", "Tangent Normal", "Random")]
    materials += [showing("NewGeometry", "Normal"), showing("NewGeometry", "Tangent"), showing("TexCoord", "UV")]
    materials += [showing("TexCoord", "Generated"), showing("Attribute", "Color", attribute_name="dye")]
    places = grid(12)
    for place, material in zip(places, materials, strict=False):
        lock(place, material)
    assign(lock(places[10], materials[0]), scale=(1.2, 0.6, 0.5), rotation_euler=(0.3, 0.2, 1))

    graph, _ = geometry_nodes(lock(places[11], materials[0]))
    spiral = graph("GeometryNodeCurveSpiral", {"Resolution": 8, "Start Radius": 0.3, "End Radius": 0.8, "Height": 0.5})
    sized = graph("GeometryNodeSetCurveRadius", {0: spiral, "Radius": 0.07})
    painted = graph("GeometryNodeSetMaterial", {0: sized, 2: materials[0]})
    graph("NodeGroupOutput", {0: graph("GeometryNodeGeometryToInstance", {0: painted})})


def particle_hair() -> None:
    places, skin = grid(12), glow(0.1, 0, 0)
    plain = {"count": 40, "hair_length": 0.5, "radius_scale": 0.2, "render_step": 2}
    young = {**plain, "count": 12, "rendered_child_count": 5}

    def ball(index: int) -> Any:
        item = shape("uv_sphere", places[index], skin, radius=0.45, segments=8, ring_count=6)
        # A UV sphere's faces come in another order on each run, and hairs are placed by that order.
        mesh = bmesh.new()
        mesh.from_mesh(item.data)
        for rank, face in enumerate(sorted(mesh.faces, key=lambda face: sorted(v.index for v in face.verts))):
            face.index = rank
        mesh.faces.sort()
        mesh.to_mesh(item.data)
        return item

    along, each = showing("HairInfo", "Intercept"), showing("HairInfo", "Random")
    fur(ball(0), along, **plain)
    fur(ball(1), showing("TexCoord", "UV"), **young, child_type="INTERPOLATED")
    fur(ball(2), showing("TexCoord", "Generated"), **young, child_type="SIMPLE", clump_factor=0.8)
    fur(ball(3), along, **plain, shape=-0.6, tip_radius=0.5, use_close_tip=False)
    fur(ball(4), along, **young, child_type="SIMPLE", kink="SPIRAL", shape=0.4)
    fur(fur(ball(5), each, **plain), each, **plain | {"count": 9, "hair_length": 0.7})
    fur(ball(6), each, **plain).show_instancer_for_render = False
    assign(fur(ball(7), along, **plain), scale=(1.2, 0.6, 1), rotation_euler=(1, 0, 1))
    mesh = fur(ball(8), showing("Attribute", "Color", attribute_name="Paint"), **plain).data
    paint = [abs(x) * 2 for loop in mesh.loops for x in (*mesh.vertices[loop.vertex_index].co, 0.5)]
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data.foreach_set("color", paint)
    fur(ball(9), along, **young, child_type="INTERPOLATED", child_length=0.4, child_length_threshold=0.3)

    collection, member = bpy.data.collections.new("Tuft"), fur(ball(10), along, **plain)
    collection.objects.link(member)
    add("Copy", None, (2, 0, 0), instance_type="COLLECTION", instance_collection=collection)


def point_clouds() -> None:
    materials = [showing("PointInfo", name) for name in ("Position", "Radius", "Random")]
    materials += [showing("NewGeometry", "Normal"), showing("Attribute", "Color", attribute_name="dye")]
    materials += [shader(kind, {0: (0.9, 0.6, 0.3, 1)}) for kind in ("BsdfDiffuse", "BsdfPrincipled")]
    for place, material in zip(grid(7), materials, strict=True):
        cloud(place, material)
    assign(cloud((0, -2, 0), materials[1]), scale=(1.2, 1.2, 1.2))
    bpy.context.scene.cycles.samples = 64
    daylight()


def daylight() -> None:
    world(lambda graph: graph("Background", {0: (0.3, 0.4, 0.5, 1)}))
    sun = assign(bpy.data.lights.new("Sun", "SUN"), energy=3, angle=0.3)
    add("Sun", sun, rotation_euler=(0.5, 0.4, 0))


def shader(kind: str, inputs: dict[str | int, Any] | None = None, **keys: Any) -> Any:
    return surface(lambda graph: graph(kind, inputs, **keys))


def hair_shaders(kind: str = "RIBBONS") -> None:
    def chiang(parametrization: str, inputs: dict[str | int, Any]) -> Any:
        return shader("BsdfHairPrincipled", inputs, model="CHIANG", parametrization=parametrization)

    materials = [
        chiang("COLOR", {}),
        chiang("COLOR", {"Color": (0.8, 0.4, 0.1, 1), "Radial Roughness": 0.7}),
        chiang("MELANIN", {"Melanin": 0.2, "Melanin Redness": 0.2, "Offset": 0.1}),
        chiang("MELANIN", {"Melanin": 0.5, "Random Color": 1, "Random Roughness": 0.8}),
        chiang("MELANIN", {"Melanin": 0.1, "Tint": (0.2, 0.5, 0.9, 1), "IOR": 2}),
        chiang("ABSORPTION", {"Roughness": 0.6}),
        chiang("COLOR", {"Color": (1, 1, 1, 1), "Roughness": 0.5}),
        shader("BsdfHair", {"Offset": 0.1, "RoughnessU": 0.2}),
        shader("BsdfHair", {"RoughnessV": 0.4}, component="Transmission"),
        shader("BsdfDiffuse"),
        shader("BsdfPrincipled", {0: (0.1, 0.5, 0.2, 1)}),
        shader("BsdfPrincipled", {0: (0.8, 0.1, 0.2, 1), "Alpha": 0.4}),
    ]
    for place, material in zip(grid(12), materials, strict=True):
        lock(place, material, count=120, radius=0.025)
    bpy.context.scene.cycles_curves.shape, bpy.context.scene.cycles.samples = kind, 256
    daylight()
