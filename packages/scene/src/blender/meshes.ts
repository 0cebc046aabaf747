/** Turns a mesh of faces and corners into indexed triangles, with a part for each material slot that is used. */
import { getOrInsert } from "../cache.js";
import type { Mesh } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { gather } from "../models/mesh.js";
import type { DumpedPose } from "./deformation.js";
import type { AttributeDump, MeshDump, MeshNeeds } from "./dump.js";
import { floatsOf, integersOf, type Blobs } from "./session.js";
import { pointiness, randomPerIsland } from "./topology.js";

/** An array of the source mesh, with an item for each vertex, corner or face. */
interface Channel {
  values: Float32Array;
  width: number;
  domain: string;
}

export interface SlotMesh {
  slot: number;
  mesh: Mesh;
}

interface WeldedPart {
  slot: number;
  indices: Uint32Array;
  /** By domain: the item of the source that each vertex takes. */
  items: Map<string, Int32Array>;
}

interface Weld {
  /** All that it depends on. */
  key: string;
  parts: WeldedPart[];
}

/** By session and object. A mesh that comes a second time is deforming, and its weld is kept for the next frame. */
const welds = new WeakMap<Blobs, Map<string, Weld | undefined>>();

/** `needs` is that of all its materials together. */
export function convertMesh(
  dump: MeshDump,
  needs: MeshNeeds,
  slots: number,
  blobs: Blobs,
  label: string,
  poses: readonly DumpedPose[] = [],
): SlotMesh[] {
  if (dump.corner_vertices === null) return [];
  const channels = channelsOf(dump, needs, blobs, poses);
  const { normals, attributes, tangents } = dump;
  const topology = [dump.corner_vertices, dump.triangle_corners, dump.triangle_faces, dump.face_materials, slots];
  const key = JSON.stringify([
    topology,
    [...channels.keys()],
    [normals, ...poses.map((pose) => pose.normals)].map((each) => each?.domain === "POINT" || each),
    attributes,
    tangents,
  ]);
  const known = getOrInsert(welds, blobs, () => new Map<string, Weld | undefined>());
  const earlier = known.get(label);
  const parts = earlier?.key === key ? earlier.parts : weldParts(dump, [...channels.values()], slots, blobs, label);
  known.set(label, known.has(label) ? { key, parts } : undefined);

  return parts.map(({ slot, indices, items }) => {
    const arrays: Record<string, Float32Array> = {};
    const posed: Record<string, Float32Array> = {};
    const named: [string, Float32Array][] = [];
    for (const [name, { values, width, domain }] of channels) {
      const picked = gather(values, width, items.get(domain) as Int32Array);
      if (name.startsWith("@")) named.push([name.slice(1), picked]);
      else (name.includes("/") ? posed : arrays)[name] = picked;
    }
    const { positions } = arrays;
    const mesh: Mesh = { type: "mesh", indices, positions, ...arrays, attributes: Object.fromEntries(named) };
    if (poses.length > 0)
      mesh.motion = poses.map((_, at) => ({ positions: posed[`${at}/positions`], normals: posed[`${at}/normals`] }));
    return { slot, mesh };
  });
}

function pick(values: Int32Array, indices: Int32Array): Int32Array {
  const picked = new Int32Array(indices.length);
  for (let i = 0; i < indices.length; i++) picked[i] = values[indices[i]];
  return picked;
}

/** The first channel is the positions. */
function weldParts(dump: MeshDump, channels: Channel[], slots: number, blobs: Blobs, label: string): WeldedPart[] {
  const [corners, faces] = [integersOf(blobs, dump.triangle_corners), integersOf(blobs, dump.triangle_faces)];
  checkLimit(label, faces.length, "triangles", LIMITS.triangles);
  const vertices = pick(integersOf(blobs, dump.corner_vertices as string), corners);
  // For each corner of each triangle, the item that it takes.
  const domains = new Map([
    ["POINT", vertices],
    ["CORNER", corners],
  ]);
  const itemsOf = (domain: string): Int32Array =>
    getOrInsert(domains, domain, () =>
      corners.map(domain === "FACE" ? (_, i) => faces[Math.floor(i / 3)] : (_, i) => i),
    );
  const splitting = channels
    .filter(({ domain }) => domain !== "POINT")
    .map((each) => ({ ...each, items: itemsOf(each.domain) }));
  const welder = new Welder(channels[0].values.length / 3, vertices, splitting);

  const faceSlots = dump.face_materials === null || slots < 2 ? undefined : integersOf(blobs, dump.face_materials);
  const slotOf = (triangle: number): number =>
    faceSlots ? Math.min(Math.max(faceSlots[faces[triangle]], 0), slots - 1) : 0;
  const used = [...new Set(channels.map(({ domain }) => domain))];
  return groupBySlot(faces.length, Math.max(slots, 1), slotOf).flatMap((triangles, slot) => {
    if (triangles.length === 0) return [];
    const { indices, sources } = welder.weld(triangles);
    return { slot, indices, items: new Map(used.map((domain) => [domain, pick(itemsOf(domain), sources)])) };
  });
}

