// Takes Basis Universal's transcoder (Apache-2.0) from three.js, which keeps a current build of it. The rest of three.js
// is not shipped.
import { cpSync } from "node:fs";

const from = (file) => new URL(import.meta.resolve(`three/examples/jsm/libs/basis/${file}`));
cpSync(from("basis_transcoder.js"), "dist/basis/basis_transcoder.cjs");
cpSync(from("basis_transcoder.wasm"), "dist/basis/basis_transcoder.wasm");
