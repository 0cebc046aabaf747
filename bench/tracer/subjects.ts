// What a benchmark renders: the user's scenes, or else the generated ones.
import { basename, resolve } from "node:path";
import type { Size } from "@rayfarm/image";
import { inspectScene, localSource } from "@rayfarm/scene";
import type { CliSandbox } from "../../test/cli/sandbox.js";
import { SCENES, writeScene } from "./scenes.js";

export interface Subject extends Size {
  name: string;
  file: string;
}

/** The scene in its own shape, with `side` pixels along the longer side. */
export async function subjectOf(file: string, side: number, name = basename(file)): Promise<Subject> {
  const { width, height, noise, denoise } = (await inspectScene(localSource(file))).render;
  if (noise !== undefined || denoise) {
    throw new Error(`${file} sets render.noise or render.denoise, which would falsify the figures. Take it out.`);
  }
  const scale = side / Math.max(width, height);
  return { name, file, width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
}

/** Each word is a generated scene's name, a scene file or a model. With none, every generated scene is taken. */
export async function subjectsOf(
  sandbox: CliSandbox,
  words: string[],
  side: number,
  quick: boolean,
): Promise<Subject[]> {
  const subjects = [];
  for (const word of words.length > 0 ? words : Object.keys(SCENES)) {
    const file = Object.hasOwn(SCENES, word) ? writeScene(sandbox, word, SCENES[word](quick)) : resolve(word);
    subjects.push(await subjectOf(file, side, basename(word)));
  }
  return subjects;
}
