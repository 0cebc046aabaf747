import type { NodeTypeName } from "@rayfarm/scene/graph";
import type { SurfaceNode } from "../surface-node.js";
import { attribute } from "./attribute.js";
import { bump } from "./bump.js";
import { cameraData } from "./camera-data.js";
import { displacement } from "./displacement.js";
import { fresnel } from "./fresnel.js";
import { geometry } from "./geometry.js";
import { hairInfo } from "./hair-info.js";
import { layerWeight } from "./layer-weight.js";
import { lightFalloff } from "./light-falloff.js";
import { lightPath } from "./light-path.js";
import { normalMap } from "./normal-map.js";
import { objectInfo } from "./object-info.js";
import { particleInfo } from "./particle-info.js";
import { pointInfo } from "./point-info.js";
import { tangent } from "./tangent.js";
import { texCoord } from "./tex-coord.js";
import { texEnvironment } from "./tex-environment.js";
import { texImage } from "./tex-image.js";
import { ambientOcclusion, bevel } from "./unoccluded.js";
import { uvMap } from "./uv-map.js";
import { vectorDisplacement } from "./vector-displacement.js";
import { vectorTransform } from "./vector-transform.js";
import { vertexColor } from "./vertex-color.js";
import { voxelGrid } from "./voxel-grid.js";
import { wireframe } from "./wireframe.js";

export const surfaceNodes = {
  "ambient-occlusion": ambientOcclusion,
  attribute,
  bevel,
  bump,
  "camera-data": cameraData,
  displacement,
  fresnel,
  "new-geometry": geometry,
  "hair-info": hairInfo,
  "layer-weight": layerWeight,
  "light-falloff": lightFalloff,
  "light-path": lightPath,
  "normal-map": normalMap,
  "object-info": objectInfo,
  "particle-info": particleInfo,
  "point-info": pointInfo,
  tangent,
  "tex-coord": texCoord,
  "tex-environment": texEnvironment,
  "tex-image": texImage,
  "uv-map": uvMap,
  "vector-displacement": vectorDisplacement,
  "vector-transform": vectorTransform,
  "vertex-color": vertexColor,
  "voxel-grid": voxelGrid,
  wireframe,
} satisfies { [Type in NodeTypeName]?: SurfaceNode<Type> };
