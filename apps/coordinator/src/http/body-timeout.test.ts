import { once } from "node:events";
import { createServer } from "node:http";
import { connect, type AddressInfo, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { limitBodyWait } from "./body-timeout.js";

const PERIOD_MS = 200;

/** Sends a request's head to a server that starts reading after `busyMs`, and answers a period after the body. */
async function post(header: string, busyMs = 0): Promise<Socket> {
  const server = createServer((request, response) => {
    limitBodyWait(request, response, PERIOD_MS);
    request.on("end", () => setTimeout(() => response.end(), 2 * PERIOD_MS));
    setTimeout(() => request.resume(), busyMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const socket = connect((server.address() as AddressInfo).port, "127.0.0.1");
  socket.write(`POST / HTTP/1.1\r\nhost: farm\r\nconnection: close\r\n${header}\r\n\r\n`);
  return socket;
}

test.each([
  ["content-length: 100", "half"],
  ["transfer-encoding: chunked", "4\r\nhalf\r\n"],
])("a body that stops is answered with 408 and closed: %s", async (header, half) => {
  const socket = await post(header);
  socket.write(half);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 408 [^]*stopped arriving/);
});

test("a steady upload may take many periods, and so may its answer", async () => {
  const socket = await post(`content-length: ${30 * 2048}`);
  for (let part = 0; part < 30; part++) await sleep(20, socket.write(Buffer.alloc(2048)));
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200/);
});

test("a body that the server is slow to read is not at fault", async () => {
  const socket = await post(`content-length: ${1 << 20}`, 4 * PERIOD_MS);
  socket.write(Buffer.alloc(1 << 20));
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200/);
});
