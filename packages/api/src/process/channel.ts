import { setImmediate } from "node:timers/promises";

/** Copying this much takes well under a millisecond. */
const CHUNK_BYTES = 1 << 19;

/** Either end of Node's IPC channel, with advanced serialization. */
export interface Port {
  send(packet: object, callback: (error: Error | null) => void): unknown;
  on(event: "message", listener: (packet: unknown) => void): unknown;
}

type Packet<Message> =
  { lengths: number[] } | { blob: number; offset: number; chunk: Uint8Array } | { message: Message };

/** Messages in order, each with binary attachments of any size. These go in chunks, so that neither event loop is held. */
export class Channel<Outgoing, Incoming> {
  readonly #port: Port;
  #sending = Promise.resolve();

  constructor(port: Port, onMessage: (message: Incoming, blobs: Uint8Array[]) => void) {
    this.#port = port;
    let blobs: Uint8Array[] = [];
    port.on("message", (received) => {
      const packet = received as Packet<Incoming>;
      if ("lengths" in packet) blobs = packet.lengths.map((length) => new Uint8Array(length));
      else if ("chunk" in packet) blobs[packet.blob].set(packet.chunk, packet.offset);
      else if ("message" in packet) onMessage(packet.message, blobs.splice(0));
    });
  }

  /** Rejects if the message cannot be cloned. A closed channel drops it: each side learns of the other's end by itself. */
  send(message: Outgoing, blobs: readonly Uint8Array[] = []): Promise<void> {
    const sent = this.#sending.then(async () => {
      await this.#write({ lengths: blobs.map(({ length }) => length) });
      for (const [blob, bytes] of blobs.entries()) {
        for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES) {
          if (!(await this.#write({ blob, offset, chunk: bytes.subarray(offset, offset + CHUNK_BYTES) }))) return;
          await setImmediate();
        }
      }
      await this.#write({ message });
    });
    this.#sending = sent.catch(() => {});
    return sent;
  }

  #write(packet: Packet<Outgoing>): Promise<boolean> {
    return new Promise((resolve) => this.#port.send(packet, (error) => resolve(!error)));
  }
}

export function bytesOf(data: ArrayBufferView | ArrayBufferLike): Uint8Array {
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}
