// The entry of a render process: it does all that would hold the host's event loop, set its V8 flags or fill its memory.
import { Worker } from "node:worker_threads";
import { ChildSession } from "./child/child-session.js";
import { HOST_WATCH_THREAD } from "./entries.js";
import { Channel, type Port } from "./process/channel.js";
import type { ChildMessage, HostMessage } from "./process/messages.js";
import { packError } from "./process/packed-error.js";

new Worker(HOST_WATCH_THREAD).unref();

const folder = process.cwd();
const sessions = new Map<number, ChildSession>();
const channel = new Channel<ChildMessage, HostMessage>(process as Port, (message, blobs) => void serve(message, blobs));

async function serve(message: HostMessage, blobs: Uint8Array[]): Promise<void> {
  const id = message.session;
  if ("close" in message) {
    sessions.get(id)?.close();
    sessions.delete(id);
    return;
  }
  const session = sessions.get(id) ?? new ChildSession((progress) => void channel.send({ session: id, progress }));
  sessions.set(id, session);
  try {
    // The host's folder may have been removed and made again since we started.
    process.chdir(folder);
    const answer = await session[message.operation](message.request as never, blobs);
    await channel.send({ session: id, result: answer.result, residentBytes: process.memoryUsage.rss() }, answer.blobs);
  } catch (error) {
    session.hasFailed = true;
    await channel.send({ session: id, error: packError(error), residentBytes: process.memoryUsage.rss() });
  }
}
