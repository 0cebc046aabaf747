/** At a vertex: sample the lights, weigh those samples by the BSDF, and sample the BSDF. */
import { bool, type Float, forRange, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { Bsdf } from "../bsdf/bsdf.js";
import { Part } from "../geometry/layout.js";
import { candidatesAt } from "../lights/light.js";
import type { MaterialPoint } from "../shading/inputs.js";
import type { Shading } from "../shading/shadings.js";
import { pathAt, tallyAt } from "./records.js";
import type { Paths, Stage, Stages } from "./stages.js";
import { materialPointAt, receiverAt, samplerAt, usable } from "./vertices.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const fraction = (value: Float): Float => value.sub(value.floor());

export function lightStage(
  stages: Stages,
  name: string,
  { transmits, lampsOnly }: { transmits: boolean; lampsOnly: boolean },
): Stage {
  return stages.define(name, (paths) => {
    const bounds = stages.candidateBounds(paths.depth);
    stages.lightGroups.forEach((group, index) => {
      const { x, y, z, w } = samplerAt(paths).numbers(stages.randomGroup(paths.depth, index + 1));
      const count = candidatesAt(group, paths.depth).toFloat();
      forRange(0, candidatesAt(group, paths.depth), 1, (nth) => {
        // The number that matters most is stratified over the candidates; the others step along a lattice.
        const step = nth.toFloat();
        const [strata, lattice] = [
          (u: Float) => u.add(step).div(count),
          (u: Float, by: number) => fraction(u.add(step.mul(by))),
        ];
        const u = vec3(group.choosesLights ? lattice(x, Math.SQRT2) : strata(x), lattice(y, GOLDEN_RATIO), strata(z));
        const { direction, distance, weight, pdf } = group.sample(
          { ...receiverAt(stages, paths, bool(transmits)), lampsOnly },
          u,
        );
        paths
          .candidate(bounds[index].add(nth))
          .write({ direction, distance, weight: weight.div(count), pdf: pdf.mul(count), random: w });
      });
    });
  });
}

/** A tilted normal may face away from the viewer, which would leave a black rim. It is turned back to this cosine. */
const LEAST_COSINE = 0.01;

function shadingFrame(
  { vertex, depth }: Paths,
  point: MaterialPoint,
  { code }: Shading,
): { frame: Basis; tangentSpace: Basis } {
  const { normal, geometricNormal, tangent, bitangent, direction } = vertex.read();
  const tangentSpace = new Basis(tangent, bitangent, normal);
  const mapped = code.shader.normal && tangentSpace.toWorld(code.shader.normal(point));
  const tilted = mapped?.normalize().where(mapped.lengthSquared().gt(1e-12), normal) ?? normal;
  const shortfall = tilted.dot(direction).add(LEAST_COSINE).max(0);
  // A tilted normal may also reflect a ray into the surface, which meets it again from behind that normal. Turned back
  // so little, a mirror would hold it there until the bounces ran out; the true surface sends it away.
  const facing = geometricNormal.where(shortfall.gt(0).and(depth.gt(0)), tilted.sub(direction.mul(shortfall)));
  return { frame: Basis.around(facing.normalize()), tangentSpace };
}

export interface Scattering extends Pick<Bsdf, "allDelta" | "transmits"> {
  stage: Stage;
}

export function scatterStage(stages: Stages, name: string, shading: Shading): Scattering | undefined {
  const { shader } = shading.code;
  const makeBsdf = shader.bsdf;
  if (makeBsdf === undefined) return undefined;
  const traits = { allDelta: false, transmits: false };
  const stage = stages.define(name, (paths) => {
    const { vertex } = paths;
    const point = materialPointAt(stages, paths, shading);
    const { frame, tangentSpace } = shadingFrame(paths, point, shading);
    const frontFace = vertex.get("frontFace");
    const fromTangentSpace = (vector: Vec3): Vec3 => frame.toLocal(tangentSpace.toWorld(vector));
    const bsdf = makeBsdf(
      Object.assign(point, { wo: frame.toLocal(vertex.get("direction").neg()), frontFace, fromTangentSpace }),
    );
    traits.allDelta = bsdf.allDelta;
    traits.transmits = bsdf.transmits;

    const weigh = (index: Int): void => {
      const candidate = paths.candidate(index);
      const wi = frame.toLocal(candidate.get("direction"));
      const { value, pdf } = bsdf.evaluate(wi);
      const share = stages.lightShare(candidate.get("pdf"), pdf);
      const light = vertex.get("throughput").mul(value).mul(candidate.get("weight").mul(share));
      candidate.write({ weight: usable(light), transmitted: wi.z.lt(0) });
    };
    if (!bsdf.allDelta) forRange(0, stages.candidateBounds(paths.depth)[stages.lightGroups.length], 1, weigh);

    const random = samplerAt(paths).numbers(stages.randomGroup(paths.depth, 0));
    const { wi, weight, pdf, isDelta } = bsdf.sample(vec3(random.x, random.y, random.z));
    const transmitted = wi.z.lt(0);
    let onward = frame.toWorld(wi);
    if (shader.normal !== undefined) {
      // A normal map can send a ray to the wrong side of the surface. Ended, it would leave black rims; left to hit
      // the surface again, it would make a flat one light itself. So it is mirrored back.
      const height = onward.dot(tangentSpace.z);
      onward = onward.sub(tangentSpace.z.mul(height.lt(0).xor(transmitted).select(height.add(height), 0)));
    }
    vertex.write({ wi: onward, weight, pdf: isDelta.select(0, pdf), transmitted, roulette: random.w });

    if (stages.nearLights !== undefined && !bsdf.allDelta) {
      const { position, normal } = vertex.read("position", "normal");
      pathAt(paths.addresses).write({ position, transmits: Number(bsdf.transmits), normal, spare: 0 });
    }
    if (shader.absorption !== undefined) {
      const beyond = shader.absorption(point).where(frontFace, 0);
      const absorption = beyond.where(transmitted, pathAt(paths.addresses).get("absorption"));
      pathAt(paths.addresses).write({ absorption, padding: 0 });
    }
  });
  return { stage, ...traits };
}

/** Takes down what the camera sees first, for the passes. */
export function passStage(stages: Stages, name: string, shading: Shading): Stage {
  return stages.define(name, (paths) => {
    const point = materialPointAt(stages, paths, shading);
    const tally = tallyAt(paths.addresses);
    tally.write({
      albedo: shading.code.shader.albedo(point).map((channel) => channel.clamp(0, 1)),
      depth: tally.get("depth").mul(paths.vertex.get("distance")),
      normal: shadingFrame(paths, point, shading).frame.z.map((part) => part.clamp(-1, 1)),
      objectId: Part.at(paths.vertex.get("part")).get("objectId").toFloat(),
    });
  });
}
