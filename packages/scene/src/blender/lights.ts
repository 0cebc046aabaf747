import type { SnapshotDescription } from "../description/schema.js";
import type { Matrix, Vector } from "../frame.js";
import { LIMITS } from "../limits.js";
import { clamp, column, length, normalize, scale } from "../math/index.js";
import { degreesOf } from "./camera.js";
import type { LightDump, ObjectDump } from "./dump.js";
import { emissionOf } from "./light-nodes.js";
import type { ShadingContext } from "./materials.js";
import { isVisibleTo } from "./objects.js";

export type LightDescription = NonNullable<SnapshotDescription["lights"]>[number];

type Triple = [number, number, number];

export function exportLight(
  object: ObjectDump,
  light: LightDump,
  matrix: Matrix,
  context: ShadingContext,
  material?: string,
): LightDescription | undefined {
  const [x, y, z, position] = [0, 1, 2, 3].map((axis) => column(matrix, axis));
  if (light.type === "AREA" && light.cycles.is_portal) return undefined;
  const { color: emission, ...fading } = material ? { color: [1, 1, 1] } : emissionOf(light, object.name, context);
  const tint = light.use_temperature ? (light.temperature_color ?? [1, 1, 1]) : [1, 1, 1];
  const power = light.energy * 2 ** (light.exposure ?? 0);
  const color = light.color.map((value, i) => value * tint[i] * emission[i] * Math.sign(power));
  if (color.some((value) => value < 0)) context.warn(`The negative light "${object.name}" is left out.`);
  if (!color.some((value) => value > 0) || (light.type !== "POINT" && length(z) === 0)) return undefined;

  const rays = (["camera", "diffuse", "glossy", "transmission", "volume"] as const).filter((ray) =>
    isVisibleTo(object, ray),
  );
  const common = (
    intensity: number,
  ): Omit<Extract<LightDescription, { type: "directional" }>, "type" | "direction" | "keyframes"> => ({
    color: color.map((value) => clamp(value, 0, LIMITS.magnitude)) as Triple,
    intensity: Math.min(Math.abs(intensity), LIMITS.magnitude),
    shadows: light.use_shadow,
    ...((rays.length !== 4 || rays[0] === "camera") && { visibleTo: rays }),
    ...(light.cycles.max_bounces < LIMITS.bounces && { maxBounces: light.cycles.max_bounces }),
    ...(!light.cycles.use_multiple_importance_sampling && { mis: false }),
  });
  const unit = (vector: Vector): Triple | undefined => (length(vector) > 0 ? [...normalize(vector)] : undefined);
  const aim = { position: [...position] as Triple, direction: unit(scale(z, -1)), up: unit(y) };
  const isNormalized = light.normalize ?? true;

  if (light.type === "SUN") {
    const disc = isNormalized || light.angle === 0 ? 1 : Math.PI * Math.sin(light.angle / 2) ** 2;
    return {
      type: "directional",
      direction: aim.direction as Triple,
      angularDiameter: Math.min(degreesOf(light.angle), 180),
      ...common(power * disc),
    };
  }
  if (light.type === "AREA") {
    const isRound = light.shape === "DISK" || light.shape === "ELLIPSE";
    const height = light.shape === "RECTANGLE" || light.shape === "ELLIPSE" ? light.size_y : light.size;
    const size = [light.size * length(x), height * length(y)] as const;
    const area = size[0] * size[1] * (isRound ? Math.PI / 4 : 1);
    if (area === 0) return undefined;
    const spread = Math.min(degreesOf(light.spread), 180);
    return {
      type: "area",
      ...aim,
      size,
      shape: isRound ? "ellipse" : "rectangle",
      spread,
      material,
      ...fading,
      ...common(power / Math.PI / (isNormalized ? area : 1)),
    };
  }
  const radius = light.shadow_soft_size;
  const surface = isNormalized ? 1 : radius > 0 ? 4 * Math.PI * radius ** 2 : 4;
  const bulb = {
    radius,
    ...fading,
    shape: light.use_soft_falloff ? "disk" : "sphere",
    ...common((power * surface) / (4 * Math.PI)),
  } as const;
  if (light.type === "POINT") return { type: "point", position: aim.position, ...bulb };
  const stretch = [length(x) / length(z) || 1, length(y) / length(z) || 1] as const;
  return {
    type: "spot",
    ...aim,
    outerAngle: clamp(degreesOf(light.spot_size) / 2, 0.01, 90),
    blend: light.spot_blend,
    scale: stretch,
    material,
    ...bulb,
  };
}
