import { describe, expect, test } from "vitest";
import { multiply, rotation, scaling, translation } from "../math/index.js";
import { near } from "../testing/scenes.js";
import type { MeshDump, NodeDump, Socket, Tree } from "./dump.js";
import { flatten } from "./flatten.js";
import { sequencePath } from "./images.js";
import { mergeNeeds } from "./materials.js";
import { convertMesh } from "./meshes.js";
import { subdivide } from "./motion.js";
import { pointiness, randomPerIsland } from "./topology.js";

describe("flattening", () => {
  const socket = (id: string, type: string, value: Socket["value"] = null, link?: [string, string]): Socket => ({
    id,
    name: id,
    type,
    value,
    link,
  });
  const node = (type: string, inputs: Socket[], outputs: Socket[] = [], rest = {}): NodeDump => ({
    type,
    properties: { is_active_output: true },
    inputs,
    outputs,
    ...rest,
  });
  const group: Tree = {
    output: null,
    nodes: {
      in: node("NodeGroupInput", [], [socket("a", "VALUE")]),
      out: node("NodeGroupOutput", [socket("b", "RGBA", [0, 0, 0, 1], ["in", "a"])]),
    },
  };
  const colorFrom = (source: NodeDump, output: string) => {
    const nodes = {
      source,
      red: node("ShaderNodeRGB", [], [socket("Color", "RGBA", [1, 0, 0, 1])]),
      end: node("ShaderNodeOutputMaterial", [socket("Color", "RGBA", [0, 0, 1, 1], ["source", output])]),
    };
    return flatten({ output: "end", nodes }, { group }, "").Color;
  };

  test("a colour turns grey through a group's number", () => {
    const use = node("ShaderNodeGroup", [socket("a", "VALUE", 0, ["red", "Color"])], [socket("b", "RGBA")], {
      group: "group",
    });
    expect(colorFrom(use, "b")).toEqual(near([0.212673, 0.212673, 0.212673, 1]));
  });

  test("a muted node passes a link on, and without one leaves the default", () => {
    const muted = (link?: [string, string]) =>
      node("ShaderNodeInvert", [socket("In", "RGBA", [1, 1, 1, 1], link)], [socket("Out", "RGBA")], {
        bypass: { Out: "In" },
      });
    expect(colorFrom(muted(["red", "Color"]), "Out")).toEqual([1, 0, 0, 1]);
    expect(colorFrom(muted(), "Out")).toEqual([0, 0, 1, 1]);
  });

  test("a cycle is refused", () => {
    const loop = node("NodeReroute", [socket("In", "RGBA", null, ["source", "Out"])], [socket("Out", "RGBA")]);
    expect(() => colorFrom(loop, "Out")).toThrow("too many nodes");
  });
});

describe("a square of two faces", () => {
  const arrays: Record<string, Float32Array | Int32Array> = {
    positions: Float32Array.of(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0),
    vertices: Int32Array.of(0, 1, 2, 0, 2, 3),
    corners: Int32Array.of(0, 1, 2, 3, 4, 5),
    faces: Int32Array.of(0, 1),
    // Only vertex 2 lies on a seam.
    uvs: Float32Array.of(0, 0, 1, 0, 1, 1, 0, 0, 0.5, 0.75, 0, 1),
  };
  const dump: MeshDump = {
    type: "mesh",
    positions: "positions",
    corner_vertices: "vertices",
    triangle_corners: "corners",
    triangle_faces: "faces",
    face_materials: "faces",
    normals: null,
    default_uv: "UV",
    default_color: null,
    texture_space: [
      [0, 0, 0],
      [1, 1, 1],
    ],
    attributes: { UV: { domain: "CORNER", width: 2, is_integer: false, data: "uvs" } },
    tangents: {},
  };
  const convert = (slots: number, default_uv: boolean) =>
    convertMesh(
      dump,
      { ...mergeNeeds([]), default_uv },
      slots,
      { bytes: (name) => Buffer.from(arrays[name].buffer) },
      "",
    );

  test("is split only at the seams of what is read", () => {
    expect([...convert(1, false)[0].mesh.indices]).toEqual([0, 1, 2, 0, 2, 3]);
    const [{ mesh }] = convert(1, true);
    expect([...mesh.indices]).toEqual([0, 1, 2, 0, 3, 4]);
    expect([...mesh.uv0!.subarray(6, 8)]).toEqual([0.5, 0.25]);
  });

  test("has a part for each slot that is used", () => {
    const parts = convert(3, false);
    expect(parts.map(({ slot }) => slot)).toEqual([0, 1]);
    expect([...parts[1].mesh.positions]).toEqual([0, 0, 0, 1, 1, 0, 0, 1, 0]);
  });
});

test("a turn is subdivided along its arc, and keeps its stretch", () => {
  const at = (t: number) =>
    multiply(translation([t, 0, 0]), multiply(rotation([0, 0.6, 0.8], 150 * t), scaling([-1, 2 + t, 3])));
  expect(subdivide([0, 1, 2].map(at))).toEqual(near(Array.from({ length: 9 }, (_, i) => at(i / 4))));
});

test("islands get one number each, and a flat mesh has a pointiness of a half", () => {
  const edges = Int32Array.of(0, 1, 1, 2, 3, 4);
  const [a, b, c, d, e] = randomPerIsland(5, edges);
  expect([b, c, e, a === d]).toEqual([a, a, d, false]);
  const [positions, up] = [Float32Array.of(0, 0, 0, 1, 0, 0, 1, 1, 0), Float32Array.of(0, 0, 1, 0, 0, 1, 0, 0, 1)];
  expect([...pointiness(positions, up, edges.subarray(0, 4))]).toEqual([0.5, 0.5, 0.5]);
});

test.each([
  [5, false, "/v2/take2_013.png"],
  [99, false, "/v2/take2_014.png"],
  [7, true, "/v2/take2_011.png"],
])("frame %i of an image sequence, cyclic %s, is %s", (frame, use_cyclic, path) => {
  expect(
    sequencePath("/v2/take2_001.png", { frame_start: 3, frame_duration: 4, frame_offset: 10, use_cyclic }, frame),
  ).toBe(path);
});
