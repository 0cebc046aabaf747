// Ends the render process as soon as its host has gone. On the main thread, parsing a large file would delay that.
import { Socket } from "node:net";

new Socket({ fd: 0, writable: false })
  .on("error", () => {})
  .on("close", () => process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL"))
  .resume();
