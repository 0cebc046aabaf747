"""Scenes that are compared with Cycles. Most only glow, so that few samples leave no noise."""

from pathlib import Path
from typing import Any

import bpy
from kit import Graph, add, animate, assign, glow, graph_of, grid, picture, shape, showing, surface, world


def mesh_attributes() -> None:
    materials = [
        showing("TexCoord", "Generated"),
        showing("TexCoord", "UV"),
        showing("NewGeometry", "Normal"),
        showing("NewGeometry", "Pointiness"),
        showing("NewGeometry", "Random Per Island"),
        showing("UVMap", 0, uv_map="Other"),
        showing("VertexColor", 0),
        showing("Attribute", "Fac", attribute_name="warmth"),
        showing("Tangent", 0, direction_type="UV_MAP"),
        showing("ObjectInfo", "Random"),
        showing("ObjectInfo", "Color"),
        showing("Attribute", "Color", attribute_type="OBJECT", attribute_name="tint"),
    ]
    for place, material in zip(grid(12), materials, strict=True):
        item = assign(shape("monkey", place, material), scale=(0.8, 0.8, 0.8), color=(1, 0.5, 0, 1))
        item["tint"] = (0.1, 0.9, 0.5)
        mesh = item.data
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=0.6 if material == materials[2] else 3.1)
        mesh.uv_layers.new(name="Other").uv.foreach_set("vector", [i % 7 / 7 for i in range(2 * len(mesh.loops))])
        colors = mesh.color_attributes.new("Paint", "BYTE_COLOR", "POINT")
        colors.data.foreach_set("color", [abs(c) for v in mesh.vertices for c in (*v.co, 1)])
        mesh.color_attributes.render_color_index = 0
        mesh.attributes.new("warmth", "FLOAT", "FACE").data.foreach_set("value", [f.center.x**2 for f in mesh.polygons])
        assign(item.modifiers.new("Twist", "SIMPLE_DEFORM"), angle=1)


def kinds_of_object() -> None:
    places, paint = grid(8), showing("TexCoord", "Generated")
    text = assign(bpy.data.curves.new("Text", "FONT"), body="Rf", size=2, align_x="CENTER", align_y="CENTER")
    add("Text", text, places[0]).data.materials.append(paint)
    bpy.ops.curve.primitive_bezier_circle_add(location=places[1], radius=0.7)
    assign(bpy.context.object.data, bevel_depth=0.2).materials.append(glow(1, 0, 0))
    bpy.ops.object.metaball_add(location=places[2], radius=1.4)
    bpy.context.object.data.materials.append(glow(0, 1, 0))
    assign(shape("cube", places[3], paint).modifiers.new("Smooth", "SUBSURF"), levels=0, render_levels=3)
    two = shape("circle", places[4], glow(0, 0, 1), fill_type="TRIFAN", vertices=6)
    two.data.materials.append(glow(1, 1, 0))
    two.data.polygons.foreach_set("material_index", [0, 1, 1, 0, 5, 0])
    assign(shape("plane", places[5], paint), hide_render=True)
    assign(shape("plane", places[6], paint), visible_camera=False)
    assign(shape("cone", places[7], showing("TexCoord", "UV")), scale=(-1, 1, 1))
    shape("plane", (-3, -2, 0), showing("Tangent", 0, direction_type="UV_MAP")).hide_viewport = True
    shape("circle", (-1, -2, 0), showing("Tangent", 0, direction_type="UV_MAP"), fill_type="NGON")
    shape("plane", (1, -2, 0))
    shape("plane", (3, -2, 0), paint).is_holdout = True
    shape("torus", places[5], paint, major_radius=0.6)
    bpy.ops.object.mode_set(mode="EDIT")


def geometry_nodes(item: Any) -> tuple[Graph, Any]:
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    item.modifiers.new("Nodes", "NODES").node_group = tree
    return Graph(tree), Graph(tree)("NodeGroupInput")


