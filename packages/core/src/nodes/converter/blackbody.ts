import { callShared, int, lookUpRow, polynomial, vec3 } from "@rayfarm/jit";
import { BLACKBODY_BREAKS, BLACKBODY_PIECES } from "@rayfarm/scene/math";
import type { NodeDefinition } from "../node.js";

export const blackbody: NodeDefinition<"blackbody"> = ({ temperature }) => {
  const [r, g, b] = callShared("blackbody", [temperature], (given) => {
    const kelvins = given.clamp(1, 20_000);
    const first = BLACKBODY_BREAKS.reduce((sum, start) => sum.add(kelvins.ge(start).toInt()), int(0)).mul(12);
    const [red, green, blue] = [0, 4, 8].map((offset) => lookUpRow(BLACKBODY_PIECES, first.add(offset)));
    const rational = [red, green].map((row) => row[0].add(row[1].mul(kelvins)).add(row[2].div(kelvins)));
    return [...rational, polynomial(kelvins, blue)].map((channel) => channel.max(0));
  });
  return { color: vec3(r, g, b) };
};
