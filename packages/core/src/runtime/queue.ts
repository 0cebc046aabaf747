import {
  type Bool,
  eachLane,
  forRange,
  type Int,
  intLanes,
  lane,
  LANES,
  loadInt,
  loadInts,
  maskBits,
} from "@rayfarm/jit";
import { ROW, store, uniformVariable, type Variable, when, WORD } from "@rayfarm/jit";

/** Room for this many addresses, and for the padding of the last group. */
export const queueBytes = (capacity: number): number => (capacity + LANES) * WORD;

/** Four records, as an address in each lane. In the last group, lanes that are not `valid` repeat the last record. */
export interface Group {
  addresses: Int;
  valid: Bool;
}

/** A list of records' addresses, while a function fills or reads it. */
export class Queue {
  readonly #end: Variable<Int>;

  constructor(
    readonly start: Int,
    end = start,
  ) {
    this.#end = uniformVariable(end);
  }

  get end(): Int {
    return this.#end.get();
  }

  set end(address: Int) {
    this.#end.set(address);
  }

  hasAny(): Bool {
    return this.end.ne(this.start);
  }

  /** With no branch: it always writes, and moves on by `advance`, which is a word or 0. */
  push(address: Int, advance: Int | number = WORD): void {
    const { end } = this;
    store(end, address);
    this.end = end.add(advance);
  }

  pushLanes(addresses: Int, wanted: Bool): void {
    const advances = maskBits(wanted).and(WORD);
    eachLane((index) => this.push(lane(addresses, index), lane(advances, index)));
  }

  /** Empties the queue as it goes; `step` may put its record back. */
  drain(step: (address: Int, entry: Int) => void): void {
    const { start, end } = this;
    this.end = start;
    forRange(start, end, WORD, (entry) => step(loadInt(entry), entry));
  }

  drainGroups(step: (group: Group) => void): void {
    const { start, end } = this;
    this.end = start;
    forEachGroup(start, end, step);
  }
}

export function forEachGroup(start: Int, end: Int, step: (group: Group) => void): void {
  const size = end.sub(start);
  when(size.and(ROW - 1).ne(0), () => store(end, loadInt(end.sub(WORD)).spread()));
  forRange(start, end, ROW, (entry) => {
    step({ addresses: loadInts(entry), valid: intLanes(0, 4, 8, 12).lt(end.sub(entry)) });
  });
}

/** A queue that lasts between functions: a row that holds its end, and then its entries. */
export class StoredQueue {
  static bytes(capacity: number): number {
    return ROW + queueBytes(capacity);
  }

  constructor(readonly address: Int) {}

  get start(): Int {
    return this.address.add(ROW);
  }

  get end(): Int {
    return loadInt(this.address);
  }

  hasAny(): Bool {
    return this.end.ne(this.start);
  }

  clear(): void {
    store(this.address, this.start);
  }

  push(address: Int): void {
    const { end } = this;
    store(end, address);
    store(this.address, end.add(WORD));
  }

  /** Keeps the end in a register while `fill` runs. */
  open(fill: (queue: Queue) => void): void {
    const queue = new Queue(this.start, this.end);
    fill(queue);
    store(this.address, queue.end);
  }
}
