"""Times textures in Cycles, for textures.bench.ts. Its last argument is the path of a job."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "packages/core/scripts"))
from node_cards import key, make_node, make_scene  # noqa: E402


def fill(tree: Any, texture: dict[str, Any], copies: int) -> None:
    """Emits the sum of the texture at several places, so that it outweighs the cost of a ray."""
    tree.nodes.clear()
    link = tree.links.new
    position = tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
    total = None
    for copy in range(copies):
        moved, summed = (tree.nodes.new("ShaderNodeVectorMath") for _ in range(2))
        moved.inputs[1].default_value = (0, 0, 0.37 * copy)
        node = make_node(tree, texture["node"])
        link(position, moved.inputs[0])
        link(moved.outputs[0], node.inputs["Vector"])
        link(next(socket for socket in node.outputs if key(socket.identifier) == texture["output"]), summed.inputs[0])
        if total is not None:
            link(total, summed.inputs[1])
        total = summed.outputs[0]
    link(total, tree.nodes.new("ShaderNodeOutputMaterial").inputs["Surface"])


path = Path(sys.argv[-1])
job = json.loads(path.read_text())
mesh = bpy.data.meshes.new("card")
mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [range(4)])
material = bpy.data.materials["Material"]
material.cycles.emission_sampling = "NONE"
mesh.materials.append(material)
scene = make_scene(mesh, 1, 1)
scene.render.resolution_x = scene.render.resolution_y = job["side"]
seconds = []
for texture in job["textures"]:
    fill(material.node_tree, texture, job["copies"])
    scene.cycles.samples = texture["samples"]
    start = time.process_time()
    bpy.ops.render.render()
    seconds.append(time.process_time() - start)
path.write_text(json.dumps({"major": bpy.app.version[0], "seconds": seconds}))
