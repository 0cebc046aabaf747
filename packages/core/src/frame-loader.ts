/** Puts a frame into the shared memory, keeping what the frame before had too, and says what kernel it needs. */
import { type HostFields, WORD } from "@rayfarm/jit";
import type { Frame, RenderSettings, Vector } from "@rayfarm/scene/frame";
import { column, scale } from "@rayfarm/scene/math";
import { TreeBuilder } from "./bvh/build.js";
import { stackBytes } from "./bvh/traversal.js";
import { storeCamera } from "./camera/record.js";
import { meanOf } from "./color.js";
import { Displacer } from "./displacement/displacer.js";
import { anyPass } from "./film/channels.js";
import { channelSettingsOf, groupNumberOf } from "./film/settings.js";
import { centerOf } from "./geometry/box.js";
import {
  type SceneObject,
  objectsOf,
  chooseOrigin,
  isBlurred,
  type ObjectMaterial,
  movedBy,
} from "./geometry/scene-object.js";
import { Part } from "./geometry/layout.js";
import { PartFlag, PASSES_SHADOWS } from "./geometry/part-flags.js";
import { storeSolids, withGlass } from "./geometry/solids.js";
import { storeLabels } from "./geometry/store-labels.js";
import { type PlacedPart, type World, WorldBuilder } from "./geometry/world.js";
import { Globals } from "./globals.js";
import type { KernelFeatures, Strategy } from "./integrator/features.js";
import { limitsOf } from "./integrator/limits.js";
import { splitShadowCatchers } from "./integrator/shadow-catcher.js";
import { emitterCountOf, emittersOf } from "./lights/emitters.js";
import { withGroup, withPartGroups } from "./lights/grouping.js";
import { type LightEntry } from "./lights/light.js";
import { type LightTable, storeLights } from "./lights/light-table.js";
import { withPlacedCard } from "./lights/pattern.js";
import { describeLight } from "./lights/registry.js";
import { SkyStore } from "./lights/sky-record.js";
import { materialsOf, withMedia } from "./media/fillings.js";
import { storeMedia } from "./media/store.js";
import { Arena, GLOBALS_ADDRESS, type Heap } from "./runtime/heap.js";
import { Memo } from "./runtime/memo.js";
import type { Pool } from "./runtime/pool.js";
import { sobolBitsFor, sobolTable } from "./sampler/sobol-table.js";
import { imagesOf, type RecordedMaterial, recordMaterials, storeMaterials } from "./shading/material-table.js";
import { storeObjects } from "./shading/object-record.js";
import { variantsOf } from "./shading/variants.js";
import { ImageStore } from "./textures/image-store.js";

type Materials = (material: ObjectMaterial) => RecordedMaterial;

/** The table, and the address of each emitting part's first light by the part's offset. */
type Lights = LightTable & { ofParts: Map<number, number> };

function materialFlags(material: ObjectMaterial, { code: { shader } }: RecordedMaterial): number {
  const singleSided = "singleSided" in material && material.singleSided === true ? PartFlag.singleSided : 0;
  const flags = singleSided | (shader.emergence === undefined ? 0 : PartFlag.subsurface);
  if (shader.transparent === undefined) return flags;
  return flags | PartFlag.transparent | (shader.opaqueToShadows === true ? 0 : PartFlag.transparentToShadows);
}

export class FrameLoader {
  readonly #trees: TreeBuilder;
  readonly #world: WorldBuilder;
  readonly #images: ImageStore;
  readonly #displacer: Displacer;
  readonly #lights: Memo<Lights>;
  readonly #sky: SkyStore;
  readonly #sobol: Memo<number>;
  /** For what is written anew for each frame. */
  readonly #arena: Arena;

  constructor(
    readonly heap: Heap,
    readonly pool: Pool,
  ) {
    this.#trees = new TreeBuilder(heap, pool);
    this.#world = new WorldBuilder(this.#trees);
    this.#images = new ImageStore(heap);
    this.#displacer = new Displacer(heap, pool, this.#images);
    this.#sky = new SkyStore(heap);
    [this.#lights, this.#sobol] = [new Memo(heap), new Memo(heap)];
    this.#arena = new Arena(heap);
  }

  #set(values: HostFields<typeof Globals.fields>): void {
    Globals.write(this.heap, GLOBALS_ADDRESS, values);
  }

