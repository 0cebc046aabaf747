import { atan2, type Float, float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { Triangle, type VertexFormat, VertexRow } from "./layout.js";
import { type PoseTime, vertexAt } from "./poses.js";

export interface Uv {
  u: Float;
  v: Float;
}

/** What textures and vertex colours need. */
export interface Attributes {
  uv: readonly [Uv, Uv];
  vertexColor: Vec3;
  vertexAlpha: Float;
  /** From 0 to 1, for each strand or each sphere of a cloud. Absent on other shapes. */
  strandRandom?: Float;
}

/** A point of a triangle, by the weights of its second and third vertices. */
export class TrianglePoint {
  readonly #addresses: Int[];
  readonly vertices: { position: Vec3; normal: Vec3; u: Float; v: Float }[];
  readonly weights: readonly Float[];

  constructor(
    readonly format: VertexFormat,
    triangles: Int,
    place: Uv | ((corners: Vec3[]) => Uv),
    pose?: PoseTime,
  ) {
    const { a, b, c } = Triangle.at(triangles).read("a", "b", "c");
    this.#addresses = [a, b, c];
    this.vertices = this.#addresses.map((vertex) => vertexAt(vertex, pose));
    const { u, v } = typeof place === "function" ? place(this.vertices.map(({ position }) => position)) : place;
    this.weights = [u.add(v).oneMinus(), u, v];
  }

  blend(values: readonly Float[]): Float {
    return values.map((value, index) => value.mul(this.weights[index])).reduce((sum, term) => sum.add(term));
  }

  blendVectors(values: readonly Vec3[]): Vec3 {
    return values.map((value, index) => value.mul(this.weights[index])).reduce((sum, term) => sum.add(term));
  }

  rows(offset: number): { xyz: Vec3; w: Float }[] {
    return this.#addresses.map((vertex) => VertexRow.at(vertex, offset).read());
  }

  /** For an offset that differs from mesh to mesh. */
  rowsAt(offset: Int): { xyz: Vec3; w: Float }[] {
    return this.#addresses.map((vertex) => VertexRow.at(vertex.add(offset)).read());
  }

  /** At each vertex. A mesh with one set uses it for both. */
  uvs(set: number): Uv[] {
    const { uv1 } = this.format;
    return set === 0 || uv1 === undefined ? this.vertices : this.rows(uv1).map(({ xyz }) => ({ u: xyz.x, v: xyz.y }));
  }

  attributes(): Attributes {
    const uv = (set: number): Uv => {
      const corners = this.uvs(set);
      return { u: this.blend(corners.map(({ u }) => u)), v: this.blend(corners.map(({ v }) => v)) };
    };
    const colors = this.format.colors === undefined ? undefined : this.rows(this.format.colors);
    return {
      uv: [uv(0), uv(1)],
      vertexColor: colors === undefined ? vec3(1) : this.blendVectors(colors.map(({ xyz }) => xyz)),
      vertexAlpha: colors === undefined ? float(1) : this.blend(colors.map(({ w }) => w)),
    };
  }
}

/** Longitude and latitude of a direction, as environment maps have them. */
export function sphereUv({ x, y, z }: Vec3): Uv {
  return {
    u: atan2(z, x)
      .mul(1 / (2 * Math.PI))
      .add(0.5),
    v: atan2(x.square().add(z.square()).sqrt(), y).mul(1 / Math.PI),
  };
}

export function sphereAttributes(point: Vec3): Attributes {
  const uv = sphereUv(point);
  return { uv: [uv, uv], vertexColor: vec3(1), vertexAlpha: float(1) };
}
