/** Reads the start of a .blend, to say what is wrong with one that Blender would refuse or has refused. */
import { open } from "node:fs/promises";
import { constants, gunzipSync } from "node:zlib";
import { Decompress } from "fzstd";
import { SceneError } from "../error.js";

/** More than a Zstandard block. */
const HEAD_BYTES = 256 * 1024;

export const RECOVER = "Restore it from the .blend1 backup beside it, from File > Recover, or from version control.";

function inflate(head: Buffer): Buffer {
  if (head.toString("hex", 0, 2) === "1f8b")
    return gunzipSync(head.subarray(0, 1024), { finishFlush: constants.Z_SYNC_FLUSH });
  if (head.toString("hex", 0, 4) !== "28b52ffd") return head;
  const blocks: Uint8Array[] = [];
  new Decompress((block) => void blocks.push(block)).push(head);
  return Buffer.concat(blocks);
}

/** The major and minor version of the Blender that saved it. */
export async function savedVersion(path: string): Promise<[number, number]> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0).finally(() => file.close());
  if (bytesRead === 0) throw new SceneError(`${path} is empty. ${RECOVER}`);
  let text: string;
  try {
    text = inflate(buffer.subarray(0, bytesRead)).toString("latin1", 0, 32);
  } catch (error) {
    throw new SceneError(`${path} is damaged: it does not decompress. ${RECOVER}`, { cause: error });
  }
  if (text.startsWith("version https://git-lfs")) {
    throw new SceneError(`${path} is a Git LFS pointer, not the file. Run git lfs pull.`);
  }
  const [, major, minor] = /^BLENDER(?:[-_]|\d\d-\d\d)[vV](\d\d?)(\d\d)/.exec(text) ?? [];
  if (major === undefined) throw new SceneError(`${path} is damaged, or is not a .blend file. ${RECOVER}`);
  return [Number(major), Number(minor)];
}
