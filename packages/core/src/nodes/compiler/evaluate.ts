/** Stages a graph's nodes at one point, down to the closures that its surface is the sum of. */
import { type Float, float, type Int, vec3 } from "@rayfarm/jit";
import type { ImplicitInput, Link, SocketType } from "@rayfarm/scene/graph";
import { type Site, SurfaceGeometry } from "../../shading/geometry.js";
import { imageSampler } from "../../textures/image-sampler.js";
import { voxelSampler } from "../../textures/voxels.js";
import { bumpedNormal } from "../input/bump.js";
import { defaultTangent } from "../input/tangent.js";
import { type AnyValueNode, type Value, VALUE_NODES, type Values } from "../registry.js";
import { type GraphShape, type NodeShape, shaderWeights, tableAt, valueOfSource } from "./program.js";
import { convert, typeOf } from "./sockets.js";

/** One shader node at one point. */
export interface Closure {
  type: string;
  choices: NodeShape["choices"];
  inputs: Values;
  weight: Float;
}

const IMPLICIT: Record<ImplicitInput, (surface: SurfaceGeometry) => Value> = {
  generated: (surface) => surface.generated,
  uv: (surface) => surface.uv,
  position: (surface) => surface.position,
  normal: (surface) => surface.normal,
  tangent: defaultTangent,
  strandRandom: (surface) => surface.strand?.random ?? float(0),
};

class Evaluation {
  readonly #outputs = new Map<number, Values>();

  constructor(
    readonly shape: GraphShape,
    readonly words: readonly Int[],
    readonly surface: SurfaceGeometry,
    /** That of the point itself, if this is of a point beside it. */
    readonly center?: Evaluation,
  ) {}

  beside(surface: SurfaceGeometry): Evaluation {
    return new Evaluation(this.shape, this.words, surface, this);
  }

  follow({ node, output }: Link, wanted: SocketType): Value {
    return convert(this.#outputsOf(node)[output], typeOf(this.shape.nodes[node]).outputs[output], wanted);
  }

  /** Each is staged when it is first read, so a step that needs only the emission pays only for that. */
  inputsOf(index: number): Values {
    const node = this.shape.nodes[index];
    const inputs = {};
    for (const [name, { type, preset }] of Object.entries(typeOf(node).inputs)) {
      const source = node.inputs[name];
      const stage = (): Value => {
        if (source === "implicit") return IMPLICIT[preset as ImplicitInput](this.surface);
        return "node" in source ? this.follow(source, type) : valueOfSource(source, type === "float", this.words);
      };
      let value: Value | undefined;
      Object.defineProperty(inputs, name, { enumerable: true, get: () => (value ??= stage()) });
    }
    return inputs;
  }

  /** Sources first, without recursion, since a chain of nodes may be long. */
  #outputsOf(index: number): Values {
    const waiting = [index];
    for (let next; (next = waiting.at(-1)) !== undefined;) {
      const { type, inputs } = this.shape.nodes[next];
      if (VALUE_NODES[type]?.differentiates === true && this.center !== undefined)
        this.#outputs.set(next, this.center.#outputsOf(next));
      const sources = Object.values(inputs).flatMap((source) =>
        source !== "implicit" && "node" in source ? source.node : [],
      );
      const missing = sources.find((source) => !this.#outputs.has(source));
      if (this.#outputs.has(next)) waiting.pop();
      else if (missing === undefined) this.#outputs.set(next, this.#stage(next));
      else waiting.push(missing);
    }
    return this.#outputs.get(index) as Values;
  }

  #stage(index: number): Values {
    const node = this.shape.nodes[index];
    const definition = VALUE_NODES[node.type] as AnyValueNode;
    const tables = Object.entries(node.tables).map(([name, word]) => [name, tableAt(this.words[word])] as const);
    const context = {
      wants: (output: string) => node.wanted.includes(output),
      surface: this.surface,
      image: node.image && imageSampler(node.image.format, this.words[node.image.word]),
      voxels: node.voxels && voxelSampler(node.voxels.channels, this.words[node.voxels.word]),
      inputsAt: (surface: SurfaceGeometry) => this.beside(surface).inputsOf(index),
    };
    // A node may first read an input inside a branch or a loop, where its value could not be kept for others.
    return definition.outputs({ ...this.inputsOf(index) }, { ...node.choices, ...Object.fromEntries(tables) }, context);
  }
}

/** Cycles' default for a bump's finite differences, in pixels. */
const DISPLACEMENT_FILTER_WIDTH = 0.1;

/** `words` are those of the material's record. */
export function closuresOf(shape: GraphShape, words: readonly Int[], site: Site): Closure[] {
  let evaluation = new Evaluation(shape, words, SurfaceGeometry.at(site, shape.attributes ?? []));
  const { displacement } = shape;
  if (displacement !== undefined) {
    const flat = shape.undisplaced ? new Evaluation(shape, words, evaluation.surface.undisplaced) : evaluation;
    const { surface } = flat;
    const offset = vec3(flat.follow(displacement, "vector"));
    const rise = (at: SurfaceGeometry): Float =>
      vec3(flat.beside(at).follow(displacement, "vector")).sub(offset).dot(surface.normal);
    const normal = bumpedNormal(
      surface,
      surface.normal,
      float(DISPLACEMENT_FILTER_WIDTH),
      rise,
      shape.undisplaced === "object",
    );
    evaluation = new Evaluation(shape, words, evaluation.surface.withNormal(normal));
  }
  const weights = shaderWeights(shape, (index) => (evaluation.inputsOf(index).fac as Float).clamp(0, 1));
  return [...weights]
    .sort(([a], [b]) => a - b)
    .map(([index, weight]) => ({
      type: shape.nodes[index].type,
      choices: shape.nodes[index].choices,
      inputs: evaluation.inputsOf(index),
      weight,
    }));
}
