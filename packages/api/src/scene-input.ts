import type { Bounds, Scene, SceneDescription } from "@rayfarm/scene";

/** A scene in memory, with every default filled in. Rendering it reads no file again. */
export type LoadedScene = Readonly<Omit<Scene, "frame"> & { bounds: Bounds | null }>;

/** A whole .glb, .gltf, .obj, .ply or .stl file. It can use no other file. */
export type ModelBytes = ArrayBufferView | ArrayBufferLike;

/**
 * The path or file URL of a scene file or model; a model's bytes; what a scene file would hold, with paths from the
 * working folder; or a loaded scene.
 */
export type SceneInput = string | URL | ModelBytes | SceneDescription | LoadedScene;
