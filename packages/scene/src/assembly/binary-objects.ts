import { decodeArrays, type NamedArrays } from "../binary/arrays.js";
import { curvesOfArrays } from "../binary/curves.js";
import { meshesOfArrays } from "../binary/meshes.js";
import { byMoment } from "../cache.js";
import { segmentCountOf } from "../curves.js";
import { curveKeys, pointKeys } from "../description/curve-schema.js";
import type { BinaryMeshEntry, CurvesEntry } from "../description/schema.js";
import { SceneError } from "../error.js";
import type { Curves, Matrix, Mesh, Part } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { clamp, IDENTITY } from "../math/index.js";
import { finite } from "../models/mesh.js";
import type { SceneObject } from "../models/model.js";
import { PLAIN } from "../models/pbr.js";
import { writtenCurves } from "./curves.js";
import { posedAt } from "./deformation.js";
import type { LoadedFiles } from "./loaded-files.js";
import type { ResolvedScene } from "./resolve.js";

interface Copy {
  /** One, or several that are evenly spaced over the entry's `span`. */
  matrices: readonly Matrix[];
  attributes?: Record<string, number[]>;
}

/** A `binary-mesh`, `curves` or `points`, or each of its instances. `override` takes the place of its own materials. */
export async function loadCopies(
  object: BinaryMeshEntry | CurvesEntry,
  override: Omit<Part, "shape"> | undefined,
  { assets, entry, description }: ResolvedScene,
  loaded: LoadedFiles,
  fps: number,
): Promise<SceneObject[]> {
  const labelOf = (file: string): string => assets.label(assets.nameOf(entry, file));
  const read = (file: string): Promise<NamedArrays> =>
    loaded.recent(["arrays", file], async () =>
      decodeArrays(await assets.read(assets.nameOf(entry, file)), labelOf(file)),
    );
  const { file, deformed, instances, span } = object;
  const warn = (message: string): void => assets.warn(message);
  const files = await Promise.all([file ?? [], deformed?.file ?? []].flat().map(read));
  const arrays = (): NamedArrays => new Map(files.flatMap((each) => [...each]));
  const parts: Part[] = [];
  if (object.type === "binary-mesh") {
    const shapes = loaded.recent(["meshes", file, deformed], () =>
      meshesOfArrays(arrays(), labelOf(object.file), warn),
    );
    for (const [index, shape] of shapes.entries()) {
      const name = object.materials.at(index);
      const own = name === undefined ? PLAIN : loaded.materials.get(description.materials[name]);
      parts.push({ shape, ...(override ?? { material: await own, materialName: name || undefined }) });
    }
  } else {
    const key = Object.entries(object).filter(([name]) => name in curveKeys || name in pointKeys);
    const shape = loaded.recent([object.type, key], (): Curves => {
      const { form, steps, firstStrand } = object.type === "curves" ? object : ({ form: "spheres" } as Curves);
      const data =
        file === undefined
          ? writtenCurves(object, assets.label(entry))
          : curvesOfArrays(arrays(), object.type === "points", labelOf(file), warn);
      return { type: "curves", form, steps, firstStrand, selfShadow: object.selfShadow, ...data };
    });
    if (segmentCountOf(shape) === 0) return [];
    parts.push({ shape, material: PLAIN, ...override });
  }

  const columns = instances && (await read(instances.file));
  const copies: Copy[] = columns
    ? loaded.recent(["copies", instances], () => copiesOf(columns, instances.count, labelOf(instances.file)))
    : [{ matrices: object.matrices ?? [IDENTITY] }];
  const [start, end] = span.map((frame) => (frame - 1) / fps);
  const shareAt = (seconds: number): number => (end > start ? clamp((seconds - start) / (end - start), 0, 1) : 0);
  const deforms = parts.some(({ shape }) => shape.type === "mesh" && shape.motion);
  const partsAt = deforms
    ? byMoment((seconds) => parts.map((part) => ({ ...part, shape: posedAt(part.shape as Mesh, shareAt(seconds)) })))
    : (): Part[] => parts;
  return copies.map(({ matrices, attributes }) => ({
    parts: partsAt,
    transform: (seconds) => blend(matrices, shareAt(seconds)),
    animated: object.animated || deforms || matrices.length > 1,
    id: object.id,
    attributes: attributes ? { ...object.attributes, ...attributes } : object.attributes,
  }));
}

function blend(matrices: readonly Matrix[], share: number): Matrix {
  const position = share * (matrices.length - 1);
  const [key, t] = [Math.floor(position), position % 1];
  return t === 0 ? matrices[key] : matrices[key].map((value, i) => value + (matrices[key + 1][i] - value) * t);
}

/** `matrices` has the same number of them for each instance, and `@NAME` one to four numbers of an attribute. */
function copiesOf(arrays: NamedArrays, count: number, label: string): Copy[] {
  checkLimit(label, count, "instances", LIMITS.instances);
  const column = (name: string, fits: (width: number) => boolean): ((index: number) => number[]) => {
    const values = arrays.get(name);
    const width = (values?.length ?? 0) / count;
    if (!(values instanceof Float32Array) || width < 1 || !Number.isInteger(width) || !fits(width)) {
      throw new SceneError(`${label}: "${name}" does not fit ${count} instances.`);
    }
    const usable = finite(values);
    return (index) => Array.from(usable.subarray(index * width, (index + 1) * width));
  };
  const numbersOf = column("matrices", (width) => width % 12 === 0);
  const attributes = [...arrays.keys()]
    .filter((name) => name.startsWith("@"))
    .map((name) => [name.slice(1), column(name, (width) => width <= 4)] as const);
  return Array.from({ length: count }, (_, index) => {
    const numbers = numbersOf(index);
    const matrices =
      numbers.length === 12
        ? [numbers]
        : Array.from({ length: numbers.length / 12 }, (_, key) => numbers.slice(12 * key, 12 * key + 12));
    if (attributes.length === 0) return { matrices };
    return { matrices, attributes: Object.fromEntries(attributes.map(([name, at]) => [name, at(index)])) };
  });
}
