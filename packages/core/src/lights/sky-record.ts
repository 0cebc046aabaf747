/** The environment's numbers in memory, and those of its properties that decide the kernel's code. */
import { struct } from "@rayfarm/jit";
import type { Environment, EnvironmentImage, Sky } from "@rayfarm/scene/frame";
import { scale } from "@rayfarm/scene/math";
import { storeKeys } from "../geometry/affine.js";
import type { Arena, Heap } from "../runtime/heap.js";
import { Memo } from "../runtime/memo.js";
import { storeSkyMap } from "./sky-map.js";
import { ANY_RAY, bitsOf, RAY_TYPES, SCATTERED_RAYS } from "./visibility.js";

export const SkyRecord = struct({
  bottom: "vec3",
  /** A `SkyMap`. */
  map: "int",
  top: "vec3",
  /** An `AffineRows`: from the world to the map. */
  rotation: "int",
  /** Multiplies the map. */
  gain: "vec3",
});

export type SkyType = "black" | "gradient" | "image";

export interface SkyFeatures {
  /** What scattered rays see. */
  type: SkyType;
  /** Bits of `RAY_TYPES`, for those of them that do. Absent: all. */
  visibleTo?: number;
  /** What the camera sees. */
  backdrop: SkyType;
}

const BLACK: Sky = { type: "color", color: [0, 0, 0] };

const imageOf = (sky: Sky): EnvironmentImage | undefined =>
  sky.type === "image" && sky.intensity > 0 ? sky.image : undefined;

function store(arena: Arena, sky: Sky, map: number): { address: number; type: SkyType } {
  const address = arena.allocate(SkyRecord.size);
  if (sky.type === "image") {
    if (map === 0) return store(arena, BLACK, 0);
    const gain = scale(sky.tint ?? [1, 1, 1], sky.intensity);
    SkyRecord.write(arena.heap, address, { map, rotation: storeKeys(arena, [sky.toMap]), gain });
    return { address, type: "image" };
  }
  const [bottom, top] = sky.type === "gradient" ? [sky.bottom, sky.top] : [sky.color, sky.color];
  SkyRecord.write(arena.heap, address, { bottom, top });
  return { address, type: [...bottom, ...top].some((channel) => channel > 0) ? "gradient" : "black" };
}

/** Keeps the maps from frame to frame. */
export class SkyStore {
  readonly #maps: Memo<number[]>;

  constructor(heap: Heap) {
    this.#maps = new Memo(heap);
  }

  async load(
    arena: Arena,
    environment: Environment,
  ): Promise<{ globals: { sky: number; backdrop: number }; features: SkyFeatures }> {
    const bits = environment.visibleTo ? bitsOf(environment.visibleTo) : ANY_RAY;
    const skies = [
      (bits & SCATTERED_RAYS) === 0 ? BLACK : environment,
      environment.backdrop ?? ((bits & RAY_TYPES.camera) === 0 ? BLACK : environment),
    ];
    const [first, second] = skies.map(imageOf);
    const maps = await this.#maps.get([first, second], (own) => {
      const map = first ? storeSkyMap(own, first) : 0;
      return [map, second === first ? map : second ? storeSkyMap(own, second) : 0];
    });
    const [sky, backdrop] = skies.map((each, index) => store(arena, each, maps[index]));
    const visibleTo = bits & SCATTERED_RAYS;
    return {
      globals: { sky: sky.address, backdrop: backdrop.address },
      features: { type: sky.type, backdrop: backdrop.type, ...(visibleTo !== SCATTERED_RAYS && { visibleTo }) },
    };
  }
}
