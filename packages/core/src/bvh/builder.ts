/** The kernel that builds four-wide trees from the top down. Their shape does not depend on the number of threads. */
import * as jit from "@rayfarm/jit";
import { forRange, type Int, int, LANES, Module, store, struct, when, WORD } from "@rayfarm/jit";
import { BALANCE_FROM, LinkKind, MAX_WAITING, Node, Primitive } from "./layout.js";
import { BINS_BYTES, countOf, measureRange, Range, splitRange } from "./split.js";

/** One build of any number of trees. It goes in rounds; each does `tasks` and adds the large ones to `nextTasks`. */
export const Build = struct({
  workspaces: "int",
  tasks: "int",
  nextTasks: "int",
  output: "int",
  outputEnd: "int",
  /** 2 for leaves of four triangles; 0 for primitives that are links already. */
  leafShift: "int",
  /** Added to each link. */
  linkBits: "int",
});

/** What a tree is built over. */
export interface LeafKind {
  size: number;
  /** Takes the ids of `count` primitives, the last repeated up to four, and gives the kind of the link to the leaf. */
  write(leaf: Int, ids: Int, count: Int): Int;
  /** Writes the boxes of one run of primitives. */
  bound(runs: Int, index: Int): void;
}

/** A range to make a tree of. Its link goes to the address `slot`. */
export const Task = struct({ ...Range.fields, slot: "int", waiting: "int", rootArea: "float" });

/** The start of each thread's workspace, which is zeros at first. */
export const ThreadState = struct({ nodes: "int", nodesEnd: "int", leaves: "int", leavesEnd: "int", waiting: "int" });

const BINS = 64;
const CHILDREN = BINS + BINS_BYTES;
const SPARE = CHILDREN + LANES * Range.size;
const STACK = SPARE + Range.size;
export const WORKSPACE_BYTES = Math.ceil((STACK + (MAX_WAITING + LANES) * Task.size) / 64) * 64;

/** Threads take output in pieces of this size, which holds whole nodes or whole leaves. */
export const CHUNK_BYTES = 5120;

/** Subtrees of more primitives go to the next round, for any thread to take. */
export const SHARED_FROM = 4096;

/** A range that fits in one leaf is still split if it is this much of its tree, and its parts are this much smaller. */
const LARGE_LEAF = 1 / 512;
const WORTHWHILE = 0.8;

function copyRange(to: Int, from: Int): void {
  Range.at(to).write(Range.at(from).read());
}

function allocate(build: Int, state: Int, what: "nodes" | "leaves", size: number): Int {
  const thread = ThreadState.at(state);
  when(thread.get(what).eq(thread.get(`${what}End`)), () => {
    const chunk = jit.atomicAdd(build, CHUNK_BYTES, Build.offsets.output);
    when(Build.at(build).get("outputEnd").below(chunk.add(CHUNK_BYTES)), jit.trap);
    thread.write({ [what]: chunk, [`${what}End`]: chunk.add(CHUNK_BYTES) });
  });
  const address = thread.get(what);
  thread.write({ [what]: address.add(size) });
  return address;
}

/** Writes the link of a range that is not split further. */
function finishRange(build: Int, state: Int, range: Int, slot: Int, leaves: LeafKind): void {
  const { begin, end } = Range.at(range).read();
  const { leafShift, linkBits } = Build.at(build).read();
  when(
    leafShift.eq(0),
    () => store(slot, Primitive.at(begin).get("id")),
    () => {
      const count = countOf(begin, end);
      const offsets = jit.intLanes(0, 1, 2, 3).min(count.sub(1)).mul(Primitive.size);
      const leaf = allocate(build, state, "leaves", leaves.size);
      store(slot, leaf.or(leaves.write(leaf, Primitive.at(offsets.add(begin)).get("id"), count)).or(linkBits));
    },
  );
}

type Split = (...args: [Int, Int, Int, Int, Int, Int]) => void;

