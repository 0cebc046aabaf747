import type { NodeDefinitions } from "../node.js";
import { brick } from "./brick.js";
import { checker } from "./checker.js";
import { gabor } from "./gabor.js";
import { gradient } from "./gradient.js";
import { magic } from "./magic.js";
import { noise } from "./noise.js";
import { voronoi } from "./voronoi.js";
import { wave } from "./wave.js";
import { whiteNoise } from "./white-noise.js";

export const textures = {
  "tex-brick": brick,
  "tex-checker": checker,
  "tex-gabor": gabor,
  "tex-gradient": gradient,
  "tex-magic": magic,
  "tex-noise": noise,
  "tex-voronoi": voronoi,
  "tex-wave": wave,
  "tex-white-noise": whiteNoise,
} satisfies NodeDefinitions;
