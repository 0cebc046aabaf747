/**
 * Turns strands into the builder's primitives. A thin segment that lies askew fills little of its box, so it is cut
 * into pieces, and the tree's lowest nodes hold a capsule for each piece in place of a box.
 */
import * as jit from "@rayfarm/jit";
import { float, type Int, int, struct, variable, vec3, WORD } from "@rayfarm/jit";
import { Knot, KnotFlag, PIECES_SHIFT, STEPS_MASK } from "../geometry/curve-layout.js";
import { chordOf, type StoredCurves } from "../geometry/curves.js";
import { type Ball, hasFlag, mixBalls, Spline } from "../geometry/segment.js";
import type { Heap } from "../runtime/heap.js";
import type { LeafKind } from "./builder.js";
import { Capsules, CurveLink, LINK_ADDRESS, LINK_LOCAL, Primitive } from "./layout.js";

/** A shape is cut into about this many pieces for each segment, as long as that makes no more than `CUT_UP_TO`. */
const PIECES_PER_SEGMENT = 4;
const CUT_UP_TO = 3_000_000;

/** Beyond this many segments, neighbours share a piece. */
const JOINED_FROM = 3_000_000;

const MOST_PIECES = 32;

/** A piece that is this many radii long fills its box well enough. */
const SHORTEST = 4;

/** Covers the rounding of coordinates. */
const PADDING = 1 / (1 << 21);

const piecesWanted = (segments: number): number => Math.min(PIECES_PER_SEGMENT * segments, CUT_UP_TO);

/** An upper bound on what `planPieces` gives. */
export const mostPieces = (segments: number): number => segments + Math.ceil(Math.SQRT2 * piecesWanted(segments));

/** Writes into each knot how many pieces its segment has, and gives their sum. A segment of no length has none. */
export function planPieces(
  { floats, ints }: Heap,
  { firstKnot, knotsEnd, length }: StoredCurves,
  segments: number,
): number {
  const [stride, joined] = [Knot.size / WORD, Math.ceil(segments / JOINED_FROM)];
  const [flagsAt, positionAt] = [Knot.offsets.flags / WORD, Knot.offsets.position / WORD];
  const unit = segments < CUT_UP_TO ? length / piecesWanted(segments) : Infinity;
  let [count, run] = [0, 0];
  for (let at = firstKnot / WORD; at < knotsEnd / WORD; at += stride) {
    const flags = ints[at + flagsAt];
    let pieces = Number((flags & STEPS_MASK) !== 0);
    if (pieces === 1 && (flags & KnotFlag.sphere) === 0) {
      const chord = chordOf(floats, at + positionAt, stride);
      const wanted = Math.SQRT1_2 * (chord / Math.max(unit, SHORTEST * floats[at + positionAt + 3]));
      while (pieces < wanted && pieces < MOST_PIECES) pieces *= 2;
      if (chord === 0 && count > 0) pieces = 0;
    }
    run = pieces === 0 || (flags & KnotFlag.first) !== 0 ? pieces : run + 1;
    if (pieces > 0 && (run - 1) % joined !== 0 && joined > 1) {
      ints[at - stride + flagsAt] |= KnotFlag.continues;
      pieces = 0;
    }
    ints[at + flagsAt] = flags | (pieces << PIECES_SHIFT);
    count += pieces;
  }
  return count;
}

/** A piece's id is its knot's address plus its number in the segment. Gives the end of what it wrote. */
export function listPieces({ ints }: Heap, { firstKnot, knotsEnd }: StoredCurves, primitives: number): number {
  for (let knot = firstKnot; knot < knotsEnd; knot += Knot.size) {
    const pieces = (ints[(knot + Knot.offsets.flags) / WORD] >> PIECES_SHIFT) & STEPS_MASK;
    for (let piece = 0; piece < pieces; piece++, primitives += Primitive.size)
      ints[(primitives + Primitive.offsets.id) / WORD] = knot + piece;
  }
  return primitives;
}