  async load(frame: Frame, strategy: Strategy): Promise<KernelFeatures> {
    this.#arena.free();
    const { settings, camera, environment } = frame;
    const own = objectsOf(await this.#displacer.instancesOf(frame))
      .flatMap(splitShadowCatchers)
      .map(withMedia);
    const shift = scale(chooseOrigin(own), -1);
    const punctual = frame.lights.map((light) =>
      withGroup(describeLight(light, shift), groupNumberOf(settings, light.group)),
    );
    const placed: SceneObject[] = [
      ...own.map((object) => movedBy(object, shift)),
      ...punctual.flatMap(({ objects = [] }, i) =>
        objects.map((object) => ({ ...object, group: frame.lights[i].group })),
      ),
    ];

    const recorded = recordMaterials(materialsOf(placed, frame));
    const materials: Materials = (material) => recorded.get(material) as RecordedMaterial;
    const objects = withGlass(placed, (material) => materials(material).glass, punctual.length > 0);
    const world = await this.#world.build(objects, (material) => materials(material).code.shader.opacity === undefined);
    for (const part of world.parts) part.flags |= materialFlags(part.material, materials(part.material));
    const lights = await this.#loadLights(punctual, world, materials, settings);
    // After the trees, so that images take the memory that building them used.
    const images = await this.#images.keep(
      new Set([...imagesOf(recorded), ...this.#displacer.images]),
      this.pool.threads,
    );
    const records = storeMaterials(this.#arena, recorded, images);
    const { variants, numbers } = variantsOf(world.parts, ({ material }) => materials(material).code);

    const placedCamera = movedBy(camera, shift);
    const solids = storeSolids(this.#arena, world.parts, column(placedCamera.transform, 3));
    const [cameraSolid0, cameraSolid1, cameraSolid2, cameraSolid3] = solids.aroundCamera;
    this.#set({ cameraSolid0, cameraSolid1, cameraSolid2, cameraSolid3 });
    const lightCenters = punctual.flatMap(({ bounds }) => (bounds === undefined ? [] : [centerOf(bounds)]));
    const landmarks = [column(placedCamera.transform, 3), ...lightCenters];
    const media = storeMedia(this.#arena, { frame, world, shift, landmarks, materials, records });
    this.#set(media.globals);

    const namesOf = ({ material }: PlacedPart): RecordedMaterial["attributes"] => materials(material).attributes;
    const objectRecords = storeObjects(this.#arena, world.parts, namesOf, { shift, identity: world.identity });
    const parts = this.#arena.allocate((world.parts.length + 1) * Part.size);
    Part.write(this.heap, parts, { variant: 0, flags: 0 });
    world.parts.forEach((part, index) => {
      const { offset, material, object, firstTriangle, flags } = part;
      Part.write(this.heap, parts + offset, {
        variant: numbers[index],
        material: records.get(material),
        objectId: object.id,
        firstTriangle,
        flags,
        light: lights.ofParts.get(offset) ?? 0,
        object: objectRecords[index],
        interior: solids.addresses.get(part) ?? media.addresses.get(part) ?? 0,
      });
    });
    const { roots, waiting, identity } = world;
    this.#set({
      parts,
      roots: [0, ...roots],
      rootCount: roots.length,
      stackSize: stackBytes(waiting),
      world: identity,
    });
    this.#set(lights.globals);
    const storedCamera = storeCamera(this.#arena, placedCamera, settings);
    this.#set({ camera: storedCamera.address });
    this.#loadPasses(frame, world, parts, shift);
    await this.#loadSettings(settings);
    const limits = limitsOf(settings);
    this.#set(limits.globals);
    const sky = await this.#sky.load(this.#arena, environment);
    this.#set(sky.globals);

    return {
      ...limits.features,
      strategy,
      variants,
      meshInstances: world.parts.some(({ shape, instance }) => shape.type !== "sphere" && instance !== 0),
      motion: camera.motion !== undefined || objects.some(isBlurred),
      absorbs: world.parts.some(({ solid }) => solid?.absorption.some((channel) => channel > 0) === true),
      media: media.features,
      camera: storedCamera.features,
      sky: sky.features,
      ...lights.features,
      transparent: settings.transparent,
      film: channelSettingsOf(settings),
      skyGroup: groupNumberOf(settings, environment.group),
      coincidentShadows: settings.coincidentShadows === true,
      adaptive: settings.noise !== undefined,
    };
  }

  /** `parts` is the address of their table. */
  #loadPasses({ settings, camera, neighbors }: Frame, world: World, parts: number, shift: Vector): void {
    this.#set({ origin: scale(shift, -1) });
    if (anyPass(settings, "readsLabels") || settings.lightGroups !== undefined)
      this.#set({ toLabels: storeLabels(this.#arena, world.parts, settings) - parts });
    if (!anyPass(settings, "readsMotion")) return;
    const [cameraNow, cameraBefore, cameraAfter] = [camera, ...(neighbors?.cameras ?? [camera, camera])].map(
      (each) => storeCamera(this.#arena, movedBy({ ...each, motion: undefined }, shift), settings).address,
    );
    this.#set({ cameraNow, cameraBefore, cameraAfter, motionScale: 1 / (neighbors?.frames ?? 1) });
  }

  #loadLights(
    described: readonly LightEntry[],
    world: World,
    materials: Materials,
    settings: RenderSettings,
  ): Promise<Lights> {
    const cards = new Set<unknown>(described.map(({ card }) => card));
    const cardParts = new Map(world.parts.filter(({ shape }) => cards.has(shape)).map((part) => [part.shape, part]));
    const punctual = described.map((light) => {
      const part = light.card && cardParts.get(light.card);
      return part ? withPlacedCard(light, part, meanOf(materials(part.material).emission ?? [0, 0, 0])) : light;
    });
    // Curves are not sampled as lights: scattered rays find their emission.
    const emitting = world.parts.filter(
      ({ shape, material }) =>
        shape.type !== "curves" && materials(material).emission !== undefined && !cards.has(shape),
    );
    const describe = ({ shape, material, offset, instance, firstTriangle, flags, object }: PlacedPart): unknown[] =>
      [shape, material, offset, instance, firstTriangle, flags, object.transform, object.motion ?? []].flat(2);
    const areGrouped = emitting.some(({ object }) => groupNumberOf(settings, object.group) > 0);
    const inputs = [
      JSON.stringify(punctual.map(({ kind, fields, power }) => [kind.name, fields, power])),
      ...emitting.flatMap(describe),
      areGrouped,
    ];
    return this.#lights.get(inputs, async (arena) => {
      const emitters = emitting.map((part) => {
        const { emission = [0, 0, 0], code } = materials(part.material);
        const opaque = code.shader.opacity === undefined && (part.flags & PASSES_SHADOWS) === 0;
        const entries = emittersOf(this.heap, part, emission, opaque) as Iterable<LightEntry>;
        return { count: emitterCountOf(part), entries: areGrouped ? withPartGroups(entries) : entries };
      });
      const table = await storeLights(arena, this.#trees, emitters, punctual);
      const ofParts = new Map(emitting.map(({ offset }, index) => [offset, table.firstLights[index]]));
      return { ...table, ofParts };
    });
  }

  async #loadSettings({ width, height, samples, seed, noise = 0 }: RenderSettings): Promise<void> {
    const sobolBits = sobolBitsFor(samples);
    const sobol = await this.#sobol.get([sobolBits, seed], (arena) => {
      const table = sobolTable(sobolBits, seed);
      const address = arena.allocate(table.byteLength);
      this.heap.ints.set(table, address / WORD);
      return address;
    });
    this.#set({ width, height, samples, seed, noise, sobol, sobolBits });
  }
}
