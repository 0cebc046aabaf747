import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PREFACE = `The files in weights/ are Intel Corporation's, from Open Image Denoise, under weights/LICENSE.txt (Apache-2.0).
The files in basis/ are Binomial LLC's, from Basis Universal as three.js builds it, under the same licence.
Rayfarm's bundle also holds code from these libraries.
`;

/** The notices of the libraries that these bundled files came from. */
export function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort((a, b) => (a < b ? -1 : 1)).map(noticeOf);
  return [PREFACE, ...notices].join(`\n${"-".repeat(80)}\n\n`);
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  const body = texts.length > 0 ? texts.join("\n\n") : `By ${author?.name ?? author ?? "its authors"}.`;
  return `${name} ${version} (${license})\n\n${body}\n`;
}
