import { struct } from "@rayfarm/jit";
import type { Light } from "@rayfarm/scene/frame";
import { expect, test, vi } from "vitest";
import { FLOOR, lamp, onFloor, sun } from "../testing/frames.js";
import { expectColor, useRenderer } from "../testing/pictures.js";
import type { LightEntry } from "./light.js";

const PADDING = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`unused${i}`, "vec3" as const]));

/** Puts 360 bytes before a kind's own fields. */
function padded(entry: LightEntry, name = `padded ${entry.kind.name}`): LightEntry {
  const record = struct({ ...PADDING, ...entry.kind.record.fields });
  const filling = Object.fromEntries(Object.keys(PADDING).map((field) => [field, [7, 0, 0]]));
  return { ...entry, kind: { ...entry.kind, name, record }, fields: { ...filling, ...entry.fields } };
}

const changes = vi.hoisted(() => new Map<unknown, (entry: LightEntry) => LightEntry>());
vi.mock("./registry.js", async (original) => {
  const { describeLight } = await original<typeof import("./registry.js")>();
  return {
    describeLight: (...[light, shift]: Parameters<typeof describeLight>) =>
      (changes.get(light) ?? ((entry) => entry))(describeLight(light, shift)),
  };
});

const render = useRenderer();

test.each([
  ["near", () => lamp([0, 0, 1], 1)],
  ["distant", () => sun([0, 0, 1], 1)],
])("%s lights stay white when some have large records", async (_, make) => {
  const lights: Light[] = [make(), make(), make(), make()];
  for (const index of [0, 2]) changes.set(lights[index], padded);
  expectColor(await render({ instances: [FLOOR], lights }), onFloor(4));
});

test("two kinds may not share a name", async () => {
  const lights = [lamp([0, 0, 1], 1), lamp([0, 0, 2], 1)];
  changes.set(lights[1], (entry) => padded(entry, entry.kind.name));
  await expect(render({ instances: [FLOOR], lights })).rejects.toThrow('Two kinds of light are named "point"');
});
