"""Only a render engine is handed the depsgraph at render level, so the export runs as one."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import bpy

from .channel import Channel, Json
from .deformation import Deformations, take_over_adaptive_subdivision
from .objects import Objects, places_in
from .rna import affine, pick, plain, properties
from .trees import Trees


FLAGS = ("generated", "default_uv", "default_color", "pointiness", "islands", "instances")


def find_object(name: str) -> Any:
    return next(each for each in bpy.data.objects if each.name_full == name)


class Engine(bpy.types.RenderEngine):
    bl_idname = "RAYFARM_EXPORT"
    bl_label = "Rayfarm export"
    bl_use_shading_nodes_custom = False
    work: ClassVar[Callable[[Any, Any], None]]

    def render(self, depsgraph: Any) -> None:
        Engine.work(self, depsgraph)


def evaluate(request: Json, work: Callable[[Any, Any], None]) -> None:
    """Calls `work` with the engine and its depsgraph."""
    scene = bpy.context.scene
    render, view_layer = scene.render, request["view_layer"]
    # The depsgraph leaves out hidden objects, but never the scene's camera or a marker's.
    if request["camera"]:
        scene.camera = find_object(request["camera"])
    elif not scene.camera:
        scene.camera = bpy.data.objects.new("none", bpy.data.cameras.new("none"))
    if not request["use_markers"]:
        scene.timeline_markers.clear()
    scene.frame_current = request["frame"]
    render.use_compositing = render.use_sequencer = render.use_freestyle = render.use_multiview = False
    render.use_border = render.use_stamp = render.use_persistent_data = False
    for item in bpy.data.objects:
        # Blender would draw these after the engine, for which it needs a GPU.
        if item.type in {"GPENCIL", "GREASEPENCIL"}:
            item.hide_render = True
    for layer in scene.view_layers:
        layer.use = layer.name == view_layer
    take_over_adaptive_subdivision(scene)
    Engine.work = work
    bpy.utils.register_class(Engine)
    render.engine = Engine.bl_idname
    bpy.ops.render.render(layer=view_layer)


class Frames:
    """Answers requests about frames, from inside the engine."""

    def __init__(self, engine: Any, depsgraph: Any, channel: Channel) -> None:
        self._engine = engine
        self._depsgraph = depsgraph
        self._channel = channel
        self._packed: dict[str, list[Json]] = {}
        self._still_trees: dict[tuple[str, str], tuple[Json, Trees]] = {}
        self._objects: Objects | None = None
        self._time: float = depsgraph.scene.frame_current

    def step(self, request: Json) -> Json:
        """Goes through frames without reading them, which runs simulations."""
        for frame in request["frames"]:
            self._go_to(frame)
        return {}

    def frame(self, request: Json) -> Json:
        """All but the geometry. `moments` are the times of motion blur."""
        depsgraph, moments, camera_motion = self._depsgraph, [], []
        camera = request["camera"]
        deformations = Deformations(depsgraph, request["moments"], self._channel)
        for step, time in enumerate(deformations.times):
            self._go_to(time)
            places = places_in(depsgraph, partial(deformations.take, step=step))
            if deformations.is_moment(step):
                moments.append(places)
                camera_motion += [self._camera(camera)["matrix"]] if camera else []
        self._go_to(request["frame"])

        trees = Trees(self._channel, self._packed, self._still_trees)
        objects = self._objects = Objects(depsgraph, trees, self._channel, self._objects)
        objects.list(moments, deformations)
        scene, layer = depsgraph.scene_eval, depsgraph.view_layer_eval
        world = getattr(layer, "world_override", None) or scene.world
        result: Json = {
            "world": world and self._world(world.original.evaluated_get(depsgraph), trees),
            "material_override": objects.add_material(layer.material_override),
            "materials": objects.materials,
            "groups": trees.groups,
            "images": trees.images,
            "seed": scene.cycles.seed,
            "view": pick(scene.view_settings, "exposure gamma"),
        }
        # Cycles takes materials at the frame, and objects in mid-shutter.
        if moments and request["moments"][1] != request["frame"]:
            self._go_to(request["moments"][1])
            self._objects = Objects(depsgraph, trees, self._channel, objects)
            self._objects.materials = objects.materials
            self._objects.list(moments, deformations)
        return {**result, "camera": camera and {**self._camera(camera), "motion": camera_motion}}

    def objects(self, request: Json) -> Json:
        """Those of the last frame. `needs` says what each material reads of a mesh."""
        assert self._objects

        def needs_of(entry: Json) -> Json:
            each = [
                request["needs"][name]
                for name in ([request["override"]] if request["override"] else entry["materials"])
                if name
            ]
            return {
                **{key: any(needs[key] for needs in each) for key in FLAGS},
                **{key: sorted({name for needs in each for name in needs[key]}) for key in ("attributes", "tangents")},
            }

        self._objects.add_geometry(needs_of)
        return {"objects": list(self._objects.entries.values())}

    def _go_to(self, time: float) -> None:
        if time != self._time:
            self._engine.frame_set(int(time // 1), time % 1)
            self._time = time

    def _world(self, world: Any, trees: Trees) -> Json:
        return {
            **pick(world, "name_full color"),
            "tree": trees.of(world),
            "visibility": properties(world.cycles_visibility),
        }

    def _camera(self, name: str) -> Json:
        item = find_object(name).evaluated_get(self._depsgraph)
        result: Json = {"name": item.name, "matrix": plain(affine(item.matrix_world))}
        if item.type == "CAMERA":
            dof = item.data.dof
            result["lens"] = {**properties(item.data, bpy.types.ID), "dof": properties(dof)}
            if target := dof.focus_object:
                bone = target.pose and target.pose.bones.get(dof.focus_subtarget)
                result["focus"] = plain(
                    (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
                )
        return result
