// Puts a scene in terms that both renderers read alike.
import { dirname, resolve } from "node:path";
import { localSource, openScene, type SceneDescription } from "@rayfarm/scene";
import { readDescription } from "../../packages/scene/src/description/read.js";
import { Assets } from "../../packages/scene/src/files/assets.js";
import type { CliSandbox } from "../../test/cli/sandbox.js";
import type { Subject } from "./subjects.js";

export interface SharedScene {
  /** The scene with Cycles' box filter. */
  subject: Subject;
  /** What cycles.py needs to know of it. */
  job: object;
}

/** Or the reason why Cycles cannot be given the same scene. */
export async function shareScene(sandbox: CliSandbox, subject: Subject): Promise<SharedScene | string> {
  const { width, height, file } = subject;
  const source = localSource(file, { width, height });
  const { document } = await readDescription(source.entry, new Assets(source.files));
  const written = document.value as SceneDescription;
  const [model, ...others] = written.objects ?? [];
  if (model?.type !== "model" || !/\.gl(b|tf)$/i.test(model.file) || others.length > 0 || written.lights?.length) {
    return "it is not one glTF model and nothing else";
  }
  const change = Object.keys(model).find((key) => !["type", "file", "up"].includes(key));
  if (change || model.up === "z") return `it changes its model with "${change ?? "up"}"`;
  if (written.animation) return "it has animation settings";

  const { camera, environment, settings } = await (await openScene(source)).frame(1);
  if (camera.type !== "perspective" || (camera.lensRadius ?? 0) > 0) return "its camera is not a pinhole";
  const locate = (path: string): string => resolve(dirname(file), path);
  const map = written.environment?.type === "image" && {
    ...written.environment,
    file: locate(written.environment.file),
  };
  const sky = map || (environment.type === "color" && environment);
  if (!sky) return "its environment is neither a colour nor an image file (a model with no lights gets the studio)";

  const { maxBounces } = settings;
  sandbox.write("shared.json", {
    render: { maxBounces, filter: "box" },
    camera: written.camera,
    environment: sky,
    objects: [{ ...model, file: locate(model.file) }],
  });
  return {
    subject: { ...subject, file: sandbox.path("shared.json") },
    job: { model: locate(model.file), sky, camera, width, height, maxBounces },
  };
}
