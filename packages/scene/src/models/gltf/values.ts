import * as z from "zod/mini";
import { real } from "../../description/values.js";

export { amount, real } from "../../description/values.js";

export const index = z.int().check(z.gte(0));

export const numbers = (count: number): z.ZodMiniArray<typeof real> => z.array(real).check(z.length(count));

export const list = <Item extends z.ZodMiniType>(item: Item): z.ZodMiniDefault<z.ZodMiniArray<Item>> =>
  z._default(z.array(item), []);
