// Basis Universal's WebAssembly transcoder. This file lies directly in src/, so that the path below holds in the sources,
// in the package's build and in the bundle.
import { createRequire } from "node:module";

export interface Ktx2File {
  isValid(): boolean;
  isHDR(): boolean;
  isETC1S(): boolean;
  getWidth(): number;
  getHeight(): number;
  getLayers(): number;
  getFaces(): number;
  getHasAlpha(): number;
  getDFDChannelID0(): number;
  getDFDChannelID1(): number;
  startTranscoding(): number;
  transcodeImage(
    to: Uint8Array,
    level: number,
    layer: number,
    face: number,
    format: number,
    flags: number,
    channel0: number,
    channel1: number,
  ): number;
  close(): void;
  delete(): void;
}

interface Transcoder {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
}

let loading: Promise<Transcoder> | undefined;

async function load(): Promise<Transcoder> {
  const create = createRequire(import.meta.url)("../dist/basis/basis_transcoder.cjs") as () => Promise<Transcoder>;
  const transcoder = await create();
  transcoder.initializeBasis();
  return transcoder;
}

/** The file is open only while `use` runs. */
export async function withKtx2<T>(bytes: Uint8Array, use: (file: Ktx2File) => T): Promise<T> {
  const { KTX2File } = await (loading ??= load());
  // The binding calls the constructor of what it is given, which for a Buffer is deprecated.
  const file = new KTX2File(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  try {
    return use(file);
  } catch (error) {
    // A damaged file may leave the module's memory in any state.
    loading = undefined;
    throw error;
  } finally {
    file.close();
    file.delete();
  }
}
