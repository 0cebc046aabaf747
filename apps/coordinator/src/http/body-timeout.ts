import type { IncomingMessage, ServerResponse } from "node:http";

/** A body must grow by this much in each such period. Node's `requestTimeout` would also end a long, steady upload. */
const PERIOD_MS = 10_000;
const LEAST_BYTES = 1024;

/** Answers 408 to a request whose body stops or only trickles, and closes its connection. */
export function limitBodyWait(request: IncomingMessage, response: ServerResponse, periodMs = PERIOD_MS): void {
  const { headers, socket } = request;
  if (!Number(headers["content-length"]) && !headers["transfer-encoding"]) return;
  let bytesBefore = socket.bytesRead;
  const check = (): void => {
    // With a full buffer, it is the coordinator that is slow.
    const isMoving = socket.bytesRead - bytesBefore >= LEAST_BYTES || socket.isPaused();
    bytesBefore = socket.bytesRead;
    if (isMoving && !request.complete) return;
    clearInterval(timer);
    if (request.complete) return;
    if (response.headersSent) return void socket.destroy();
    const body = JSON.stringify({ error: "The request's body stopped arriving." });
    // Written past the framework, whose handler is still reading and will fail when the socket closes.
    const head = `HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-type: application/json\r\n`;
    socket.write(`${head}content-length: ${body.length}\r\n\r\n${body}`);
    socket.destroySoon();
  };
  // After a pause of this process, bytes that wait are read before the check.
  const timer = setInterval(() => setImmediate(check), periodMs).unref();
  request.once("close", () => clearInterval(timer));
}
