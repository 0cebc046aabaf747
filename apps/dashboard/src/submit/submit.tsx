import type { JobRequest } from "@rayfarm/protocol/client";
import { count } from "../format.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { transfer } from "../parts/transfers.js";
import { jobLink } from "../route.js";
import type { DroppedFile } from "./dropped-files.js";
import { findScenes, type DroppedScene } from "./find-scenes.js";
import { baseOf } from "./paths.js";
import { uploadScene, type SentFiles } from "./upload.js";

type Overrides = JobRequest["overrides"];

const NEEDS_BLENDER = /\.(blend\d*|fbx|usd[acz]?|abc)$/i;
const MOST_NAME_LENGTH = 255;

/** Makes a job of each scene among the files, and opens it if it is the only one. */
export async function submitDrop(dropped: Promise<DroppedFile[]>, overrides: Overrides): Promise<void> {
  const found = await transfer("upload", "files", async ({ signal }) => {
    const files = await dropped;
    const findings = await findScenes(files);
    signal.throwIfAborted();
    return { ...findings, files };
  });
  if (!found) return;
  const { scenes, isAmbiguous, paths, files } = found;
  if (isAmbiguous) return askWhich(scenes, overrides);
  submitScenes(scenes, overrides);
  // Beside a model in its folder, a .blend is only the source that the model was exported from.
  const forBlender = paths.find((path) => NEEDS_BLENDER.test(path) && (scenes.length === 0 || !path.includes("/")));
  if (forBlender !== undefined) return pointToBlender(baseOf(forBlender));
  if (scenes.length > 0) return;
  const tops = [...new Set(files.map(({ path }) => path.split("/")[0]))];
  const problem =
    tops.length !== 1
      ? "There is no model or scene file in what you dropped."
      : `${tops[0]} ${paths[0] === tops[0] ? "is not a model or a scene file" : "holds no model or scene file"}.`;
  throw new Error(`${problem} Use glTF, GLB, OBJ, PLY, STL, JSON or YAML, together with the files that it names.`);
}

function submitScenes(scenes: DroppedScene[], overrides: Overrides): void {
  const sent: SentFiles = new Map();
  const namesakes = Map.groupBy(scenes, ({ entry }) => baseOf(entry.path));
  const startedAt = location.hash;
  let turn: Promise<unknown> = Promise.resolve();
  for (const scene of scenes) {
    const base = baseOf(scene.entry.path);
    const isTelling = namesakes.get(base)?.length === 1 && !/^(scene|model|untitled)\./i.test(base);
    const name = (isTelling ? base : scene.entry.path).replace(/\p{Cc}/gu, " ").slice(-MOST_NAME_LENGTH);
    const before = turn;
    const submission = transfer("upload", name, async (control) => {
      await before;
      return uploadScene(scene, { name, overrides }, sent, control);
    });
    turn = submission.catch(() => {});
    const show = submission.then((job) => {
      // Someone who has gone to another view meanwhile stays there.
      if (job && location.hash === startedAt) location.assign(scenes.length === 1 ? jobLink(job.id) : "#/");
    });
    report(show, `${name} was not submitted.`);
  }
}

function askWhich(scenes: DroppedScene[], overrides: Overrides): void {
  const run = (answer: FormData): void => {
    const chosen = answer.get("scene");
    submitScenes(chosen === "all" ? scenes : [scenes[Number(chosen)]], overrides);
  };
  ask({
    title: "Which one?",
    detail: `There are ${scenes.length} models or scenes in what you dropped.`,
    fields: (
      <label class="field">
        Model or scene
        <select name="scene">
          {scenes.map(({ entry }, index) => (
            <option value={index}>{entry.path}</option>
          ))}
          <option value="all">All of them, as {count(scenes.length, "job")}</option>
        </select>
      </label>
    ),
    action: { verb: "Render", run },
  });
}

function pointToBlender(name: string): void {
  const quoted = /^\w[\w.-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`;
  ask({
    title: `${name} needs Blender`,
    detail: (
      <>
        Blender has to read it, and the farm has none. Submit it from Blender with the Rayfarm extension: run this, drag
        the zip into Blender, and use the Rayfarm panel in Render Properties.
        <code class="command">rayfarm addon -o rayfarm.zip</code>
        <br />
        Or, on a machine with Blender:
        <code class="command">rayfarm submit {quoted}</code>
      </>
    ),
  });
}
