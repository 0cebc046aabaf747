import { expect, test } from "vitest";
import { jsonChunks } from "./json-chunks.js";

test("a large description is written as JSON.stringify writes it", async () => {
  const objects = Array.from({ length: 20_000 }, (_, i) => ({ name: `é😀"${i}`, at: [i, undefined], no: undefined }));
  const description = { absent: undefined, when: new Date(0), objects, nested: [[objects.slice(0, 3000)], []] };
  expect(Buffer.concat(await jsonChunks(description)).toString()).toBe(JSON.stringify(description));
});

test("a cycle is refused", async () => {
  const description = { objects: [] as object[] };
  description.objects.push(description);
  await expect(jsonChunks(description)).rejects.toThrow("circular");
});
