/** The surface, its object and the camera, as shader graphs see them. Each value is staged when it is first asked for. */
import { type Bool, type Float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { CurveForms } from "../bvh/features.js";
import { type CameraFeatures, stagedCamera } from "../camera/record.js";
import { Affine, toLocalAt, toWorldAt } from "../geometry/affine.js";
import { sphereUv, type Uv } from "../geometry/attributes.js";
import { Part, Triangle, VertexRow } from "../geometry/layout.js";
import { poseTimeOf, vertexAt } from "../geometry/poses.js";
import { globals } from "../globals.js";
import type { RayHistory } from "../materials/material.js";
import { negatedWhere, unitOr } from "../shapes/surface.js";
import {
  type AttributeName,
  AttributeSlot,
  OBJECT_SLOTS,
  OBJECT_TO_LOCAL,
  OBJECT_TO_WORLD,
  ObjectRecord,
  UNDISPLACED,
} from "./object-record.js";
import { StrandPoint } from "./strand.js";

/** A point of a surface in the tracer's space: all else is looked up from this, whatever the mesh's vertex format. */
export interface Site {
  /** Also set on curves, and wherever else there is no triangle. */
  isSphere: boolean;
  /** Makes `triangle` a `Knot`. */
  curves?: keyof CurveForms;
  projection: CameraFeatures["projection"];
  part: Int;
  triangle: Int;
  position: Vec3;
  /** From where the light is received to the point. */
  sight: Vec3;
  /** These four are on the side that is seen. The tangents hold only for shaders with `usesTangents`. */
  normal: Vec3;
  geometricNormal: Vec3;
  tangent: Vec3;
  bitangent: Vec3;
  frontFace: Bool;
  uv: Uv;
  /** Absent if nothing is blurred by motion. */
  time?: Float;
  /** Whether its vertices move meanwhile. */
  deforms?: boolean;
  ray?: RayHistory;
}

export interface Attribute {
  xyz: Vec3;
  w: Float;
  /** How many numbers it was given as; 0 if it is missing, and then all of them are 0. */
  width: Int;
}

function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}

