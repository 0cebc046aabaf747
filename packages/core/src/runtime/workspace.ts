/** Lays out the memory that each thread has to itself, while a kernel is staged. */
export class WorkspaceLayout {
  size = 0;

  /** Gives the offset of a new region, which starts on a cache line. */
  reserve(bytes: number): number {
    const offset = this.size;
    this.size += Math.ceil(bytes / 64) * 64;
    return offset;
  }
}
