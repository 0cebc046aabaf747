import { Logger, NodeIO, type GLTF, type JSONDocument } from "@gltf-transform/core";
import { asSceneError, EXPORT_AGAIN } from "../../error.js";
import type { Numbers } from "./accessors.js";
import { meshoptOf, type GltfFile } from "./file.js";

/**
 * Every accessor's array, be it interleaved, sparse, or compressed with Draco or meshopt. The library is shown only
 * what it needs for that.
 */
export async function unpackAccessors(file: GltfFile): Promise<Numbers[]> {
  const { accessors, bufferViews, buffers, meshes } = file.json;
  const resources: JSONDocument["resources"] = {};
  for (const index of file.usedBuffers()) resources[index] = (await file.buffer(index)) as Uint8Array<ArrayBuffer>;
  const dracoPrimitives = meshes
    .flatMap(({ primitives }) => primitives)
    .filter(({ extensions }) => extensions?.KHR_draco_mesh_compression)
    .map(({ attributes, indices, extensions }) => ({ attributes, indices, extensions }));

  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  const extensionsUsed = [];
  if (dracoPrimitives.length > 0) {
    const { KHRDracoMeshCompression } = await import("@gltf-transform/extensions");
    dracoDecoder ??= (await import("draco3dgltf")).default.createDecoderModule();
    io.registerExtensions([KHRDracoMeshCompression]).registerDependencies({ "draco3d.decoder": await dracoDecoder });
    extensionsUsed.push(KHRDracoMeshCompression.EXTENSION_NAME);
  }
  if (bufferViews.some(meshoptOf)) {
    const { EXTMeshoptCompression } = await import("@gltf-transform/extensions");
    const { MeshoptDecoder } = await import("meshoptimizer/decoder");
    await MeshoptDecoder.ready;
    io.registerExtensions([EXTMeshoptCompression]).registerDependencies({ "meshopt.decoder": MeshoptDecoder });
    extensionsUsed.push(EXTMeshoptCompression.EXTENSION_NAME);
  }

  const json = {
    asset: { version: "2.0" },
    extensionsUsed,
    buffers: buffers.map((_, index) => ({ uri: `${index}`, byteLength: 0 })),
    bufferViews: bufferViews.map((view) => ({
      ...view,
      byteStride: view.byteStride || undefined,
      extensions: { EXT_meshopt_compression: meshoptOf(view) },
    })),
    accessors,
    meshes: [{ primitives: dracoPrimitives }],
  } as GLTF.IGLTF;
  try {
    const document = await io.readJSON({ json, resources });
    return document
      .getRoot()
      .listAccessors()
      .map((accessor) => accessor.getArray() as Numbers);
  } catch (error) {
    // A decoder that has aborted stays broken.
    dracoDecoder = undefined;
    throw asSceneError(`${file.label}: its geometry does not decompress`, error, EXPORT_AGAIN);
  }
}

let dracoDecoder: Promise<unknown> | undefined;
