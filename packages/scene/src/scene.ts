import type { Frame, RenderSettings, Vector } from "./frame.js";
import type { Lut } from "./lut.js";
import type { OutputSettings } from "./settings.js";

/** What is known about a scene before any mesh or texture is decoded. */
export interface SceneOutline {
  render: RenderSettings;
  output: OutputSettings;
  fps: number;
  /** What to render when no frames are asked for: the scene file's list, a turntable's turn, or else frame 1. */
  frames: number[];
  /** Set for an export, which has no frames but its own: the one that a plainly named picture gets. */
  stillFrame?: number;
  /** 1, or the first exported frame. */
  firstFrame: number;
  /** The animation runs to this frame, which is 1 for a still scene. */
  lastFrame: number;
  /** Set if the camera may be framed around the whole animation. Only then can `overrides.still` change a picture. */
  mayFrameAnimation?: true;
  /** The names of the models' cameras, material variants and animation clips. */
  cameras: string[];
  variants: string[];
  clips: string[];
  /** Every file that the scene needs, the entry first. `path` is absent for one that is not on this disk. One is `outside` if it lies hidden, or elsewhere than in the folder of the model or scene file that names it. */
  files: { name: string; path?: string; outside?: true }[];
  /** One line each, for the user. */
  warnings: string[];
}

export interface SceneStatistics {
  instances: number;
  /** Counting every instance. */
  triangles: number;
  /** Counting an instanced mesh once. */
  uniqueTriangles: number;
  lights: number;
  textures: number;
}

/** In the scene's own units and axes. */
export interface Bounds {
  min: Vector;
  max: Vector;
  size: Vector;
}

export interface Scene extends SceneOutline {
  /** The tables of the file that `output.lut` names. */
  lut?: Lut;
  /** Of the first frame. */
  statistics: SceneStatistics;
  /** Frame 1 is at 0 seconds. Before and after its animation, the scene stands still. */
  frame(number: number): Promise<Frame>;
}
