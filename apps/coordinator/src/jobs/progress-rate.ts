const WINDOW_MS = 20_000;
const MARK_MS = 250;

/** How fast a job's progress has grown of late. */
export class ProgressRate {
  private marks: { time: number; progress: number }[] = [];

  mark(progress: number, time: number): void {
    const { marks } = this;
    if (marks.length > 2 && time - marks[marks.length - 2].time < MARK_MS) marks.pop();
    marks.push({ time, progress });
    while (marks.length > 4 && time - marks[1].time > WINDOW_MS) marks.shift();
  }

  reset(): void {
    this.marks = [];
  }

  get isStarted(): boolean {
    return this.marks.length > 0;
  }

  /** Progress a second; 0 until two marks differ. */
  get rate(): number {
    const first = this.marks[0];
    const last = this.marks[this.marks.length - 1];
    return this.marks.length > 1 && last.time > first.time
      ? (1000 * (last.progress - first.progress)) / (last.time - first.time)
      : 0;
  }
}
