/**
 * Gives each shape of graph its code. Compiling a BSDF and the steps around it takes far longer than compiling nodes,
 * so where there are many shapes, the rarer ones share those: each is then one function that gives its closures' inputs.
 */
import { callChosen, type Float, float, vec3 } from "@rayfarm/jit";
import type { Shader } from "../../materials/material.js";
import type { Site } from "../../shading/geometry.js";
import { type MaterialPoint, recordWords } from "../../shading/inputs.js";
import { SHADER_NODES, type Value } from "../registry.js";
import { closureShader } from "./closure-shader.js";
import { type Closure, closuresOf } from "./evaluate.js";
import { flatten, unflatten } from "./flatten.js";
import type { GraphShape, NodeShape, Traits } from "./program.js";
import { typeOf } from "./sockets.js";

export interface GraphCode {
  /** Equal only for equal code. */
  signature: string;
  shader: Shader;
  /** How many of the record's words its points need. */
  wordCount: number;
}

/** Up to this many shapes, each has a variant of its own. Beyond, only the `MOST_USED` have. */
const OWN_VARIANTS = 32;
const MOST_USED = 8;
const SHARED_VARIANTS = 24;
/** In one shared variant. Many more would pass WebAssembly's limit of 1,000 results for a function. */
const MOST_CLOSURES = 12;

export interface UsedShape {
  shape: GraphShape;
  key: string;
  wordCount: number;
  uses: number;
}

const closureNodes = ({ nodes }: GraphShape): NodeShape[] =>
  nodes.filter(({ type }) => SHADER_NODES[type] !== undefined);

function ownCode({ shape, key, wordCount }: UsedShape): GraphCode {
  const types = closureNodes(shape).map(({ type }) => type);
  return {
    signature: key,
    wordCount,
    shader: closureShader(types, shape.traits, ({ words, site }) => closuresOf(shape, words, site)),
  };
}

/** The slots that a graph's closures take: the first, second and so on of each kind. */
function slotNames(closures: readonly Pick<Closure, "type" | "choices">[]): string[] {
  const kinds = closures.map(({ type, choices }) => `${type} ${Object.values(choices).join(" ")}`);
  return kinds.map((kind, index) => `${kind} ${kinds.slice(0, index).filter((other) => other === kind).length}`);
}

/** What is known of an input without running the graph. */
function knownValue(shape: GraphShape, node: NodeShape, name: string): number | "normal" | undefined {
  const source = node.inputs[name];
  if (source !== "implicit") return "constant" in source ? source.constant : undefined;
  return typeOf(node).inputs[name].preset === "normal" && shape.displacement === undefined ? "normal" : undefined;
}

interface Slot extends Pick<Closure, "type" | "choices"> {
  /** By input: what every graph that fills the slot agrees on. */
  known: Record<string, ReturnType<typeof knownValue>>;
}

function slotsOf(shapes: readonly GraphShape[]): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  for (const shape of shapes) {
    const nodes = closureNodes(shape);
    slotNames(nodes).forEach((slotName, index) => {
      const [node, before] = [nodes[index], slots.get(slotName)?.known];
      const known = Object.keys(node.inputs).map((name) => {
        const value = knownValue(shape, node, name);
        return [name, before === undefined || before[name] === value ? value : undefined] as const;
      });
      slots.set(slotName, { type: node.type, choices: node.choices, known: Object.fromEntries(known) });
    });
  }
  return slots;
}

