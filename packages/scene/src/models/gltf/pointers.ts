// KHR_animation_pointer, for all but the transforms and weights of nodes, which `Poses` plays.
import { getOrInsert } from "../../cache.js";
import { sameNumbers } from "../../math/index.js";
import { quote } from "../../text/text.js";
import type { Accessors } from "./accessors.js";
import type { Channel } from "./clips.js";
import type { GltfFile } from "./file.js";
import { readTrack, type Track } from "./tracks.js";

/** The object whose property a pointer names, and the way from there. */
const POINTER = /^(\/(?:materials|cameras|nodes|extensions\/KHR_lights_punctual\/lights)\/\d+)\/(.+)$/;
const OF_NODES = /^(extensions\/KHR_node_visibility\/visible$|weights\/\d+$)/;
/** These are not read, since they bear on no traced picture. */
const UNREAD = /\/(extras|occlusionTexture|thicknessTexture)\/|\/(znear|zfar|range)$/;

type Json = Record<string, unknown>;

interface Property {
  keys: string[];
  channel: Channel;
  /** Of a number or a switch, 1. */
  size: number;
}

const valueAt = (root: unknown, keys: readonly string[]): unknown =>
  keys.reduce(
    (item, key) => (item instanceof Object && Object.hasOwn(item, key) ? (item as Json)[key] : undefined),
    root,
  );

function sizeOf(value: unknown): number | undefined {
  if (typeof value === "number" || typeof value === "boolean") return 1;
  return Array.isArray(value) && value.length <= 4 && typeof value[0] === "number" ? value.length : undefined;
}

/** The animated properties of a file's objects. An `owner` is an item of the file's JSON, such as a material. */
export class Pointers {
  readonly #properties = new Map<unknown, Property[]>();

  constructor(
    readonly file: GltfFile,
    channels: readonly Channel[],
  ) {
    const pointed = channels.filter(({ node }) => node === undefined);
    for (const channel of pointed) {
      const [, place = "", rest = ""] = POINTER.exec(channel.path) ?? [];
      // Blender's exporter writes `spot.outerConeAngle`.
      const [owner, keys] = [valueAt(file.json, place.split("/").slice(1)), rest.split(/[/.]/)];
      const isNode = place.startsWith("/nodes/");
      if (isNode && owner && keys[0] === "weights") this.#giveWeights(Number(place.slice("/nodes/".length)));
      const size = isNode && !OF_NODES.test(rest) ? undefined : sizeOf(valueAt(owner, keys));
      // The first clip to name a property has it.
      if (size !== undefined && !/(^|\/)(index|texCoord)$/.test(rest)) {
        getOrInsert(this.#properties, owner, (): Property[] => []).unshift({ keys, channel, size });
      } else if (!UNREAD.test(channel.path)) file.warn(`the animation of ${quote(channel.path)} is ignored.`);
    }
  }

  /** A node with no weights of its own has its mesh's, or zeros. */
  #giveWeights(index: number): void {
    const node = this.file.get("nodes", index);
    if (node.mesh === undefined) return;
    const { weights, primitives } = this.file.get("meshes", node.mesh);
    node.weights ??= weights ?? primitives.at(0)?.targets.map(() => 0);
  }

  animates(owner: object, firstKey?: string): boolean {
    return this.#properties.get(owner)?.some(({ keys }) => firstKey === undefined || keys[0] === firstKey) ?? false;
  }

  /** With 1 for each animated number, so that it shows every texture that a factor may bring in. */
  withOnes<Owner extends object>(owner: Owner): Owner {
    const properties = this.#properties.get(owner) ?? [];
    return changed(
      owner,
      properties,
      properties.map(({ size }) => Array.from({ length: size }, () => 1)),
    );
  }

  /** What `convert` makes of the owner at any time. That stays the same object for as long as its values do. */
  play<Owner extends object, Result>(
    owner: Owner,
    accessors: Accessors,
    convert: (owner: Owner) => Result,
  ): (seconds: number) => Result {
    const properties = this.#properties.get(owner) ?? [];
    const tracks: Track[] = properties.map(({ channel, size }) => readTrack(this.file, accessors, channel, size));
    let last: { numbers: number[]; result: Result } | undefined;
    return (seconds) => {
      const values = tracks.map((track) => track.at(seconds));
      const numbers = values.flat();
      if (!last || !sameNumbers(last.numbers, numbers))
        last = { numbers, result: convert(changed(owner, properties, values)) };
      return last.result;
    };
  }
}

function changed<Owner extends object>(owner: Owner, properties: readonly Property[], values: number[][]): Owner {
  if (properties.length === 0) return owner;
  // By way of text, since the defaults of two properties may be one array.
  const copy = JSON.parse(JSON.stringify(owner)) as Owner;
  properties.forEach(({ keys }, i) => {
    const [parent, key] = [valueAt(copy, keys.slice(0, -1)) as Json, keys[keys.length - 1]];
    const old = parent[key];
    parent[key] = Array.isArray(old) ? [...values[i]] : typeof old === "boolean" ? values[i][0] !== 0 : values[i][0];
  });
  return copy;
}
