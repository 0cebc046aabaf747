import type { Assets } from "../files/assets.js";
import type { Instance, Light, Matrix, Part, Vector } from "../frame.js";
import { translation } from "../math/index.js";

/** Something that has a place at every moment. */
export interface Animatable {
  transform: (seconds: number) => Matrix;
  animated?: boolean;
}

/** What becomes one `Instance`. */
export interface SceneObject
  extends Animatable, Pick<Instance, "visibleTo" | "holdout" | "dicing" | "name" | "asset" | "group"> {
  parts: (seconds: number) => readonly Part[];
  /** Whether its transform or its vertices ever change. */
  animated: boolean;
  /** Absent: its place among the scene's objects. */
  id?: number;
  attributes?: Instance["attributes"];
}

export type Projection = { type: "perspective"; tanHalfFov: number } | { type: "orthographic"; halfHeight: number };

export interface ModelCamera extends Animatable {
  projection: (seconds: number) => Projection;
}

export interface ModelLight extends Animatable {
  /** In local space. Nothing while it is hidden. */
  light: (seconds: number) => Light | undefined;
}

export interface Model {
  objects: SceneObject[];
  lights: ModelLight[];
  /** In the order of the outline's. */
  cameras: ModelCamera[];
}

/** What a model file tells before its geometry is decoded. */
export interface ModelOutline {
  cameras?: { names: string[]; aspect?: number }[];
  hasLights?: boolean;
  /** What brings its lights into the units of emission and environments. */
  lightScale?: number;
  hasUnknownLightUnits?: boolean;
  variants?: string[];
  clips?: string[];
  /** Of the clips that play. */
  seconds?: number;
  /** By the habit of the format or the program that wrote the file. */
  isZUp?: boolean;
  load: () => Promise<Model>;
}

export interface ModelRequest {
  name: string;
  assets: Assets;
  clip?: string;
  variant?: string;
  fps: number;
  /** False if every use of the model overrides its materials, whose files are then not needed. */
  withMaterials: boolean;
}

/** Tells `assets` of every file that the model needs. */
export type ModelReader = (bytes: Buffer, request: ModelRequest) => Promise<ModelOutline>;

export function staticModel(parts: readonly Part[], origin: Vector): Model {
  const transform = translation(origin);
  return { objects: [{ parts: () => parts, transform: () => transform, animated: false }], lights: [], cameras: [] };
}
