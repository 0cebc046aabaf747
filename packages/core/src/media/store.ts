/** Puts a frame's media into the shared memory. */
import { type HostFields, LANES, WORD } from "@rayfarm/jit";
import type { Frame, Vector } from "@rayfarm/scene/frame";
import { scale, subtract, translation } from "@rayfarm/scene/math";
import { type Box, boxAround, boxOf, centerOf, diagonalOf, placedBounds, union } from "../geometry/box.js";
import { Part } from "../geometry/layout.js";
import type { ObjectMaterial } from "../geometry/scene-object.js";
import { innermostAround } from "../geometry/solids.js";
import type { PlacedPart, World } from "../geometry/world.js";
import type { Globals } from "../globals.js";
import type { Arena } from "../runtime/heap.js";
import type { MaterialCode, RecordedMaterial } from "../shading/material-table.js";
import { type AttributeName, storeObjects } from "../shading/object-record.js";
import { fogMaterialOf } from "./fillings.js";
import { MAX_RESOLUTION } from "./majorants.js";
import { Medium } from "./medium-record.js";
import type { VolumeTraits } from "./volume.js";

export interface MediaFeatures extends VolumeTraits {
  codes: readonly MaterialCode[];
  /** Of the medium that fills the space around the objects. */
  fog?: "bounded" | "endless";
}

/** A fog that varies cannot be tracked for ever, so one that should be endless ends this many scene sizes away. */
const FOG_REACH = 4;

/** The optical depth across a medium's box that tracking allows for where its grid found nothing. */
const FLOOR_DEPTH = 0.25;

export interface MediaInput {
  frame: Frame;
  world: World;
  /** What has been added to every position. */
  shift: Vector;
  /** The camera's position, and then those of the lights: a bounded fog holds them too. */
  landmarks: readonly Vector[];
  materials: (material: ObjectMaterial) => RecordedMaterial;
  records: ReadonlyMap<ObjectMaterial, number>;
}

export interface StoredMedia {
  features?: MediaFeatures;
  globals: HostFields<typeof Globals.fields>;
  addresses: Map<PlacedPart, number>;
}

function fogPartOf({ frame, shift }: MediaInput): PlacedPart | undefined {
  const medium = fogMaterialOf(frame);
  if (medium === undefined) return undefined;
  const part = { shape: { type: "sphere" }, material: medium, medium } as const;
  const attributes = { "generated.low": [0, 0, 0], "generated.high": [1, 1, 1] };
  const object = { parts: [part], attributes, transform: translation(shift), id: 0, animated: false, visibleTo: 0 };
  return { ...part, object, flags: 0, offset: 0, instance: 0, firstTriangle: 0 };
}

function fogBoxOf({ frame, world, landmarks }: MediaInput): Box {
  const box = world.parts.reduce((all, { shape, object }) => union(all, placedBounds(shape, object)), boxOf(landmarks));
  const reach = FOG_REACH * diagonalOf(box);
  return frame.fog?.endless === true ? boxAround(centerOf(box), [reach, reach, reach]) : box;
}

/** Up to eight grids are as fine as can be. More share as many cells, while they can be coarser. */
function resolutionFor(grids: number): number {
  let resolution = MAX_RESOLUTION;
  while (resolution > 4 && grids * resolution * resolution * resolution > 8 * MAX_RESOLUTION ** 3) resolution /= 2;
  return resolution;
}

/** The most samples that bound the voxels of all media together. */
const LATTICE_BUDGET = 1 << 26;

/** A sample for each voxel, and one more for the cell's far side. */
function latticeFor(voxels: number, cells: number, grids: number): number {
  let lattice = LANES * Math.ceil((voxels / cells + 1) / LANES);
  while (lattice > LANES && grids * (lattice * cells) ** 3 > LATTICE_BUDGET) lattice -= LANES;
  return lattice;
}

export function storeMedia(arena: Arena, input: MediaInput): StoredMedia {
  const { frame, world, shift, landmarks, records } = input;
  const shapes = world.parts.filter(({ medium }) => medium !== undefined);
  const fog = fogPartOf(input);
  const all = fog === undefined ? shapes : [...shapes, fog];
  if (all.length === 0) return { globals: { mediumCount: 0 }, addresses: new Map() };

  const recordedOf = ({ medium }: PlacedPart): RecordedMaterial => input.materials(medium as ObjectMaterial);
  const varying = new Set(all.filter((part) => recordedOf(part).volumeTraits?.varies === true));
  const codes = [...new Set(all.map((part) => recordedOf(part).code))];
  // No vertex lies inside a shape, so all that a medium can read is its object's.
  const namesOf = (part: PlacedPart): AttributeName[] | undefined =>
    recordedOf(part).attributes?.map((name) => name.replace(/^vertex/, "object") as AttributeName);
  const objects = storeObjects(arena, all, namesOf, { shift, identity: world.identity });
  const fogBox = fog === undefined ? boxOf(landmarks) : fogBoxOf(input);
  const [media, parts] = [arena.allocate(all.length * Medium.size), arena.allocate(all.length * Part.size)];
  const addresses = new Map(all.map((part, index) => [part, media + index * Medium.size]));
  all.forEach((part, index) => {
    const box = part === fog ? fogBox : placedBounds(part.shape, part.object);
    const cells = varying.has(part) ? resolutionFor(varying.size) : 1;
    const diagonal = Math.max(diagonalOf(box), 1e-20);
    const own = parts + index * Part.size;
    const material = records.get(part.medium as ObjectMaterial);
    Part.write(arena.heap, own, {
      variant: codes.indexOf(recordedOf(part).code) + 1,
      material,
      object: objects[index],
    });
    Medium.write(arena.heap, media + index * Medium.size, {
      low: box.low,
      part: own,
      cellSize: scale(subtract(box.high, box.low), 1 / cells).map((side) => Math.max(side, diagonal * 1e-6)),
      resolution: cells,
      majorants: varying.size > 0 ? arena.allocate(cells * cells * cells * WORD) : 0,
      floor: FLOOR_DEPTH / diagonal,
      lattice: latticeFor(recordedOf(part).volumeTraits?.voxels ?? 0, cells, varying.size),
    });
  });

  const [cameraMedium0, cameraMedium1, cameraMedium2, cameraMedium3] = innermostAround(shapes, landmarks[0], addresses);
  return {
    addresses,
    features: {
      codes,
      varies: varying.size > 0,
      scatters: all.some((part) => recordedOf(part).volumeTraits?.scatters === true),
      fog: fog && (frame.fog?.endless === true && varying.size === 0 ? "endless" : "bounded"),
    },
    globals: {
      media,
      mediumCount: all.length,
      fog: fog === undefined ? 0 : addresses.get(fog),
      fogLow: fogBox.low,
      fogHigh: fogBox.high,
      cameraMedium0,
      cameraMedium1,
      cameraMedium2,
      cameraMedium3,
    },
  };
}
