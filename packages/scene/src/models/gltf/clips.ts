import { quote, suggest } from "../../text/text.js";
import type { GltfFile } from "./file.js";
import { distinctNames } from "./names.js";
import type { GltfAnimation } from "./schema.js";

const NODE_POINTER = /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/;

export type Channel = GltfAnimation["samplers"][number] & {
  node?: number;
  /** The node's `translation`, `rotation`, `scale` or `weights`. Without a node, a JSON pointer. */
  path: string;
  /** The time in the file that frame 1 shows. */
  start?: number;
};

/**
 * The channels to play. By default these are the first clip's, and those of every later clip that moves nothing already
 * moved: a character's walk and run are alternatives, but Blender writes a clip for each object of one shot.
 */
export function chooseChannels(file: GltfFile, clip: string | undefined): Channel[] {
  const { animations } = file.json;
  const clips = animations.map((animation) => channelsOf(file, animation));
  if (clip === undefined) {
    const taken = new Set<string>();
    return clips.flatMap((channels) => {
      const targets = channels.map(({ node, path }) => `${node} ${path}`);
      if (targets.some((target) => taken.has(target))) return [];
      for (const target of targets) taken.add(target);
      return channels;
    });
  }
  const names = clipNamesOf(file);
  const chosen = clips[names.indexOf(clip)] ?? (/^\d+$/.test(clip) ? clips[Number(clip)] : undefined);
  if (chosen) return chosen;
  if (clip === "all") return clips.flat();
  if (clip === "none" || clips.length === 0) return [];
  throw file.error(`there is no clip ${quote(clip)}. ${suggest(clip, [...names, "all", "none"])}`);
}

export const clipNamesOf = (file: GltfFile): string[] =>
  distinctNames(file.json.animations.map(({ name }, i) => name || `${i}`));

function channelsOf(file: GltfFile, { channels, samplers }: GltfAnimation): Channel[] {
  return channels.flatMap(({ sampler, target }): Channel | [] => {
    const pointer = target.extensions?.KHR_animation_pointer?.pointer;
    const [, node, path] = NODE_POINTER.exec(pointer ?? `/nodes/${target.node}/${target.path}`) ?? [];
    const keys = (): Channel => ({ ...file.pick(samplers, sampler, "an animation's samplers"), path: pointer ?? "" });
    if (node === undefined) return pointer === undefined ? [] : keys();
    file.get("nodes", Number(node));
    return { ...keys(), node: Number(node), path };
  });
}

/** Blender writes its frame n at n / fps, one frame later than ours. Keys that begin at 0 have been slid there. */
export function matchBlenderFrames(file: GltfFile, channels: Channel[], fps: number): Channel[] {
  if (!file.isFromBlender) return channels;
  const firstKey = channels.reduce((earliest, { input }) => {
    const first = file.get("accessors", input).min?.[0];
    return Math.min(earliest, typeof first === "number" ? Math.max(first, 0) : 0);
  }, Infinity);
  // The key's time has been rounded to 32 bits.
  const start = firstKey * fps > 0.999 ? 1 / fps : firstKey;
  return channels.map((channel) => ({ ...channel, start }));
}

/** From frame 1 to the last key, whose time the specification has each file state in its JSON. */
export function secondsOf(file: GltfFile, channels: Channel[]): number {
  return channels.reduce((latest, { input, start = 0 }) => {
    const last = file.get("accessors", input).max?.[0];
    return typeof last === "number" ? Math.max(latest, last - start) : latest;
  }, 0);
}
