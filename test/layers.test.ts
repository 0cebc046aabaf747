import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { expect, test } from "vitest";

/** The workspaces that each may import. Every name stands above the line that uses it, so imports flow one way. */
const LAYERS: Record<string, string[]> = {
  "packages/jit": [],
  "packages/scene": [],
  "packages/core": ["jit", "scene"],
  "packages/image": ["scene", "core"],
  "packages/denoise": ["jit", "core", "image"],
  "packages/render": ["scene", "core", "image", "denoise"],
  "packages/protocol": ["scene"],
  "packages/api": ["scene", "core", "image", "render", "protocol"],
  "apps/coordinator": ["scene", "core", "image", "render", "protocol"],
  "apps/worker": ["scene", "core", "image", "render", "protocol"],
  "apps/dashboard": ["scene", "protocol"],
  "apps/blender": [],
  "apps/cli": ["scene", "core", "image", "render", "protocol", "api", "coordinator", "worker"],
};

const workspaces = ["packages", "apps"].flatMap((group) => readdirSync(group).map((name) => `${group}/${name}`));

function importsOf(workspace: string) {
  return readdirSync(join(workspace, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file) && !/\.test\.|testing[\\/]/.test(file))
    .map((file) => join(workspace, "src", file))
    .flatMap((file) => {
      const specifiers = readFileSync(file, "utf8").match(/(?<=(?:\bfrom |\bimport |\bimport\()")[^"]+/g) ?? [];
      return specifiers.map((specifier) => ({ file, specifier }));
    });
}

test.each(workspaces)("%s imports only the layers below it", (workspace) => {
  expect(Object.keys(LAYERS)).toContain(workspace);
  const strays = importsOf(workspace).filter(({ file, specifier }) => {
    if (specifier.startsWith(".")) return relative(workspace, resolve(dirname(file), specifier)).startsWith("..");
    const [scope, name] = specifier.split("/");
    return scope === "@rayfarm" && !LAYERS[workspace].includes(name);
  });
  expect(strays).toEqual([]);
});

test("the tracer knows no files and no network", () => {
  const outside = importsOf("packages/core").filter(({ specifier }) => /^node:(fs|net|https?)\b/.test(specifier));
  expect(outside).toEqual([]);
});
