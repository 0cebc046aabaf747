/** Has Cycles render a world into a panorama. A sky texture's sun is measured, and becomes a light. */
import { getOrInsert } from "../cache.js";
import type { CameraEntry } from "../description/camera-schema.js";
import type { Matrix, Vector } from "../frame.js";
import { readEnvironmentImage } from "../images/environment.js";
import { add, column, lookAlong, scale, subtract } from "../math/index.js";
import type { Store } from "./cache.js";
import { degreesOf } from "./camera.js";
import type { Blob, Survey } from "./dump.js";
import { linksBelow, type FlatNode } from "./flatten.js";
import type { LightDescription } from "./lights.js";
import type { BlenderSession } from "./session.js";
import { UPRIGHT, type SkyBake } from "./world.js";

export interface BakedSky {
  sky: { type: "image"; file: string; rotation: [number, number, number] };
  suns: LightDescription[];
}

/** The panorama's width, by the finest texture that the world has. */
const WIDTHS: [RegExp, number][] = [
  [/Tex(Environment|Image|Voronoi|WhiteNoise|Gabor)/, 4096],
  [/Tex(Noise|Wave|Magic|Checker|Brick)/, 2048],
  [/Tex|Geometry/, 1024],
];
const SUN_PIXELS = 64;

const rowsOf = (m: Matrix): number[][] => [0, 4, 8].map((start) => m.slice(start, start + 4));

export class SkyBaker {
  readonly #baked = new Map<string, Promise<BakedSky>>();

  constructor(
    readonly session: BlenderSession,
    readonly survey: Survey,
    readonly store: Store,
  ) {}

  /** Frames whose nodes are the same share one bake. `images` tells apart those of an image sequence. */
  bake(bake: SkyBake, frame: number, camera: CameraEntry | undefined, images: unknown): Promise<BakedSky> {
    const links = linksBelow(bake.surface);
    const nodes = [...new Set(links.map(({ node }) => node))];
    const usesScreen = links.some(
      ({ node, output }) => node.type === "ShaderNodeTexCoord" && /Window|Camera/.test(output),
    );
    const screen = usesScreen && camera ? screenOf(camera, this.survey) : null;
    const shallow = nodes.map((node) =>
      JSON.stringify(node, (key, value: unknown) => (key === "node" ? nodes.indexOf(value as FlatNode) : value)),
    );
    return getOrInsert(
      this.#baked,
      JSON.stringify([shallow, bake.lightPath, screen, images]),
      async (): Promise<BakedSky> => {
        const common = {
          do: "world",
          world: bake.world,
          light_path: bake.lightPath,
          frame,
          screen,
          samples: 1,
          filter_width: 0.01,
        };
        const render = async (request: object): Promise<Buffer> => {
          const { data } = await this.session.ask<{ data: Blob }>(
            { ...common, ...request },
            `baking the world "${bake.world}"`,
          );
          const bytes = this.session.bytes(data);
          this.session.forget(data);
          return bytes;
        };
        const width = WIDTHS.find(([types]) => nodes.some(({ type }) => types.test(type)))?.[1] ?? 16;
        const lens = { type: "PANO", panorama_type: "EQUIRECTANGULAR" };
        const map = await render({
          width,
          height: width / 2,
          lens,
          rows: rowsOf(lookAlong([0, 0, 0], [1, 0, 0], [0, 0, 1])),
          sun_disc: false,
        });
        const suns: LightDescription[] = [];
        for (const node of nodes.filter(hasSun)) suns.push(await measureSun(node, render));
        return { sky: { type: "image", file: this.store.put(map, ".exr"), rotation: UPRIGHT }, suns };
      },
    );
  }
}

const hasSun = ({ type, properties }: FlatNode): boolean =>
  type === "ShaderNodeTexSky" &&
  properties.sun_disc === true &&
  !["PREETHAM", "HOSEK_WILKIE"].includes(properties.sky_type as string);

/** A close-up with the disc, less one without it, is the sun as the rest of the nodes pass it on. */
async function measureSun(
  { properties }: FlatNode,
  render: (request: object) => Promise<Buffer>,
): Promise<LightDescription> {
  const { sun_elevation: elevation, sun_rotation: azimuth, sun_size: size } = properties as Record<string, number>;
  const toSun: Vector = [
    Math.cos(elevation) * Math.sin(azimuth),
    Math.cos(elevation) * Math.cos(azimuth),
    Math.sin(elevation),
  ];
  const half = 1.05 * Math.tan(Math.max(size, 1e-4) / 2);
  const rows = rowsOf(lookAlong([0, 0, 0], toSun, Math.abs(toSun[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0]));
  const closeUp = async (sun_disc: boolean): Promise<Float32Array> => {
    const request = {
      width: SUN_PIXELS,
      height: SUN_PIXELS,
      lens: { lens: 18 / half },
      rows,
      sun_disc,
      samples: 4,
      filter_width: 0.5,
    };
    return (await readEnvironmentImage(await render(request), "The sun")).pixels;
  };
  const [lit, unlit] = [await closeUp(true), await closeUp(false)];
  const color: [number, number, number] = [0, 0, 0];
  const step = (2 * half) / SUN_PIXELS;
  for (let i = 0; i < lit.length; i++) {
    const pixel = Math.floor(i / 3);
    const [x, y] = [pixel % SUN_PIXELS, Math.floor(pixel / SUN_PIXELS)].map((at) => (at + 0.5) * step - half);
    color[i % 3] += (Math.max(lit[i] - unlit[i], 0) * step * step) / (1 + x * x + y * y) ** 2;
  }
  const visibleTo = ["camera", "diffuse", "glossy", "transmission", "volume"] as const;
  return {
    type: "directional",
    direction: [...scale(toSun, -1)],
    angularDiameter: degreesOf(size),
    color,
    visibleTo: [...visibleTo],
  };
}

/** Rows that take a direction to the camera's axes, and to its picture as x, y and a divisor. */
function screenOf(
  { position = [0, 0, 0], lookAt = [0, 0, -1], up = [0, 1, 0], fov = 40, fit, shift = [0, 0] }: CameraEntry,
  { render }: Survey,
): object {
  const axes = lookAlong(position, subtract(lookAt, position), up);
  const [right, top, forward] = [column(axes, 0), column(axes, 1), scale(column(axes, 2), -1)];
  const sides = [render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y];
  const fitted = fit === "auto" ? Math.max(...sides) : sides[fit === "horizontal" ? 0 : 1];
  const span = 2 * Math.tan((fov * Math.PI) / 360);
  const across = [right, top].map((axis, i) =>
    add(scale(axis, fitted / sides[i] / span), scale(forward, 0.5 - (shift[i] * fitted) / sides[i])),
  );
  return { to_camera: [right, top, forward], to_window: [...across, forward] };
}
