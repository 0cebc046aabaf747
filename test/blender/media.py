"""Scenes with subsurface scattering, fog, smoke and fire."""

from pathlib import Path
from typing import Any

import bpy
from kit import Graph, add, assign, graph_of, shape, surface, world


def lit_table(samples: int = 256) -> None:
    """A floor seen from the front, with a lamp above it and one behind."""
    scene = bpy.context.scene
    scene.cycles.samples = samples
    assign(scene.camera, location=(0, -9, 3.4), rotation_euler=(1.3, 0, 0))
    shape("plane", size=30)
    world(lambda graph: graph("Background", {0: (0.1, 0.12, 0.16, 1)}))
    add(
        "Key",
        assign(bpy.data.lights.new("Key", "AREA"), energy=350, size=3),
        (-3, -2, 5),
        rotation_euler=(0.3, -0.5, 0),
    )
    add("Rim", assign(bpy.data.lights.new("Rim", "POINT"), energy=400, shadow_soft_size=0.3), (1, 3, 2))


def monkey(x: float, material: Any) -> Any:
    item = shape("monkey", (x, 0, 1), material)
    item.data.shade_smooth()
    assign(item.modifiers.new("Smooth", "SUBSURF"), render_levels=2)
    return item


def skin(method: str, scale: float = 0.2, anisotropy: float = 0) -> None:
    """Principled on a monkey, whose eyes lie in its head, and the node on a bumpy block with a rod through it."""
    lit_table()
    inputs = {"Base Color": (0.8, 0.5, 0.4, 1), "Subsurface Weight": 1, "Subsurface Scale": scale, "Roughness": 0.4}
    inputs["Subsurface Anisotropy"] = anisotropy
    monkey(-1.4, surface(lambda graph: graph("BsdfPrincipled", {**inputs}, subsurface_method=method)))

    def jade(graph: Graph) -> Any:
        bump = graph("Bump", {"Height": graph("TexNoise", {"Scale": 3}), "Distance": 0.1})
        own = {"Color": (0.2, 0.7, 0.4, 1), "Radius": (0.4, 1, 0.5), "Scale": scale, "Normal": bump}
        return graph("SubsurfaceScattering", own, falloff=method)

    shape("cube", (1.6, 0, 0.81), surface(jade), size=1.6, rotation=(0, 0, 0.6))
    shape("cylinder", (1.6, -0.6, 1), radius=0.1)


def filling(build: Any) -> Any:
    material = bpy.data.materials.new("Medium")
    graph = graph_of(material)
    graph("OutputMaterial", {1: build(graph)})
    return material


def spot_in_fog() -> None:
    lit_table()
    monkey(0, None)
    shape("cube", (0, 0, 2.9), filling(lambda graph: graph("VolumeScatter", {1: 0.06, 2: 0.4})), size=6).scale.x = 2
    add("Spot", assign(bpy.data.lights.new("Spot", "SPOT"), energy=2000), (0, 0, 4))


def milk() -> None:
    lit_table()
    bpy.context.scene.cycles.volume_bounces = 8
    monkey(-1.4, filling(lambda graph: graph("VolumePrincipled", {"Color": (0.9, 0.6, 0.3, 1), "Density": 4})))
    shape("uv_sphere", (1.4, 0, 1.1), filling(lambda graph: graph("VolumeScatter", {0: (0.3, 0.6, 1, 1), 1: 2})))


def noise_cloud(bounces: int = 2) -> None:
    lit_table()
    # Blender 4 marches rays, and its default steps are too long for these puffs.
    assign(bpy.context.scene.cycles, volume_bounces=bounces, volume_step_rate=0.25)

    def puffs(graph: Graph) -> Any:
        noise = graph("TexNoise", {"Scale": 3, "Detail": 3})
        density = graph("MapRange", {0: noise, 1: 0.5, 2: 0.7, 4: 8})
        return graph("VolumePrincipled", {"Color": (0.9, 0.9, 0.9, 1), "Density": density, "Anisotropy": 0.3})

    shape("cube", (0, 0, 1.6), filling(puffs), size=3)


