/**
 * Chooses among any number of lights by about what each gives a point, in a few steps: after Conty Estevez and Kulla
 * 2018, "Importance Sampling of Many Lights with Adaptive Tree Splitting", with four branches to a fork.
 */
import * as jit from "@rayfarm/jit";
import { eachLane, type Float, float, type Int, int, LANES, repeatWhile, struct, variable } from "@rayfarm/jit";
import { LightHeader, type Receiver } from "./light.js";

/** Four branches side by side. An unused one is zeros. */
export const Fork = struct({
  center: "vec3s",
  halfSize: "vec3s",
  power: "floats",
  /** Added to the squared distance from the centre. */
  leastSquared: "floats",
  link: "ints",
  /** The mean of its lights' `Facing`, by power. */
  normal: "vec3s",
  normalSquared: "floats",
  fromSquared: "floats",
  /** The branch that leads to it. */
  parent: "int",
});

/** Set in a link that leads to a fork, not to a light. A branch is named by its fork plus its slot. */
export const TO_FORK = 4;
const SLOT = 3;

export interface LightTree {
  root: Int;
  /** Whether any light shines to one side. */
  oriented: boolean;
}

type Branches = jit.StagedFields<typeof Fork.fields>;

/** Within 4%, which does for a weight: halving a float's bits halves its exponent. */
const roughInverseRoot = (value: Float): Float => int(0x5f376430).sub(value.bits().shr(1)).asFloat();

/**
 * A branch's intensity toward a point, over its mean. For one flat light that is 4 max(0, cos θ) = 2 (cos θ + |cos θ|).
 * For several, the mean of |cos θ| is guessed from how short their mean normal is. Close by, it fades to 1.
 */
function orientationOf({ normal, normalSquared, fromSquared }: Branches, offset: jit.Vec3, inverse: Float): Float {
  const trust = fromSquared.mul(inverse.square()).oneMinus().bits().max(0).asFloat();
  const away = normal.dot(offset).mul(inverse).mul(trust.add(trust));
  return away.square().add(normalSquared.mul(trust.square()).oneMinus()).sqrt().sub(away);
}

/** Of one receiver's four branches. Floats that are not negative order as their bits do, and integers are quicker to clamp. */
function weigh(
  branches: Branches,
  { oriented }: LightTree,
  position: jit.Vec3,
  normal: jit.Vec3,
  signless: Int,
): Float {
  const offset = branches.center.sub(position);
  const inverse = roughInverseRoot(offset.lengthSquared().add(branches.leastSquared));
  // The box's highest corner: no light below the horizon is chosen, and every one above it can be.
  const top = offset.dot(normal).bits().and(signless).asFloat().add(branches.halfSize.dot(normal.abs()));
  const cosine = top.mul(inverse).bits().clamp(0, ONE_BITS).asFloat();
  const intensity = branches.power.mul(oriented ? orientationOf(branches, offset, inverse) : 1);
  return jit.unsignedMin(cosine.mul(intensity).mul(inverse).mul(inverse).bits(), int(MOST_WEIGHT_BITS)).asFloat();
}

const [ONE_BITS, MOST_WEIGHT_BITS] = new Int32Array(Float32Array.of(1, 1e37).buffer);

/** Each lane's fork is weighed with a branch to a lane, as it is stored, which spares transposing it. */
function weighBranches(
  fork: Int,
  tree: LightTree,
  receiver: Receiver,
): { weights: readonly Float[]; links: readonly Int[] } {
  const forks = jit.laneAddresses(fork).map((address) => Fork.at(address).read());
  const signless = receiver.transmits.select(int(0x7fffffff), -1);
  const weights = eachLane((lane) => {
    const own = <T extends Float | Int>(value: T): T => (value.uniform ? value : jit.broadcast(value, lane));
    return weigh(forks[lane], tree, receiver.position.map(own), receiver.normal.map(own), own(signless));
  });
  return { weights: jit.transpose(weights), links: jit.transpose(forks.map(({ link }) => link)) };
}

const sumOf = (weights: readonly Float[]): Float => weights.reduce((sum, weight) => sum.add(weight));

/** Gives a light's address, or 0 if none can light the receiver, and the chance with which it was chosen. */
export function chooseLight(tree: LightTree, receiver: Receiver, u: Float): { light: Int; chance: Float } {
  const [link, chance, rest] = [variable(tree.root), variable(float(1)), variable(u)];
  repeatWhile(
    () => link.get().and(TO_FORK).ne(0),
    () => {
      const { weights, links } = weighBranches(link.get().sub(TO_FORK), tree, receiver);
      const total = sumOf(weights);
      const target = rest.get().mul(total);
      let [chosen, weight, start, end] = [links[0], weights[0], float(0), weights[0]];
      for (let slot = 1; slot < LANES; slot++) {
        const passed = target.ge(end).and(weights[slot].gt(0));
        [chosen, weight, start] = [
          passed.select(links[slot], chosen),
          passed.select(weights[slot], weight),
          passed.select(end, start),
        ];
        end = end.add(weights[slot]);
      }
      link.set(weight.gt(0).select(chosen, 0));
      chance.update((old) => old.mul(weight.div(total)));
      rest.set(target.sub(start).div(weight).clamp(0, 1));
    },
  );
  return { light: link.get(), chance: chance.get() };
}

/** The chance that `chooseLight` gives this light. */
export function chanceOfLight(light: Int, tree: LightTree, receiver: Receiver): Float {
  const branch = variable(LightHeader.at(light).get("branch"));
  const chance = variable(branch.get().ne(0).or(light.eq(tree.root)).select(1, 0));
  repeatWhile(
    () => branch.get().ne(0),
    () => {
      const [fork, slot] = [branch.get().and(~SLOT), branch.get().and(SLOT)];
      const { weights } = weighBranches(fork, tree, receiver);
      const weight = weights.reduce((found, other, index) => slot.eq(int(index)).select(other, found));
      chance.update((old) => old.mul(weight.div(sumOf(weights)).max(0)));
      branch.set(jit.loadInt(fork, Fork.offsets.parent));
    },
  );
  return chance.get();
}

const floorLog2 = (count: number): number => 31 - Math.clz32(count);

/**
 * The deeper the tree, the rougher its guess, and the more it pays to compare candidates by the BSDF. The triangles of
 * one of the `sources` are much alike, so they count for less.
 */
export function candidatesAmong(lights: number, sources: number): [first: number, later: number] {
  const first = Math.max(1, Math.min(6, floorLog2(lights), Math.max(3, floorLog2(sources) + 1)));
  return [first, Math.max(1, first >> 1)];
}