def instances() -> None:
    random = showing("ObjectInfo", "Random")
    graph, source = geometry_nodes(shape("grid", (-2, 1.5, 0), x_subdivisions=2, y_subdivisions=2))
    tile = graph("GeometryNodeSetMaterial", {0: graph("GeometryNodeMeshCube", {0: (0.8, 0.8, 0.1)}), 2: random})
    graph("NodeGroupOutput", {0: graph("GeometryNodeInstanceOnPoints", {0: source, "Instance": tile})})

    graph, source = geometry_nodes(shape("plane", (2, 1.5, 0), size=1.5))
    points = graph("GeometryNodeMeshToPoints", {0: source, "Radius": 0.5})
    graph("NodeGroupOutput", {0: graph("GeometryNodeSetMaterial", {0: points, 2: glow(1, 0.2, 0)})})

    collection, member = bpy.data.collections.new("Kit"), shape("cone", material=random, radius1=0.6)
    bpy.context.collection.objects.unlink(member)
    collection.objects.link(member)
    for y in (-1, -2.2):
        add("Copy", None, (-3, y, 0), instance_type="COLLECTION", instance_collection=collection)

    emitter = assign(shape("plane", (1, -1.5, 0), glow(0, 0, 1), size=2.5), show_instancer_for_render=False)
    settings = emitter.modifiers.new("Dust", "PARTICLE_SYSTEM").particle_system.settings
    grain = shape("cube", (0, 0, 50), showing("ParticleInfo", "Random"))
    assign(settings, count=12, frame_end=1, render_type="OBJECT", instance_object=grain, particle_size=0.3)


def groups_and_muting() -> None:
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    for name, side, kind in (("Grey", "INPUT", "Float"), ("Tint", "INPUT", "Color"), ("Out", "OUTPUT", "Color")):
        group.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")
    inner = Graph(group)
    given = inner("NodeGroupInput").outputs
    inner("NodeGroupOutput", {0: inner("MixRGB", {0: 1, 1: given[0], 2: given[1]}, blend_type="MULTIPLY")})

    def uv(graph: Graph) -> Any:
        return graph("TexCoord").outputs["UV"]

    def muted_link(graph: Graph) -> Any:
        node = graph("Emission", {0: uv(graph)})
        node.inputs[0].default_value, node.inputs[0].links[0].is_muted = (0, 1, 1, 1), True
        return node

    def own_mapping(graph: Graph) -> Any:
        node = graph("TexChecker", {"Scale": 1.9})
        assign(node.texture_mapping, rotation=(0, 0, 0.5), translation=(0.1, 0.2, 0.1))
        return node

    def ramp(graph: Graph) -> Any:
        node = graph("ValToRGB", {0: graph("TexGradient").outputs[1]})
        node.color_ramp.elements.new(0.3).color, node.color_ramp.interpolation = (1, 0, 0, 1), "B_SPLINE"
        return node

    def curves(graph: Graph) -> Any:
        node = graph("RGBCurve", {1: uv(graph)})
        node.mapping.curves[3].points.new(0.3, 0.7)
        return node

    def mix(graph: Graph) -> Any:
        return graph("Mix", {0: 0.3, 6: uv(graph), 7: (0, 0, 1, 1)}, data_type="RGBA").outputs[2]

    target = add("Target", None, (-3, -5, -1), rotation_euler=(0, 0, 0.5), scale=(2, 3, 4))
    builders = [
        lambda graph: graph("Group", {0: uv(graph), 1: (1, 0.5, 0, 1)}, node_tree=group),
        lambda graph: graph(
            "Group", {0: 0.5, 1: graph("Group", {0: 1, 1: uv(graph)}, node_tree=group)}, node_tree=group
        ),
        lambda graph: graph("NodeReroute", {0: graph("NodeReroute", {0: uv(graph)})}),
        lambda graph: graph("Invert", {1: uv(graph)}, mute=True),
        muted_link,
        own_mapping,
        ramp,
        curves,
        mix,
        lambda graph: graph("TexCoord", object=target).outputs["Object"],
        lambda graph: graph("TexVoronoi", {"Scale": 2}, voronoi_dimensions="2D").outputs["Color"],
        lambda graph: graph("TexBrick", {"Scale": 1}, offset=0.3, squash=0.7),
    ]
    for place, build in zip(grid(12), builders, strict=True):
        shape("plane", place, surface(build))