/** What does not change between a point and those beside it. */
class Patch {
  readonly address = once(() => Part.at(this.site.part).get("object"));
  readonly record = once(() => ObjectRecord.at(this.address()).read());
  readonly toObject = once(() => this.#map(OBJECT_TO_LOCAL, toLocalAt));
  readonly fromObject = once(() => this.#map(OBJECT_TO_WORLD, toWorldAt));
  readonly addresses = once(() => Object.values(Triangle.at(this.site.triangle).read("a", "b", "c")));
  readonly vertices = once(() => {
    const { deforms, time } = this.site;
    const pose = deforms === true && time !== undefined ? poseTimeOf(this.record().instance, time) : undefined;
    return this.addresses().map((vertex) => vertexAt(vertex, pose));
  });
  readonly placing = once(() => toWorldAt(this.record().instance, this.site.time));
  readonly corners = once(
    () => this.otherCorners ?? this.vertices().map(({ position }) => this.placing().point(position)),
  );
  /** Of the second and third corners' weights. */
  readonly gradients = once(() => {
    const [a, b, c] = this.corners();
    const [first, second] = [b.sub(a), c.sub(a)];
    const normal = first.cross(second);
    const scaled = normal.div(normal.lengthSquared().max(1e-37));
    return [second.cross(scaled), scaled.cross(first)];
  });
  readonly weights = once(() => {
    const [u, v] = this.gradients().map((gradient) => gradient.dot(this.site.position.sub(this.corners()[0])));
    return [u.clamp(0, 1), v.clamp(0, 1)];
  });
  readonly strand = once(() => {
    const { curves, triangle, position, time } = this.site;
    return curves && new StrandPoint(curves, triangle, this.record().instance, position, time);
  });
  readonly camera = once(() => Affine.at(stagedCamera().keys));
  readonly #slots = new Map<AttributeName, { width: Int; rows: { xyz: Vec3; w: Float }[] }>();

  constructor(
    readonly site: Site,
    readonly names: readonly AttributeName[],
    readonly otherCorners?: Vec3[],
  ) {}

  /** An object that moves within the shutter is an instance, which has the map at each moment. */
  #map(offset: number, ofInstance: typeof toLocalAt): Affine {
    const still = Affine.at(this.address(), offset);
    if (this.site.time === undefined) return still;
    const { instance } = this.record();
    const [moving, moves] = [ofInstance(instance, this.site.time), instance.ne(globals().get("world"))];
    const rows = moving.rows.map((row, index) => row.where(moves, still.rows[index]));
    return new Affine(rows, moving.translation.where(moves, still.translation));
  }

  /** From behind, a step counts backward, as in Cycles: what a texture raises on the front is a dent on the back. */
  alongAttributes(offset: Vec3): Vec3 {
    return negatedWhere(offset, this.site.frontFace.not());
  }

  weightChanges(offset: Vec3): Float[] {
    const step = this.alongAttributes(offset);
    return this.gradients().map((gradient) => gradient.dot(step));
  }

  /** One row if the attribute cannot vary, and else one for each corner. */
  slot(name: AttributeName): { width: Int; rows: { xyz: Vec3; w: Float }[] } {
    const known = this.#slots.get(name);
    if (known !== undefined) return known;
    if (!this.names.includes(name)) throw new Error(`A node reads the attribute "${name}", but does not list it.`);
    const start = OBJECT_SLOTS + this.names.indexOf(name) * AttributeSlot.size;
    const { offset, width } = AttributeSlot.at(this.address(), start).read("offset", "width");
    const uniform = this.address().add(start + AttributeSlot.offsets.xyz);
    const varies = !this.site.isSphere && name.startsWith("vertex");
    const addresses = varies
      ? this.addresses().map((vertex) => offset.eq(0).select(uniform, vertex.add(offset)))
      : [uniform];
    const slot = { width, rows: addresses.map((address) => VertexRow.at(address).read()) };
    const table = name.startsWith("vertex") ? this.strand()?.attribute(offset) : undefined;
    const [{ xyz, w }, isStored] = [slot.rows[0], offset.ne(0)];
    if (table !== undefined) slot.rows = [{ xyz: table.xyz.where(isStored, xyz), w: isStored.select(table.w, w) }];
    this.#slots.set(name, slot);
    return slot;
  }
}

/** Positions and directions are in the world's space, unless their names say otherwise. */
export class SurfaceGeometry {
  readonly #patch: Patch;
  readonly #offset: Vec3 | undefined;
  readonly #point = once(() => this.#patch.site.position.add(this.#offset ?? 0));
  readonly #incoming = once(() => unitOr(this.#patch.site.sight.neg(), this.trueNormal));
  readonly #weights = once(() => {
    const changes = this.#offset && this.#patch.weightChanges(this.#offset);
    return this.#patch.weights().map((weight, index) => weight.add(changes?.[index] ?? 0));
  });
  readonly #objectPosition = once(() => this.#patch.toObject().point(this.#point()));
  readonly #generated = once(() => {
    const { low, scale } = this.#patch.record();
    const stored = this.attribute("vertex generated");
    const step = this.#offset && this.#patch.alongAttributes(this.#offset);
    const local = step ? this.#patch.toObject().point(this.#patch.site.position.add(step)) : this.objectPosition;
    return stored.xyz.where(stored.width.gt(0), local.sub(low).mul(scale));
  });

  private constructor(
    patch: Patch,
    readonly normal: Vec3,
    offset?: Vec3,
  ) {
    [this.#patch, this.#offset] = [patch, offset];
  }

  /** `names` are those of the slots in the object's record. */
  static at(site: Site, names: readonly AttributeName[]): SurfaceGeometry {
    return new SurfaceGeometry(new Patch(site, names), site.normal);
  }

  /** A point nearby in the surface's plane, for finite differences. */
  moved(offset: Vec3): SurfaceGeometry {
    return new SurfaceGeometry(this.#patch, this.normal, offset);
  }

  /** The same point of the surface as it was before displacement. It reads the attributes `UNDISPLACED`. */
  get undisplaced(): SurfaceGeometry {
    const patch = this.#patch;
    const { site } = patch;
    if (site.isSphere) return this;
    const corners = patch.slot(UNDISPLACED.position).rows.map(({ xyz }) => patch.fromObject().point(xyz));
    const [before, after] = [corners, patch.corners()].map(([a, b, c]) => b.sub(a).cross(c.sub(a)));
    const geometricNormal = unitOr(negatedWhere(before, after.dot(site.geometricNormal).lt(0)), site.geometricNormal);
    const smooth = unitOr(patch.toObject().transposed(this.attribute(UNDISPLACED.normal).xyz), geometricNormal);
    const normal = negatedWhere(smooth, smooth.dot(geometricNormal).lt(0));
    const resting = { ...site, position: this.#blend(corners), geometricNormal, normal };
    return new SurfaceGeometry(new Patch(resting, patch.names, corners), normal);
  }

  withNormal(normal: Vec3): SurfaceGeometry {
    return new SurfaceGeometry(this.#patch, normal, this.#offset);
  }

  get position(): Vec3 {
    return this.toWorld(this.#point());
  }

  /** Absent unless the shape is made of curves. */
  get strand(): StrandPoint | undefined {
    return this.#patch.strand();
  }

  /** Takes a point from the tracer's space to the world's. */
  toWorld(point: Vec3): Vec3 {
    return point.add(this.#patch.record().origin);
  }

  get trueNormal(): Vec3 {
    const { curves, sight, geometricNormal } = this.#patch.site;
    return curves === "ribbon" ? unitOr(sight.neg(), geometricNormal) : geometricNormal;
  }

  get frontFace(): Bool {
    return this.#patch.site.frontFace;
  }

  get ray(): RayHistory | undefined {
    return this.#patch.site.ray;
  }

  /** Toward the viewer. */
  get incoming(): Vec3 {
    return this.#incoming();
  }

  get rayLength(): Float {
    return this.#patch.site.sight.length();
  }

  /** That of the first UV map. */
  get tangentSpace(): Basis {
    const { tangent, bitangent, normal } = this.#patch.site;
    return new Basis(tangent, bitangent, normal);
  }

  /** The first and second corners' weights, or a sphere's UV. */
  get parametric(): Vec3 {
    if (this.strand !== undefined) return vec3(this.strand.u ?? 0, 0, 0);
    if (this.#patch.site.isSphere) return this.uv;
    const [u, v] = this.#weights();
    return vec3(u.add(v).oneMinus(), u, 0);
  }

  /** From the point to each corner of its triangle. A sphere has none. */
  get corners(): Vec3[] {
    return this.#patch.site.isSphere ? [] : this.#patch.corners().map((corner) => corner.sub(this.#point()));
  }

  /** By differences from the first corner, so that a value that all three share comes back exactly. */
  #blend(values: readonly Vec3[]): Vec3 {
    if (values.length === 1) return values[0];
    const [[a, b, c], [u, v]] = [values, this.#weights()];
    return a.add(b.sub(a).mul(u).add(c.sub(a).mul(v)));
  }

  /** With v = 0 at an image's bottom. */
  get uv(): Vec3 {
    const [patch, offset] = [this.#patch, this.#patch.site.curves ? undefined : this.#offset];
    let { u, v } = patch.site.uv;
    if (offset !== undefined && patch.site.isSphere) ({ u, v } = sphereUv(this.objectPosition));
    else if (offset !== undefined) {
      const [a, b, c] = patch.vertices().map((vertex) => vec3(vertex.u, vertex.v, 0));
      const [first, second] = patch.weightChanges(offset);
      const change = b.sub(a).mul(first).add(c.sub(a).mul(second));
      [u, v] = [u.add(change.x), v.add(change.y)];
    }
    return vec3(u, patch.record().top.sub(v), 0);
  }

  attribute(name: AttributeName): Attribute {
    const { width, rows } = this.#patch.slot(name);
    return { width, xyz: this.#blend(rows.map(({ xyz }) => xyz)), w: this.#blend(rows.map(({ w }) => vec3(w))).x };
  }

  /** From 0 to 1 across the object, unless the mesh has the attribute "generated". */
  get generated(): Vec3 {
    return this.#generated();
  }

  get objectPosition(): Vec3 {
    return this.#objectPosition();
  }

  #fromWorld(map: Affine): Affine {
    return new Affine(map.rows, map.point(this.#patch.record().origin.neg()));
  }

  #toWorld(map: Affine): Affine {
    return new Affine(map.rows, map.translation.add(this.#patch.record().origin));
  }

  get worldToObject(): Affine {
    return this.#fromWorld(this.#patch.toObject());
  }

  get objectToWorld(): Affine {
    return this.#toWorld(this.#patch.fromObject());
  }

  /** The camera looks along its +z here, as in Cycles. */
  #camera(): Affine {
    const { rows, translation } = this.#patch.camera();
    return new Affine(
      rows.map(({ x, y, z }) => vec3(x, y, z.neg())),
      translation,
    );
  }

  get cameraToWorld(): Affine {
    return this.#toWorld(this.#camera());
  }

  get cameraPosition(): Vec3 {
    const camera = this.#camera();
    return camera.transposed(this.#point().sub(camera.translation));
  }

  /** From (0, 0) at the picture's bottom left to (1, 1). Panoramas are taken as perspective views. */
  get windowPosition(): Vec3 {
    const [{ halfHeight, stretch, shiftX, shiftY }, { width, height }] = [
      stagedCamera(),
      globals().read("width", "height"),
    ];
    const seen = this.cameraPosition;
    const { x, y } = this.#patch.site.projection === "orthographic" ? seen : seen.div(seen.z);
    const halfWidth = halfHeight.mul(stretch).mul(width.toFloat()).div(height.toFloat());
    return vec3(x.sub(shiftX).div(halfWidth), y.sub(shiftY).div(halfHeight), -1).add(1).mul(0.5);
  }

  /** The width of a pixel, at this distance from the camera. */
  get footprint(): Float {
    const { projection } = this.#patch.site;
    const pixel = stagedCamera().halfHeight.mul(2).div(globals().get("height").toFloat());
    if (projection === "orthographic") return pixel;
    const seen = this.cameraPosition;
    // A panorama's film is in turns. A flat film's pixels span smaller angles toward its edges.
    if (projection !== "perspective") return pixel.mul(seen.length()).mul(projection === "equisolid" ? 2 : 2 * Math.PI);
    return pixel.mul(seen.z.max(seen.length().mul(0.5)));
  }

  /** Two steps of this length at right angles in the surface's plane, turned as Cycles turns them. */
  steps(length: Float): [Vec3, Vec3] {
    const { x, y, z } = this.trueNormal;
    const along = unitOr(vec3(z.sub(y), x.sub(z), y.sub(x)), vec3(0, Math.SQRT1_2, -Math.SQRT1_2));
    return [along.mul(length), this.trueNormal.cross(along).mul(length)];
  }
}
