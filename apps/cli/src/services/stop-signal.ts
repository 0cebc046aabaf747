/**
 * Resolves when the process is asked to stop, or loses the `rayfarm up` that started it.
 * The same signal a second time ends it at once.
 */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.once(event, () => resolve());
    if (process.send && !process.connected) resolve();
    // Listening for `disconnect` must not keep a finished process alive.
    process.channel?.unref();
  });
}
