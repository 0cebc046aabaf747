/** One-sided rectangles and ellipses that rays pass through, as Blender's area lights are. */
import { asin, type Bool, bool, computeWhere, type Float, float, sin, sinCosTurns, struct } from "@rayfarm/jit";
import { type StagedFields, variable, type Vec3, vec3, when } from "@rayfarm/jit";
import type { Light } from "@rayfarm/scene/frame";
import { add, cross, scale, tan } from "@rayfarm/scene/math";
import { Basis } from "../basis.js";
import { meanOf } from "../color.js";
import { boxAround } from "../geometry/box.js";
import { sampleDisk } from "../sampling.js";
import { withFalloff } from "./falloff.js";
import { type LightEntry, type LightKind, SHADOW_REACH } from "./light.js";
import { withPattern } from "./pattern.js";
import { type Rectangle, SphericalRectangle } from "./spherical-rectangle.js";

const record = struct({
  position: "vec3",
  halfWidth: "float",
  right: "vec3",
  halfHeight: "float",
  up: "vec3",
  /** The tangent of half the spread. */
  slope: "float",
  /** Under a spread, the radiance at an angle a from the normal is this times (slope − tan a). */
  radiance: "vec3",
});
type Fields = typeof record.fields;
type Shape = (Light & { type: "area" })["shape"];

/** A light whose diagonal, squared, is less than this share of its squared distance is sampled as well by area. */
const NEAR = 0.2;
/** Below this, 32-bit floats cannot invert the solid angle. */
const LEAST_SOLID_ANGLE = 0.004;

/** A light as one point sees it. That point is the origin, and the light lies in the plane at height `z`. */
class View {
  readonly basis: Basis;
  readonly center: Vec3;
  /** The part of the light's bounding rectangle that can reach the point. */
  readonly window: Rectangle;
  /** The radius of the circle, around the z axis, from within which the beam reaches the point. */
  readonly footprint: Float;
  /** Whether that circle is narrow, and lies wholly on the light. */
  readonly samplesBeam: Bool;
  /** Whether the whole ellipse is a smaller target than the window. */
  readonly samplesEllipse: Bool;
  readonly #windowArea: Float;
  readonly #ellipseArea: Float;

  constructor(
    readonly light: StagedFields<Fields>,
    readonly shape: Shape,
    readonly spreads: boolean,
    from: Vec3,
  ) {
    const { halfWidth, halfHeight, right, up, slope } = light;
    this.basis = new Basis(right, up, right.cross(up));
    const { x, y, z } = (this.center = this.basis.toLocal(light.position.sub(from)));
    const reach = (this.footprint = z.mul(slope));
    const clip = (edge: Float): Float => (spreads ? edge.clamp(reach.neg(), reach) : edge);
    const [x0, x1, y0, y1] = [x.sub(halfWidth), x.add(halfWidth), y.sub(halfHeight), y.add(halfHeight)].map(clip);
    this.window = { x0, x1, y0, y1, z };
    this.#windowArea = spreads ? x1.sub(x0).mul(y1.sub(y0)) : halfWidth.mul(halfHeight).mul(4);
    this.#ellipseArea = halfWidth.mul(halfHeight).mul(Math.PI);
    this.samplesBeam = spreads ? slope.lt(1).and(this.covers(float(0), float(0), reach)) : bool(false);
    this.samplesEllipse =
      shape === "rectangle" ? bool(false) : spreads ? this.#ellipseArea.lt(this.#windowArea) : bool(true);
  }

  /** Whether the light covers this point of its plane, and a circle of radius `margin` around it. */
  covers(x: Float, y: Float, margin = float(0)): Bool {
    const { halfWidth, halfHeight } = this.light;
    const [across, along] = [x.sub(this.center.x), y.sub(this.center.y)];
    if (this.shape === "rectangle")
      return across.abs().add(margin).le(halfWidth).and(along.abs().add(margin).le(halfHeight));
    const radius = across.div(halfWidth).square().add(along.div(halfHeight).square()).sqrt();
    return radius.add(margin.div(halfWidth.min(halfHeight))).le(1);
  }

  /** A soft box's grid hides more of the light, the further from its normal it is seen. */
  radiance(x: Float, y: Float): Vec3 {
    const { radiance, slope } = this.light;
    return this.spreads
      ? radiance.mul(slope.sub(x.square().add(y.square()).sqrt().div(this.center.z)).max(0))
      : radiance;
  }

  /** Whether the window is near enough for its solid angle to be worth finding. */
  get isNear(): Bool {
    const { x0, x1, y0, y1, z } = this.window;
    const nearest = vec3(x0.max(x1.neg()).max(0), y0.max(y1.neg()).max(0), z).lengthSquared();
    const diagonal = x1.sub(x0).square().add(y1.sub(y0).square());
    return diagonal.gt(nearest.mul(NEAR)).and(z.gt(0)).and(this.samplesBeam.or(this.samplesEllipse).not());
  }