/** By the key of `Mesh`, with `K/` before it for a pose, or `@NAME` for an attribute. */
function channelsOf(
  dump: MeshDump,
  needs: MeshNeeds,
  blobs: Blobs,
  poses: readonly DumpedPose[],
): Map<string, Channel> {
  const channels = new Map<string, Channel>();
  const add = (name: string, values: Float32Array, width: number, domain = "POINT"): void =>
    void channels.set(name, { values, width, domain });
  const valuesOf = ({ is_integer, data }: AttributeDump): Float32Array =>
    is_integer ? Float32Array.from(integersOf(blobs, data)) : floatsOf(blobs, data);
  const addAttribute = (name: string, attribute: AttributeDump | null | undefined): void => {
    if (attribute && attribute.domain !== "EDGE") add(name, valuesOf(attribute), attribute.width, attribute.domain);
  };
  const named = (name: string | null): AttributeDump | undefined =>
    name !== null && Object.hasOwn(dump.attributes, name) ? dump.attributes[name] : undefined;

  const positions = floatsOf(blobs, dump.positions);
  add("positions", positions, 3);
  addAttribute("normals", dump.normals);
  poses.forEach((pose, key) => {
    add(`${key}/positions`, pose.positions, 3);
    addAttribute(`${key}/normals`, pose.normals);
  });
  const uvs = needs.default_uv ? named(dump.default_uv) : undefined;
  if (uvs) {
    const flipped = valuesOf(uvs).slice();
    for (let i = 1; i < flipped.length; i += 2) flipped[i] = 1 - flipped[i];
    add("uv0", flipped, 2, uvs.domain);
  }
  if (needs.default_color) addAttribute("colors", named(dump.default_color));
  for (const name of needs.attributes) addAttribute(`@${name}`, named(name));
  for (const name of needs.tangents) {
    const map = name || (dump.default_uv ?? "");
    if (!Object.hasOwn(dump.tangents, map)) continue;
    const { domain, directions, signs } = dump.tangents[map];
    const [xyz, w] = [floatsOf(blobs, directions), floatsOf(blobs, signs)];
    const tangents = new Float32Array(4 * w.length).map((_, i) => (i % 4 === 3 ? w[i >> 2] : xyz[i - (i >> 2)]));
    add(name ? `@${name}.tangent` : "tangents", tangents, 4, domain);
  }
  if (dump.undeformed) {
    const [center, half] = dump.texture_space;
    const toUnitBox = (x: number, i: number): number =>
      (half[i % 3] ? (x - center[i % 3]) / (2 * half[i % 3]) : 0) + 0.5;
    add("@generated", floatsOf(blobs, dump.undeformed).map(toUnitBox), 3);
  }
  if (dump.edges && dump.vertex_normals) {
    const edges = integersOf(blobs, dump.edges);
    if (needs.pointiness) add("@pointiness", pointiness(positions, floatsOf(blobs, dump.vertex_normals), edges), 1);
    if (needs.islands) add("@randomPerIsland", randomPerIsland(positions.length / 3, edges), 1);
  }
  return channels;
}

/** A counting sort of the triangles. */
function groupBySlot(count: number, slots: number, slotOf: (triangle: number) => number): Int32Array[] {
  const sizes = new Int32Array(slots);
  for (let triangle = 0; triangle < count; triangle++) sizes[slotOf(triangle)]++;
  const groups = Array.from(sizes, (size) => new Int32Array(size));
  sizes.fill(0);
  for (let triangle = 0; triangle < count; triangle++) {
    const slot = slotOf(triangle);
    groups[slot][sizes[slot]++] = triangle;
  }
  return groups;
}

/** Past this many versions of one vertex, as at the tip of a flat-shaded cone, older ones are not looked at. */
const VERSIONS_SEARCHED = 16;

/** Gives corners one vertex where they share the source's vertex and agree in every channel. */
class Welder {
  /** The latest new vertex of each source vertex. */
  readonly #latest: Int32Array;

  constructor(
    vertexCount: number,
    readonly vertices: Int32Array,
    readonly channels: readonly (Channel & { items: Int32Array })[],
  ) {
    this.#latest = new Int32Array(vertexCount).fill(-1);
  }

  /** `sources` has the triangle corner that each new vertex takes its values from. */
  weld(triangles: Int32Array): { indices: Uint32Array; sources: Int32Array } {
    const { vertices } = this;
    const latest = this.#latest;
    const indices = new Uint32Array(3 * triangles.length);
    const [sources, earlier] = [new Int32Array(indices.length), new Int32Array(indices.length)];
    let count = 0;
    for (let i = 0; i < indices.length; i++) {
      const corner = 3 * triangles[(i / 3) | 0] + (i % 3);
      const vertex = vertices[corner];
      let found = latest[vertex];
      for (let tries = 1; found >= 0 && !this.#agree(corner, sources[found]); tries++) {
        found = tries < VERSIONS_SEARCHED ? earlier[found] : -1;
      }
      if (found < 0) {
        found = count++;
        sources[found] = corner;
        earlier[found] = latest[vertex];
        latest[vertex] = found;
      }
      indices[i] = found;
    }
    for (let i = 0; i < count; i++) latest[vertices[sources[i]]] = -1;
    return { indices, sources: sources.subarray(0, count) };
  }

  #agree(a: number, b: number): boolean {
    for (let channel = 0; channel < this.channels.length; channel++) {
      const { values, width, items } = this.channels[channel];
      const first = items[a] * width;
      const second = items[b] * width;
      if (first !== second) for (let i = 0; i < width; i++) if (values[first + i] !== values[second + i]) return false;
    }
    return true;
  }
}