/** Splits the largest child again and again, until there are four or none is worth splitting. Gives their end. */
function chooseChildren(state: Int, task: Int, leafShift: Int, split: Split): Int {
  const children = state.add(CHILDREN);
  const { waiting, rootArea } = Task.at(task).read();
  const fits = (range: Int, most: Int): jit.Bool =>
    countOf(Range.at(range).get("begin"), Range.at(range).get("end")).le(most);
  copyRange(children, task);
  const childrenEnd = jit.uniformVariable(children.add(Range.size));
  const searching = jit.uniformVariable(jit.bool(true));
  jit.repeatWhile(
    () => searching.get().and(childrenEnd.get().ne(children.add(LANES * Range.size))),
    () => {
      const largest = jit.uniformVariable(int(0));
      const largestSize = jit.uniformVariable(jit.float(-1));
      forRange(children, childrenEnd.get(), Range.size, (child) => {
        const { area, final, begin, end } = Range.at(child).read();
        const small = fits(child, int(1)).or(fits(child, int(1).shl(leafShift)).and(area.le(rootArea.mul(LARGE_LEAF))));
        const size = waiting.gt(BALANCE_FROM).select(countOf(begin, end).toFloat(), area.max(0));
        when(final.eq(0).and(small.not()).and(size.gt(largestSize.get())), () => {
          largest.set(child);
          largestSize.set(size);
        });
      });
      const [child, lower, upper] = [largest.get(), state.add(SPARE), childrenEnd.get()];
      searching.set(child.ne(0));
      when(child.ne(0), () => {
        split(child, lower, upper, state.add(BINS), leafShift, waiting.gt(BALANCE_FROM).toInt());
        const [whole, ...parts] = [child, lower, upper].map((range) => Range.at(range).get("area"));
        when(
          fits(child, int(1).shl(leafShift)).and(parts[0].add(parts[1]).ge(whole.mul(WORTHWHILE))),
          () => Range.at(child).write({ final: 1 }),
          () => {
            copyRange(child, lower);
            childrenEnd.set(upper.add(Range.size));
          },
        );
      });
    },
  );
  return childrenEnd.get();
}

function writeNode(node: Int, children: Int, childrenEnd: Int): void {
  forRange(childrenEnd, children.add(LANES * Range.size), Range.size, (unused) => {
    Range.at(unused).write({ low: Infinity, high: -Infinity });
  });
  const boxes = jit.eachLane((index) => Range.at(children, index * Range.size).read());
  const [lowX, lowY, lowZ] = jit.transpose(boxes.map(({ low }) => low));
  const [highX, highY, highZ] = jit.transpose(boxes.map(({ high }) => high));
  Node.at(node).write({ lowX, highX, lowY, highY, lowZ, highZ, links: 0 });
}

function buildTask(build: Int, state: Int, first: Int, split: Split, leaves: LeafKind): void {
  const { leafShift, linkBits } = Build.at(build).read();
  const [stack, children] = [state.add(STACK), state.add(CHILDREN)];
  when(Task.at(first).get("waiting").eq(0), () => {
    measureRange(first, Task.at(first).get("begin"), Task.at(first).get("end"));
    Task.at(first).write({ rootArea: Task.at(first).get("area") });
  });
  Task.at(stack).write(Task.at(first).read());
  const top = jit.uniformVariable(stack.add(Task.size));

  const growNode = (task: Int, childrenEnd: Int): void => {
    const { slot, waiting: above, rootArea } = Task.at(task).read();
    const node = allocate(build, state, "nodes", Node.size);
    writeNode(node, children, childrenEnd);
    store(slot, node.or(LinkKind.node).or(linkBits));
    const waiting = jit.uniformVariable(above.sub(1));
    forRange(children, childrenEnd, Range.size, () => waiting.update((count) => count.add(1)));
    ThreadState.at(state).write({ waiting: ThreadState.at(state).get("waiting").max(waiting.get()) });
    const childSlot = jit.uniformVariable(node.add(Node.offsets.links));
    forRange(children, childrenEnd, Range.size, (child) => {
      const range = Range.at(child).read();
      const count = countOf(range.begin, range.end);
      const queue = (at: Int): void =>
        Task.at(at).write({ ...range, slot: childSlot.get(), waiting: waiting.get(), rootArea });
      const keep = (): void => {
        queue(top.get());
        top.update((address) => address.add(Task.size));
      };
      const share = (): void => queue(jit.atomicAdd(build, Task.size, Build.offsets.nextTasks));
      when(
        count.le(int(1).shl(leafShift)),
        () => finishRange(build, state, child, childSlot.get(), leaves),
        () => when(count.gt(SHARED_FROM), share, keep),
      );
      childSlot.update((address) => address.add(WORD));
    });
  };

  jit.repeatWhile(
    () => top.get().ne(stack),
    () => {
      top.update((address) => address.sub(Task.size));
      const task = top.get();
      const childrenEnd = chooseChildren(state, task, leafShift, split);
      when(
        childrenEnd.eq(children.add(Range.size)),
        () => finishRange(build, state, task, Task.at(task).get("slot"), leaves),
        () => growNode(task, childrenEnd),
      );
    },
  );
}

export function builderModule(leaves: LeafKind): Module {
  const module = new Module();
  const split = module.define("split", ["int", "int", "int", "int", "int", "int"], splitRange);
  module.define("bound", ["int", "int", "int"], (_thread, runs, item) => leaves.bound(runs, item));
  module.define("build", ["int", "int", "int"], (thread, build, item) => {
    const { workspaces, tasks } = Build.at(build).read();
    buildTask(build, workspaces.add(thread.mul(WORKSPACE_BYTES)), tasks.add(item.mul(Task.size)), split, leaves);
  });
  return module;
}