def images() -> None:
    packed = picture("packed.png")
    packed.pack()
    Path("packed.png").unlink()
    data, wide = picture("data.png"), picture("wide.png")
    data.colorspace_settings.name, wide.colorspace_settings.name = "Non-Color", "Rec.1886"
    generated = assign(bpy.data.images.new("Grid", 32, 32), generated_color=(0.2, 0.5, 0.8, 1))
    floats = assign(bpy.data.images.new("Floats", 8, 8, float_buffer=True), generated_color=(0.2, 0.5, 0.8, 1))
    picture("tile.1002.png", shift=1)
    tiled = assign(picture("tile.1001.png"), source="TILED")
    if len(tiled.tiles) < 2:
        tiled.tiles.new(1002)
    picture("take 003.png", shift=1)
    sequence = assign(picture("take 001.png"), source="SEQUENCE")
    files = [picture("é.png"), picture("a.tga", "TARGA"), picture("a.exr", "OPEN_EXR"), picture("a.jpg", "JPEG")]

    def textured(graph: Graph, image: Any) -> Any:
        vector = graph("VectorMath", {0: graph("TexCoord").outputs["UV"], 1: (2, 1, 1)}, operation="MULTIPLY")
        node = graph("TexImage", {0: vector}, image=image, interpolation="Closest")
        assign(node.image_user, frame_duration=5, frame_offset=2)
        return node

    for place, image in zip(
        grid(12), [*files, packed, data, wide, generated, floats, tiled, sequence, None], strict=True
    ):
        shape("plane", place, surface(lambda graph, image=image: textured(graph, image)))


def library() -> None:
    member = shape("monkey", material=surface(lambda graph: graph("TexImage", image=picture("skin.png"))))
    Path("kit").mkdir(exist_ok=True)
    bpy.data.libraries.write(str(Path("kit/kit.blend").absolute()), {member}, path_remap="RELATIVE_ALL")
    bpy.data.batch_remove([member, *bpy.data.materials, *bpy.data.images])
    with bpy.data.libraries.load(str(Path("kit/kit.blend").absolute()), link=True) as (offered, taken):
        taken.objects = offered.objects
    bpy.context.collection.objects.link(taken.objects[0])


def look_around() -> None:
    camera = assign(bpy.context.scene.camera, rotation_euler=(1.5, 0, 0.3), location=(0, 0, 0))
    camera.data.lens = 12


def turned_panorama() -> None:
    look_around()

    def build(graph: Graph) -> Any:
        vector = graph("Mapping", {0: graph("TexCoord"), "Rotation": (0.3, 0.2, 1)})
        return graph(
            "Background", {0: graph("TexEnvironment", {0: vector}, image=picture("sky.exr", "OPEN_EXR", size=64)), 1: 2}
        )

    world(build)


def world_by_ray() -> None:
    look_around()
    shape("plane", (0, 0, -1), size=20)

    def build(graph: Graph) -> Any:
        seen = graph("Background", {0: graph("TexCoord").outputs["Window"]})
        return graph("MixShader", {0: graph("LightPath"), 1: graph("Background", {0: (0, 0.2, 1, 1)}), 2: seen})

    world(build)


def sun_in_the_sky() -> None:
    bpy.context.scene.cycles.samples = 256
    matte = surface(lambda graph: graph("BsdfDiffuse"))
    shape("plane", material=matte, size=20)
    shape("cube", (0, 0, 1), matte)
    world(lambda graph: graph("Background", {0: graph("TexSky", sun_rotation=1, sun_elevation=0.6), 1: 0.05}))


def motion_blur() -> None:
    scene = bpy.context.scene
    assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.8, motion_blur_position="START")
    scene.cycles.samples = 128
    animate(shape("plane", material=glow(1, 0, 0)), "location", {1: (-3, 2, 0), 3: (3, 2, 0)})
    blade = assign(shape("plane", (0, -1, 0), glow(0, 1, 0)), scale=(1.8, 0.2, 1))
    animate(blade, "rotation_euler", {1: (0, 0, 0), 3: (0, 0, 3)})
    animate(scene.camera, "location", {1: (0, 0, 11), 3: (0, 1, 11)})
    scene.frame_set(2)