/** Visits the ends of the piece, and the corners of the steps between them. Steps and pieces are powers of two. */
function forEachBall(id: Int, visit: (ball: Ball) => void): void {
  const [knot, more] = [variable(id.and(LINK_ADDRESS)), variable(jit.bool(true))];
  jit.repeatWhile(
    () => more.get(),
    () => {
      const flags = Knot.at(knot.get()).get("flags");
      const spline = Spline.at(knot.get(), flags);
      const [steps, pieces] = [flags, flags.shr(PIECES_SHIFT)].map((bits) => bits.and(STEPS_MASK).max(1).toFloat());
      const span = steps.div(pieces);
      const start = id.and(~LINK_ADDRESS).toFloat().mul(span);
      const step = variable(start);
      jit.repeatWhile(
        () => step.get().le(start.add(span)),
        () => {
          const whole = step.get().floor();
          const [a, b] = [whole, whole.add(1)].map((corner) => spline.ballAt(corner.div(steps)));
          visit(mixBalls(a, b, step.get().sub(whole)));
          step.update((old) => old.add(span.min(1)));
        },
      );
      more.set(hasFlag(flags, KnotFlag.continues));
      jit.when(more.get(), () => knot.update((address) => address.add(Knot.size)));
    },
  );
}

/** Primitives whose ids are written, and whose boxes are not yet. */
export const PieceRange = struct({ begin: "int", end: "int" });
export const PIECES_PER_RUN = 16_384;

function boundPieces(range: Int, run: Int): void {
  const { begin, end } = PieceRange.at(range).read();
  const first = begin.add(run.mul(PIECES_PER_RUN * Primitive.size));
  const bytes = end.sub(first).min(PIECES_PER_RUN * Primitive.size);
  jit.forRange(0, bytes, jit.LANES * Primitive.size, (offset) => {
    const offsets = jit.intLanes(0, 1, 2, 3).mul(Primitive.size).add(offset).min(bytes.sub(Primitive.size));
    const primitive = Primitive.at(offsets.add(first));
    const [id, least, most] = [primitive.get("id"), variable(vec3(Infinity)), variable(vec3(-Infinity))];
    forEachBall(id, ({ position, radius }) => {
      const reach = position.abs().add(radius).mul(PADDING).add(radius);
      least.update((old) => position.sub(reach).min(old));
      most.update((old) => position.add(reach).max(old));
    });
    const [low, high] = [least.get(), most.get()];
    primitive.write({ low, id, high, size: high.sub(low).sum() });
  });
}

function writeCapsules(leaf: Int, ids: Int, count: Int): Int {
  const [first, last, seen] = [variable(vec3(0)), variable(vec3(0)), variable(jit.bool(false))];
  forEachBall(ids, ({ position }) => {
    first.update((old) => old.where(seen.get(), position));
    last.set(position);
    seen.set(jit.bool(true));
  });
  const [start, axis, widest] = [first.get(), last.get().sub(first.get()), variable(float(0))];
  forEachBall(ids, ({ position, radius }) => {
    const offset = position.sub(start);
    const gap = offset.sub(axis.mul(offset.dot(axis).div(axis.lengthSquared()).clamp(0, 1))).length();
    widest.update((old) => gap.add(radius).max(old));
  });
  const padded = widest.get().add(start.abs().add(axis.abs()).add(widest.get()).maxComponent().mul(PADDING));
  const radius = jit.intLanes(0, 1, 2, 3).lt(count).select(padded, -Infinity);
  Capsules.at(leaf).write({ start, axis, radius, links: ids.and(LINK_ADDRESS).or(CurveLink.segment | LINK_LOCAL) });
  return int(CurveLink.capsules);
}

export const CAPSULE_LEAVES: LeafKind = { size: Capsules.size, write: writeCapsules, bound: boundPieces };
