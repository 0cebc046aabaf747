// What `import ... from "rayfarm"` gives. docs/library.md describes it.
export type { Rect } from "@rayfarm/core/tile";
export { FarmError, type Job } from "@rayfarm/protocol/client";
export type { Overrides, SceneDescription } from "@rayfarm/scene";
export { SceneError } from "@rayfarm/scene/error";
export type { ViewChoice, ViewLists } from "./views.js";
export type { SaveOptions } from "./save-options.js";
export { loadScene } from "./load-scene.js";
export { render, renderFrames, renderViews, type RenderedImage, type RenderOptions } from "./render.js";
export type { LoadedScene, ModelBytes, SceneInput } from "./scene-input.js";
export { submit, type FarmJob, type SubmitOptions } from "./submit.js";