/** The members are numbered from 1, by the first word of their records. */
function sharedCode(members: readonly UsedShape[], name: string): GraphCode {
  const shapes = members.map(({ shape }) => shape);
  const slots = slotsOf(shapes);
  const any = (trait: "readsRay" | "readsTangents"): boolean => shapes.some(({ traits }) => traits[trait]);
  const traits: Traits = { ...shapes[0].traits, readsRay: any("readsRay"), readsTangents: any("readsTangents") };
  const asSocket = (type: string, input: string, value: number): Value =>
    typeOf({ type }).inputs[input].type === "float" ? float(value) : vec3(value);

  /** Each slot's weight and unknown inputs. */
  const fill = (closures: readonly Closure[]): { weight: Closure["weight"]; inputs: Closure["inputs"] }[] => {
    const names = slotNames(closures);
    return [...slots].map(([slotName, { type, known }]) => {
      const closure = closures[names.indexOf(slotName)] as Closure | undefined;
      const unknown = Object.keys(known).filter((input) => known[input] === undefined);
      const inputs = unknown.map((input) => [input, closure?.inputs[input] ?? asSocket(type, input, 0)] as const);
      return { weight: closure?.weight ?? float(0), inputs: Object.fromEntries(inputs) };
    });
  };
  const stage = ({ records, words, site: whole }: MaterialPoint): Closure[] => {
    const site: Site = { ...whole, ray: traits.readsRay ? whole.ray : undefined };
    if (!traits.readsTangents) site.tangent = site.bitangent = vec3(0);
    const given = { records, site };
    const graphs = members.map(({ shape, wordCount }) => (...args: Float[]) => {
      const passed = unflatten(given, args);
      return flatten(fill(closuresOf(shape, recordWords(passed.records, wordCount), passed.site)));
    });
    const form = `${name} ${site.isSphere} ${site.curves} ${site.ray !== undefined} ${site.time !== undefined}`;
    const filled = unflatten(fill([]), callChosen(form, words[0].asFloat().toInt(), flatten(given), graphs));
    return [...slots.values()].map(({ type, choices, known }, index) => {
      const inputs = Object.entries(known).map(([input, value]): [string, Value] => [
        input,
        value === undefined
          ? filled[index].inputs[input]
          : value === "normal"
            ? site.normal
            : asSocket(type, input, value),
      ]);
      return { type, choices, weight: filled[index].weight, inputs: Object.fromEntries(inputs) };
    });
  };
  const types = [...slots.values()].map(({ type }) => type);
  return { signature: members.map(({ key }) => key).join(), wordCount: 1, shader: closureShader(types, traits, stage) };
}

/** From the finest to the coarsest: what graphs must have in common to share a variant. */
const LIKENESSES: ((shape: GraphShape) => unknown)[] = [
  (shape) => [...slotsOf([shape])].sort(([a], [b]) => (a < b ? -1 : 1)),
  (shape) => slotNames(closureNodes(shape)).sort(),
  (shape) =>
    [
      ...new Set(
        closureNodes(shape).map(({ type }) =>
          type === "bsdf-principled" ? type : String(SHADER_NODES[type]?.lobes !== undefined),
        ),
      ),
    ].sort(),
  () => [],
];

function groupsOf(shapes: readonly UsedShape[]): UsedShape[][] {
  let groups = new Map<string, UsedShape[]>();
  for (const likeness of LIKENESSES) {
    groups = new Map();
    for (const used of shapes) {
      const { emission, transparent, subsurface, correction, isVolume } = used.shape.traits;
      const key = JSON.stringify([emission, transparent, subsurface, correction, isVolume, likeness(used.shape)]);
      (groups.get(key) ?? groups.set(key, []).get(key))?.push(used);
    }
    if (groups.size <= SHARED_VARIANTS) break;
  }
  return [...groups.values()].flatMap(withinLimit);
}

/** Parts a group whose members have too many kinds of closure between them. */
function withinLimit(members: readonly UsedShape[]): UsedShape[][] {
  const parts: { slots: Set<string>; members: UsedShape[] }[] = [];
  for (const member of members) {
    const names = slotNames(closureNodes(member.shape));
    const part = parts.find(({ slots }) => new Set([...slots, ...names]).size <= MOST_CLOSURES);
    if (part === undefined) parts.push({ slots: new Set(names), members: [member] });
    for (const name of names) part?.slots.add(name);
    part?.members.push(member);
  }
  return parts.map((part) => part.members);
}

/** By key: each shape's code, and its number within that. */
export function graphCodes(shapes: readonly UsedShape[]): Map<string, { code: GraphCode; number: number }> {
  const ranked = shapes.toSorted((a, b) => b.uses - a.uses);
  const rare = new Set(
    ranked
      .slice(shapes.length > OWN_VARIANTS ? MOST_USED : Infinity)
      .filter(({ shape }) => closureNodes(shape).length <= MOST_CLOSURES),
  );
  const groups = [...ranked.filter((used) => !rare.has(used)).map((used) => [used]), ...groupsOf([...rare])];
  return new Map(
    groups.flatMap((members, group) => {
      const code = members.length === 1 ? ownCode(members[0]) : sharedCode(members, `graphs ${group}`);
      return members.map(({ key }, index) => [key, { code, number: index + 1 }] as const);
    }),
  );
}
