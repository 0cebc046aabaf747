/** Turns hair curves, point clouds and particle hair into the arrays of `curves` and `points`, as Cycles draws them. */
import type { CurveArrays } from "../binary/curves.js";
import type { CurveAttribute, Curves } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { clamp, invert, pow, srgbToLinear } from "../math/index.js";
import type { AttributeDump, CurvesDump, HairDump, MeshNeeds, Survey } from "./dump.js";
import { floatsOf, integersOf, type Blobs } from "./session.js";

const DEFAULT_RADIUS = { curves: 0.005, points: 0.01 };

type Steps = 1 | 2 | 4 | 8 | 16 | 32 | 64 | 128;

export function strandStyleOf({ curves }: Survey): { form: Exclude<Curves["form"], "spheres">; steps?: Steps } {
  if (curves.shape === "THICK") return { form: "tube" };
  if (curves.shape === "THICK_LINEAR") return { form: "round", steps: 1 };
  // Cycles makes no more than 16 steps.
  return { form: "ribbon", steps: (1 << clamp(curves.subdivisions, 0, 4)) as Steps };
}

function tableOf({ is_integer, data, width, domain }: AttributeDump, blobs: Blobs): CurveAttribute {
  const values = is_integer ? Float32Array.from(integersOf(blobs, data)) : floatsOf(blobs, data);
  return { values, width, perPoint: domain === "POINT" };
}

/** Without a UV map, Cycles reads zeros. */
function uvsOf(map: CurveAttribute | undefined, count: number): CurveAttribute {
  const values = (map?.values ?? new Float32Array(2 * count)).map((value, i) => (i % 2 ? 1 - value : value));
  return { values, width: 2, perPoint: false };
}

export function convertCurves(dump: CurvesDump, needs: MeshNeeds, blobs: Blobs, label: string): CurveArrays {
  const tables = new Map(Object.entries(dump.attributes).map(([name, each]) => [name, tableOf(each, blobs)]));
  const [position, radius] = [tables.get("position"), tables.get("radius")];
  const [positions, radii] = [position?.values ?? new Float32Array(), radius?.values];
  const starts = dump.starts === null ? undefined : new Uint32Array(integersOf(blobs, dump.starts));
  checkLimit(label, positions.length / 3, "points", LIMITS.curvePoints);
  const points = new Float32Array((4 * positions.length) / 3);
  for (let point = 0, strand = 0; 4 * point < points.length; point++) {
    if (point === starts?.[strand + 1]) strand++;
    for (let axis = 0; axis < 3; axis++) points[4 * point + axis] = positions[3 * point + axis];
    points[4 * point + 3] = radii?.[radius?.perPoint ? point : strand] ?? DEFAULT_RADIUS[dump.type];
  }
  const attributes = [...tables].filter(([name]) => needs.attributes.includes(name));
  const uvs = needs.default_uv && starts ? uvsOf(tables.get(dump.default_uv ?? ""), starts.length - 1) : undefined;
  return { points, starts, uvs, attributes: Object.fromEntries(attributes) };
}

/** `along` runs from 0 at the root to 1 at the tip. */
function radiusOf({ shape, root_radius, tip_radius, radius_scale }: HairDump, along: number): number {
  const exponent = shape < 0 ? 1 + shape : 1 / (1 - shape);
  const share =
    shape === 0 || along <= 0 || (along >= 1 && exponent > 0) ? 1 - along : pow(1 - along, Math.min(exponent, 1e6));
  return 0.5 * radius_scale * (tip_radius + share * (root_radius - tip_radius));
}

export function convertHair(dump: HairDump, needs: MeshNeeds, blobs: Blobs, label: string): CurveArrays {
  const [world, m, size] = [floatsOf(blobs, dump.positions), invert(dump.matrix), dump.points_per_strand];
  checkLimit(label, world.length / 3, "points of hair", LIMITS.curvePoints);
  const count = world.length / 3 / size;
  const [points, distances] = [new Float32Array(4 * count * size), new Float64Array(size)];
  for (let first = 0; first < count * size; first += size) {
    for (let step = 0, from = 3 * first; step < size; step++) {
      const [given, to] = [3 * (first + step), 4 * (first + step)];
      if (world[given] !== 0 || world[given + 1] !== 0 || world[given + 2] !== 0) from = given;
      let squared = 0;
      for (let axis = 0, row = 0; axis < 3; axis++, row += 4) {
        points[to + axis] =
          m[row] * world[from] + m[row + 1] * world[from + 1] + m[row + 2] * world[from + 2] + m[row + 3];
        const change = step === 0 ? 0 : points[to + axis] - points[to + axis - 4];
        squared += change * change;
      }
      distances[step] = step === 0 ? 0 : distances[step - 1] + Math.sqrt(squared);
    }
    const length = distances[size - 1];
    for (let step = 0; step < size - Number(dump.use_close_tip) && length > 0; step++)
      points[4 * (first + step) + 3] = radiusOf(dump, distances[step] / length);
  }

  const maps = new Map(Object.entries(dump.uv_maps).map(([name, map]) => [name, tableOf(map, blobs)]));
  const attributes = [...maps].filter(([name]) => needs.attributes.includes(name));
  for (const [name, colors] of Object.entries(dump.colors)) {
    const table = tableOf(colors, blobs);
    attributes.push([name, { ...table, values: table.values.map(srgbToLinear) }]);
  }
  if (needs.generated) {
    const [center, half] = dump.texture_space;
    const values = new Float32Array(3 * count).map((_, i) => {
      const [root, axis] = [4 * size * Math.floor(i / 3), i % 3];
      return (half[axis] ? (points[root + axis] - center[axis]) / (2 * half[axis]) : 0) + 0.5;
    });
    attributes.push(["generated", { values, width: 3, perPoint: false }]);
  }
  return {
    points,
    starts: new Uint32Array(count + 1).map((_, strand) => strand * size),
    uvs: needs.default_uv ? uvsOf(maps.get(dump.default_uv ?? ""), count) : undefined,
    attributes: Object.fromEntries(attributes),
  };
}
