/**
 * What the integrator may ask of whatever runs it. It declares the values that a path keeps and writes its steps as
 * functions of one path; where the values lie and which paths go together is the business of `wavefront/`.
 */
import { type Bool, bool, type BoolLike, type Float, type FloatLike, type Int, type IntLike } from "@rayfarm/jit";
import { type Vec3, vec3, type Vec3Like } from "@rayfarm/jit";
import type { StagedScene } from "./scene.js";

/** Each kind of field, when it is read and when it is written. */
interface Kinds {
  float: [Float, FloatLike];
  int: [Int, IntLike];
  bool: [Bool, BoolLike];
  vec3: [Vec3, Vec3Like];
}

export type StateFields = Record<string, keyof Kinds>;
export type Values<F extends StateFields> = { [Name in keyof F]: Kinds[F[Name]][0] };
export type NewValues<F extends StateFields> = { [Name in keyof F]?: Kinds[F[Name]][1] };

/** Values that are read and written together. Those that no step uses take no memory and no time. */
export interface State<F extends StateFields = StateFields> {
  /** Whether they last for the whole path, or only through the steps at one vertex. */
  readonly lifetime: "path" | "vertex";
  readonly fields: F;
  /** As the path leaves the camera. Absent: they are written before they are read. */
  initial?(ray: CameraRay): NewValues<F>;
}

export function pathState<const F extends StateFields>(fields: F, initial?: State<F>["initial"]): State<F> {
  return { lifetime: "path", fields, initial };
}

export function vertexState<const F extends StateFields>(fields: F): State<F> {
  return { lifetime: "vertex", fields };
}

/** What stays the same along a path: its random numbers, and its moment in the shutter from 0 to 1. */
export interface SampleId {
  seed: Int;
  sample: Int;
  time: Float;
}

export interface Ray extends SampleId {
  origin: Vec3;
  direction: Vec3;
  /** How far it reaches, in lengths of `direction`. */
  distance: FloatLike;
  /** A bit of `RayKind`. */
  kind: IntLike;
  /** The surface that it leaves, and cannot hit again; zeros for none. */
  from?: { instance: Int; triangle: Int };
}

export interface CameraRay extends Ray {
  /** Of its angle with the camera's axis. */
  axisCosine: Float;
  /** Its squared distance from the pixel's centre, in pixels. */
  offCenter: Float;
}

/** Where a ray ended. `part`, `instance` and `triangle` are handles, for `geometry/` to look up. */
export interface Intersection extends SampleId {
  origin: Vec3;
  direction: Vec3;
  distance: Float;
  part: Int;
  instance: Int;
  triangle: Int;
}

export interface Path {
  readonly scene: StagedScene;
  /** How many vertices lie behind it. */
  readonly depth: Int;
  /** Of the ray that it has just followed. For a miss, only the ray's own values count. */
  intersection(): Intersection;
  read<F extends StateFields>(state: State<F>): Values<F>;
  write<F extends StateFields>(state: State<F>, values: NewValues<F>): void;
  /** The same for a state of which a vertex has one for each of its light candidates. */
  readCandidate<F extends StateFields>(state: State<F>, index: Int): Values<F>;
  writeCandidate<F extends StateFields>(state: State<F>, index: Int, values: NewValues<F>): void;
  /**
   * If nothing blocks `ray`, `light` is added to the first field of `target`. Each of a vertex's shadow rays has its own
   * `slot`. One that is followed through surfaces is a path of its own, whose states are written through the result.
   */
  traceShadow(slot: number, ray: Ray, light: Vec3, target: State): SentShadow;
  /** For such a path: the ray that it was sent as, and its next. */
  shadowRay(): Ray & { distance: Float };
  extendShadow(ray: Ray, survives: Bool): void;
  /**
   * The path goes on along `ray` where it `survives`. One that is not extended ends. Where it `walks`, the ray is a step
   * beneath a surface, which adds nothing to its depth.
   */
  extend(ray: Ray, survives: Bool, walks?: Bool): void;
  /**
   * Where the steps `maySplit`: a second path at the same vertex, with the path states that this one arrived with. If it
   * is extended, the light that it finds is added to this one's.
   */
  branch(): Path;
  /** As if the ray had come to its hit from the other side. */
  reverseRay(): void;
}

export interface SentShadow extends Pick<Path, "write"> {
  /** This share of what arrives is added to `layer` too. It must be called for each of the film's light layers. */
  split(layer: State, share: Vec3): void;
}

/** Elsewhere the old values stay. */
export function writeWhere<F extends StateFields>(
  path: Path,
  condition: Bool,
  state: State<F>,
  values: NewValues<F>,
): void {
  if (condition.constant === 1) return path.write(state, values);
  const old = path.read(state) as Record<string, never>;
  const entries = (Object.entries(values) as [string, never][]).map(([name, value]) => {
    const kind = state.fields[name];
    if (kind === "vec3") return [name, vec3(value).where(condition, old[name])];
    return [name, condition.select(kind === "bool" ? bool(value) : value, old[name])];
  });
  path.write(state, Object.fromEntries(entries) as NewValues<F>);
}

/** The path's states, of which writes take effect only where the condition holds. */
export function statesWhere(path: Path, condition: Bool): Pick<Path, "read" | "write"> {
  return { read: (state) => path.read(state), write: (state, values) => writeWhere(path, condition, state, values) };
}

/** Its code may depend only on the scene and its arguments: it is emitted once for each list of them. */
export type Step<Arguments extends unknown[], Result = void> = (path: Path, ...args: Arguments) => Result;

/** Takes the paths that have met the same thing through steps, one step at a time. */
export interface Steps {
  readonly scene: StagedScene;
  readonly depth: Int;
  /** False for branches, and in a scene that is not guided. */
  maySplit(): Bool;
  run<Arguments extends unknown[]>(step: Step<Arguments, unknown>, ...args: Arguments): void;
  /** Emits a step that runs later, and gives the plain data that it returned about its own code. */
  inspect<Arguments extends unknown[], Result>(step: Step<Arguments, Result>, ...args: Arguments): Result;
}
