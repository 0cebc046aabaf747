import { getOrInsert } from "../cache.js";
import type { Material, Matrix, Mesh, Part, Vector } from "../frame.js";
import { invert, transformDirection, transformPoint } from "../math/index.js";
import { boxOf, centerOf, holds, transformBox, type Box } from "./box.js";
import { crossings, inwardness, isClosed } from "./mesh-queries.js";

/** Sky domes and bulbs are simple. A larger mesh is not worth the time that it takes to weld. */
const MOST_TRIANGLES = 200_000;

/** Nearly up, and along no edge of a regular mesh. */
const PROBE: Vector = [0.0123, 1, 0.0271];

const inward = new WeakMap<Mesh, boolean>();

export const emits = (material: Material): boolean =>
  material.type === "emissive" ||
  material.type === "nodes" ||
  (material.type === "pbr" && material.emission !== undefined);

/** A placed mesh, as something that may stand between a light and what it should reach. */
export class Shell {
  readonly box: Box;
  private readonly localBox: Box;
  private closed?: boolean;

  constructor(
    readonly mesh: Mesh,
    readonly part: Part,
    private readonly transform: Matrix,
  ) {
    this.localBox = boxOf(mesh.positions);
    this.box = transformBox(transform, this.localBox);
  }

  get blocksLight(): boolean {
    const { material } = this.part;
    if (material.type !== "pbr" && material.type !== "unlit")
      return material.type === "lambertian" || material.type === "metal";
    return (
      (!material.opacity || material.opacity.alpha.value === 1) &&
      !("transmission" in material && material.transmission)
    );
  }

  get facesInward(): boolean {
    return getOrInsert(inward, this.mesh, () => inwardness(this.mesh, centerOf(this.localBox)) > 0.3);
  }

  /** Where a ray in world space crosses it. */
  crossings(origin: Vector, direction: Vector): number[] {
    const toLocal = invert(this.transform);
    return crossings(this.mesh, transformPoint(toLocal, origin), transformDirection(toLocal, direction));
  }

  /** By the even-odd rule, so a point in a room with thick walls and a window is not inside. */
  encloses(point: Vector): boolean {
    if (!holds(this.box, point) || this.mesh.indices.length > 3 * MOST_TRIANGLES) return false;
    if (this.crossings(point, PROBE).length % 2 === 0) return false;
    const upAxis = [4, 5, 6].findIndex((i, _, row) =>
      row.every((other) => this.transform[i] >= Math.abs(this.transform[other])),
    );
    return (this.closed ??= isClosed(this.mesh, upAxis < 0 ? undefined : upAxis));
  }
}
