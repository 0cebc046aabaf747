import { type Bool, fingerprint, Module, type Vec3, vec3 } from "@rayfarm/jit";
import type { Bsdf } from "../bsdf/bsdf.js";
import { Lambertian } from "../bsdf/lambertian.js";
import type { RayHistory, Shader } from "../materials/material.js";
import { MaterialPoint } from "./inputs.js";

/** Never compiled. It numbers the shared functions and tables, so that each is staged once and has one name. */
let scratch: Module | undefined;

const makerNumbers = new WeakMap<object, number>();
let makerCount = 0;

/**
 * Stages all of a shader at a point of which nothing is known, and gives a hash of the instructions and of the shader's
 * flags. Materials share code by this alone, so whatever a definition does with its data, none can get another's code.
 */
export function shaderFingerprint(shader: Shader, wordCount: number): string {
  const { bsdf: makeBsdf, emission, glass, volumeTraits: _, ...rest } = shader;
  const flags: unknown[] = [
    emission?.typical !== undefined,
    emission?.unsampled,
    glass !== undefined,
    glass?.interior !== undefined,
  ];
  const hash = fingerprint((scratch ??= new Module()), (unknown) => {
    const [vector, flag] = [(): Vec3 => vec3(unknown(), unknown(), unknown()), (): Bool => unknown().gt(0)];
    const uv = [0, 1].map(() => ({ u: unknown(), v: unknown() }));
    const attributes = {
      uv: [uv[0], uv[1]] as const,
      vertexColor: vector(),
      vertexAlpha: unknown(),
      strandRandom: unknown(),
    };
    const ray: RayHistory = {
      isCamera: flag(),
      isShadow: flag(),
      isDiffuse: flag(),
      isGlossy: flag(),
      isSingular: flag(),
      isReflection: flag(),
      isTransmission: flag(),
      isVolumeScatter: flag(),
      depth: unknown(),
      diffuseDepth: unknown(),
      glossyDepth: unknown(),
      transmissionDepth: unknown(),
      transparentDepth: unknown(),
    };
    const results: unknown[] = [];
    const noSite = (): never => {
      throw new Error("Only shader graphs may ask for a point's site.");
    };
    const point = Object.assign(new MaterialPoint(unknown().bits(), wordCount, attributes, vector(), noSite), {
      ray,
      wo: vector(),
      frontFace: flag(),
      fromTangentSpace: (given: Vec3) => given.add(vector()),
      toShadingFrame: (given: Vec3) => given.sub(vector()),
      outsideIor: unknown(),
      wavelength: unknown(),
      minAlpha: unknown(),
      reflectiveCaustics: flag(),
      refractiveCaustics: flag(),
      standIn(make: object, parameters: object): Bsdf {
        if (!makerNumbers.has(make)) makerNumbers.set(make, makerCount++);
        results.push(makerNumbers.get(make), parameters);
        return new Lambertian(vector());
      },
    });
    results.push(emission?.radiance(point));
    for (const [name, part] of Object.entries(rest)) {
      flags.push((part as unknown) === undefined ? [] : [name, typeof part === "function" || part]);
      if (typeof part === "function") results.push(part(point));
    }
    const bsdf = makeBsdf?.(point);
    flags.push(bsdf?.allDelta, bsdf?.transmits);
    return [results, bsdf?.evaluate(vector()), bsdf?.sample(vector()), bsdf?.specularTransmission?.()];
  });
  return `${hash} ${flags.flat().join()}`;
}