def from_above() -> None:
    """Black all round, and eight pixels to a unit."""
    assign(bpy.context.scene.camera.data, type="ORTHO", ortho_scale=8)
    world(lambda graph: graph("Background", {1: 0}))


def plume(material: Any, noise: bool = False) -> Any:
    """Baked fire from (1.3, -0.5), in a domain that is moved, turned and stretched."""
    source = assign(shape("ico_sphere", (1.3, -0.5, 0.8), radius=0.6), hide_render=True)
    flow = assign(source.modifiers.new("Fluid", "FLUID"), fluid_type="FLOW").flow_settings
    assign(flow, flow_type="BOTH", flow_behavior="INFLOW", smoke_color=(0.9, 0.6, 0.3))
    box = assign(shape("cube", (0.7, 0, 2), material, rotation=(0, 0, 0.4)), scale=(2.2, 1.8, 2))
    domain = assign(box.modifiers.new("Fluid", "FLUID"), fluid_type="DOMAIN").domain_settings
    assign(domain, resolution_max=20, cache_type="ALL", cache_frame_end=6, use_noise=noise)
    domain.cache_directory = str(Path("cache").absolute())
    bpy.context.scene.frame_end = 6
    return box


def glowing_smoke(noise: bool) -> None:
    """Prints the integral of its density."""
    from_above()
    box = plume(filling(lambda graph: graph("Emission", {1: graph("VolumeInfo").outputs["Density"]})), noise)
    bpy.ops.fluid.bake_all()
    bpy.context.scene.frame_set(6)
    grid = box.evaluated_get(bpy.context.evaluated_depsgraph_get()).modifiers[0].domain_settings.density_grid[:]
    print("integral", sum(grid) / len(grid) * 8 * box.matrix_world.determinant())


def ramp(graph: Graph, position: Any) -> Any:
    height = graph("VectorMath", {0: position, 1: (0.5, 0.25, 0.125)}, operation="DOT_PRODUCT").outputs["Value"]
    return graph("Math", {0: height, 1: 1})


def voxel_cube(resolution: tuple[int, int, int]) -> Any:
    """A volume object whose density is `ramp` between -1 and 1."""
    item = add("Voxels", bpy.data.volumes.new("Voxels"))
    tree = bpy.data.node_groups.new("Voxels", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    graph = Graph(tree)
    sides = {f"Resolution {axis}": side for axis, side in zip("XYZ", resolution, strict=True)}
    cube = graph("GeometryNodeVolumeCube", {"Density": ramp(graph, graph("GeometryNodeInputPosition")), **sides})
    graph("NodeGroupOutput", {0: cube})
    item.modifiers.new("Voxels", "NODES").node_group = tree
    return item


def embers(in_voxels: bool) -> None:
    """One medium, from a file's voxels or from nodes. Its density sets its temperature too."""
    lit_table()
    inputs: Any = {"Color": (0.3, 0.5, 0.7, 1), "Blackbody Intensity": 0.5}
    if in_voxels:
        made = voxel_cube((100, 90, 80))
        path = str(Path("ramp.vdb").absolute())
        made.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.grids.save(path)
        bpy.data.objects.remove(made)
        item = add("Embers", assign(bpy.data.volumes.new("Embers"), filepath=path))
        own = {"Density": 1, "Temperature": 1000, "Temperature Attribute": "density"}
        item.data.materials.append(filling(lambda graph: graph("VolumePrincipled", inputs | own)))
    else:

        def by_nodes(graph: Graph) -> Any:
            value = ramp(graph, graph("TexCoord").outputs["Object"])
            density, heat = (graph("Math", {0: value, 1: factor}, operation="MULTIPLY") for factor in (1 / 1.5, 1000))
            own = {"Density": density, "Temperature": heat, "Blackbody Tint": (1 / 1.5, 1 / 1.5, 1 / 1.5, 1)}
            return graph("VolumePrincipled", inputs | own)

        item = shape("cube", material=filling(by_nodes))
    assign(item, location=(0.3, 0, 1.6), rotation_euler=(0, 0, 0.5), scale=(1.5, 1.5, 1.5))