  /** Of `sampleByArea`, per solid angle. */
  pdfByArea(x: Float, y: Float): Float {
    const { z } = this.center;
    const across = x.square().add(y.square());
    const squared = across.add(z.square());
    const inBeam = across
      .sqrt()
      .div(this.footprint)
      .oneMinus()
      .mul(3 / Math.PI)
      .div(this.footprint.square());
    const even = this.samplesEllipse.select(this.#ellipseArea, this.#windowArea).reciprocal();
    return this.samplesBeam.select(inBeam, even).mul(squared).mul(squared.sqrt()).div(z);
  }

  sampleByArea(u: Float, v: Float): Vec3 {
    const { x0, x1, y0, y1, z } = this.window;
    const disk = sampleDisk(u, v);
    const onEllipse = this.center.add(vec3(disk.x.mul(this.light.halfWidth), disk.y.mul(this.light.halfHeight), 0));
    const even = onEllipse.where(this.samplesEllipse, vec3(x0.mix(x1, u), y0.mix(y1, v), z));
    const inBeam = (): Vec3 => {
      // The beam's profile is a cone, whose distribution over the radius is smoothstep. This is its inverse.
      const radius = float(0.5)
        .sub(sin(asin(u.mul(2).oneMinus()).mul(1 / 3)))
        .mul(this.footprint);
      const around = sinCosTurns(v);
      return vec3(around.cos.mul(radius), around.sin.mul(radius), z);
    };
    return computeWhere(this.samplesBeam, inBeam, even);
  }
}

function areaKind(shape: Shape, spreads: boolean): LightKind<Fields> {
  return {
    name: spreads ? `${shape} with spread` : shape,
    record,
    sample(light, receiver, u, v) {
      const view = new View(light, shape, spreads, receiver.position);
      const byArea = view.sampleByArea(u, v);
      const [point, pdf] = [variable(byArea), variable(view.pdfByArea(byArea.x, byArea.y))];
      when(view.isNear, () => {
        const rectangle = new SphericalRectangle(view.window);
        when(rectangle.solidAngle.gt(LEAST_SOLID_ANGLE), () => {
          const { x, y } = rectangle.sample(u, v);
          point.set(vec3(x, y, byArea.z));
          pdf.set(rectangle.solidAngle.reciprocal());
        });
      });
      const { x, y, z } = point.get();
      const distance = point.get().length();
      const lit = z
        .gt(0)
        .and(pdf.get().gt(0))
        .and(shape === "ellipse" && spreads ? view.covers(x, y) : true);
      return {
        direction: view.basis.toWorld(point.get().div(distance)),
        distance: distance.mul(SHADOW_REACH),
        weight: view.radiance(x, y).div(pdf.get()).where(lit, 0),
        pdf: pdf.get(),
      };
    },
    intersect(light, receiver, direction) {
      const view = new View(light, shape, spreads, receiver.position);
      const local = view.basis.toLocal(direction);
      const distance = view.center.z.div(local.z);
      const { x, y } = local.mul(distance);
      const met = view.center.z.gt(0).and(local.z.gt(0)).and(view.covers(x, y));
      const byArea = view.pdfByArea(x, y);
      const bySolidAngle = (): Float => {
        const { solidAngle } = new SphericalRectangle(view.window);
        return solidAngle.gt(LEAST_SOLID_ANGLE).select(solidAngle.reciprocal(), byArea);
      };
      const pdf = computeWhere(met.and(view.isNear), bySolidAngle, byArea);
      return { distance, radiance: view.radiance(x, y).where(met, 0), pdf };
    },
  };
}

/** With no spread at all, each point is lit from straight across. */
function collimatedKind(shape: Shape): LightKind<Fields> {
  return {
    name: `collimated ${shape}`,
    record,
    sample(light, receiver) {
      const view = new View(light, shape, false, receiver.position);
      const lit = view.center.z.gt(0).and(view.covers(float(0), float(0)));
      return {
        direction: view.basis.z,
        distance: view.center.z.mul(SHADOW_REACH),
        weight: light.radiance.mul(Math.PI).where(lit, 0),
        pdf: float(Infinity),
      };
    },
  };
}

/** In degrees. Nearer than this to 0 or 180, a spread makes no difference that 32-bit directions could show. */
const SPREAD_MARGIN = 0.01;

export function area(light: Light & { type: "area" }): LightEntry<Fields> {
  const { position, direction, up, shape, spread, intensity } = light;
  const [halfWidth, halfHeight] = [light.size[0] / 2, light.size[1] / 2];
  const right = cross(direction, up);
  const spreads = spread >= SPREAD_MARGIN && spread <= 180 - SPREAD_MARGIN;
  const angle = (spread * Math.PI) / 360;
  const slope = spreads ? tan(angle) : 0;
  // Over the hemisphere, (slope − tan a) cos a integrates to π (slope − angle).
  const radiance = spreads ? scale(intensity, 1 / (slope - angle)) : intensity;
  const reach = (axis: typeof up, half: number): typeof up => [
    Math.abs(axis[0]) * half,
    Math.abs(axis[1]) * half,
    Math.abs(axis[2]) * half,
  ];
  const entry = {
    kind: spread < SPREAD_MARGIN ? collimatedKind(shape) : areaKind(shape, spreads),
    fields: { position, halfWidth, right, halfHeight, up, slope, radiance },
    // Over the directions that it lights, it shows half its area, which is a quarter over all.
    power: (meanOf(intensity) * halfWidth * halfHeight * (shape === "ellipse" ? Math.PI : 4)) / 4,
    facing: { normal: direction, from: 0 },
    bounds: boxAround(position, add(reach(right, halfWidth), reach(up, halfHeight))),
  };
  const fading = withFalloff(entry, light);
  return light.material ? withPattern(fading, light.material, { ...light, projected: false }) : fading;
}
