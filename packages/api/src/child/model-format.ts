import { SceneError } from "@rayfarm/scene/error";

/** Enough to get past the comments and material names that open an OBJ file. */
const HEAD_BYTES = 1 << 20;

const STL = { countOffset: 80, headerBytes: 84, triangleBytes: 50 };

/** Tells a model's format from its bytes. */
export function modelExtensionOf(bytes: Uint8Array): string {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const encoding = file[0] === 0xff && file[1] === 0xfe ? "utf-16le" : "utf-8";
  const head = new TextDecoder(encoding).decode(file.subarray(0, HEAD_BYTES)).trimStart();
  // A binary STL file's header may say anything; only its length gives it away.
  const triangles = file.length >= STL.headerBytes ? file.readUInt32LE(STL.countOffset) : 0;
  const surplus = triangles > 0 ? file.length - STL.headerBytes - triangles * STL.triangleBytes : -1;
  if (head.startsWith("glTF") && file[4] < 3) return ".glb";
  if (surplus === 0) return ".stl";
  if (/^ply\s/i.test(head)) return ".ply";
  if (head.startsWith("{")) return ".gltf";
  if (/^solid/i.test(head) || (surplus > 0 && surplus < STL.triangleBytes)) return ".stl";
  if (/^[ \t]*v[ \t]+[-+.\d]/m.test(head)) return ".obj";
  throw new SceneError(
    `These ${bytes.length} bytes are not a glTF, OBJ, PLY or STL model. Give a .blend or a scene file by its path.`,
  );
}