def markers_and_drivers() -> None:
    scene = bpy.context.scene
    scene.timeline_markers.new("a", frame=1).camera = scene.camera
    scene.timeline_markers.new("b", frame=3).camera = add("Close", bpy.data.cameras.new("Close"), (1, 0, 6))
    material = glow(1, 0, 0)
    animate(material.node_tree.nodes["Emission"].inputs[0], "default_value", {1: (1, 0, 0, 1), 4: (0, 0, 1, 1)})
    shape("monkey", material=material).driver_add("location", 0).driver.expression = "frame / 3"
    scene.frame_set(3)


def lit_for_eevee() -> None:
    scene = bpy.context.scene
    scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0, 0) else "BLENDER_EEVEE_NEXT"
    scene.cycles.samples, scene.cycles.film_exposure = 128, 1.5
    shape("plane", size=20)
    material = surface(lambda graph: graph("BsdfDiffuse", {0: (1, 0.2, 0.2, 1)}))
    graph = Graph(material.node_tree)
    graph("OutputMaterial", {0: graph("Emission")}, target="EEVEE")
    shape("uv_sphere", (0, 0, 1), material)
    shape("plane", (3, 2, 0.1), glow(0.2, 0.3, 0.1), size=1)
    for kind, place in (("POINT", (-3, 0, 3)), ("AREA", (3, 0, 4)), ("SPOT", (0, -2, 5))):
        add(kind, assign(bpy.data.lights.new(kind, kind), energy=80), place)
    graph = graph_of(add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.5, 0, 0)).data)
    graph("OutputLight", {0: graph("Emission", {0: (0, 1, 0, 1), 1: 0.05})})


def volumes() -> None:
    bpy.context.scene.cycles.samples = 256
    add("Lamp", assign(bpy.data.lights.new("Lamp", "POINT"), energy=300, shadow_soft_size=1), (0, 5, 2))
    graph = graph_of(bpy.context.scene.world)
    graph("OutputWorld", {1: graph("VolumeScatter", {1: 0.02})})
    shape("plane", size=20)
    graph = graph_of(ink := bpy.data.materials.new("Ink"))
    graph("OutputMaterial", {1: graph("VolumeAbsorption", {0: (1, 0.2, 0.1, 1)})})
    shape("cube", (0, 0, 1.1), ink)


def rippling() -> None:
    """A rippling sheet over a floor that stays still."""
    shape("grid", (0, 0, -1), size=9, x_subdivisions=40, y_subdivisions=40)
    sheet = shape("grid", size=5, material=surface(lambda graph: graph("BsdfDiffuse", {0: graph("TexChecker")})))
    sheet.data.shade_smooth()
    sheet.modifiers.new("Ripple", "WAVE")
    add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1, 0, 0))
    bpy.context.scene.cycles.samples = 2


def falling_cloth() -> Any:
    bpy.context.scene.camera.rotation_euler, bpy.context.scene.camera.location = (1.3, 0, 0), (0, -7, 1)
    cloth = shape("grid", material=showing("TexCoord", "Generated"), x_subdivisions=3, y_subdivisions=3)
    bpy.context.scene.frame_end = 12
    return assign(cloth.modifiers.new("Cloth", "CLOTH").point_cache, frame_end=12)


def left_out() -> None:
    scene = bpy.context.scene
    scene.render.use_freestyle = True
    if bpy.app.version >= (5, 0, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Compositor", "CompositorNodeTree")
    else:
        tree = assign(scene, use_nodes=True).node_tree
    Graph(tree)("CompositorNodeViewer", {0: Graph(tree)("CompositorNodeBlur")})
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    bpy.context.object.name = "Sketch"
    material = surface(lambda graph: graph("Emission"), "Scripted")
    script = material.node_tree.nodes.new("ShaderNodeScript")
    output = script.outputs.new("NodeSocketColor", "Color")
    material.node_tree.links.new(output, material.node_tree.nodes["Emission"].inputs[0])
    shape("plane", material=material)
