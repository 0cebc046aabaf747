import { userNameSchema, userSchema } from "@rayfarm/protocol";
import * as z from "zod";
import type { Farm } from "../farm.js";
import { answers, type Api } from "./api.js";
import type { Auth } from "./auth.js";

const tags = ["users"];

export function userRoutes(api: Api, { store }: Farm, auth: Auth): void {
  const me = z.object({ user: z.string().nullable().describe("Null for the farm's own token.") });
  api.get("/me", { schema: { tags, summary: "Get who is calling", response: answers(me) } }, (request) => ({
    user: auth.userOf(request) ?? null,
  }));

  api.get("/users", { schema: { tags, summary: "List users", response: answers(z.array(userSchema)) } }, (request) => {
    auth.requireOperator(request);
    return store.users.all();
  });

  const body = z.strictObject({ name: userNameSchema });
  const withToken = answers(userSchema.extend({ token: z.string().describe("It is shown only now.") }));
  api.post("/users", { schema: { tags, summary: "Add a user", body, response: withToken } }, (request) => {
    auth.requireOperator(request);
    return auth.addUser(request.body.name);
  });

  const params = z.object({ user: z.string() });
  const schema = { tags, summary: "Withdraw a user's token and sign-ins", params, response: answers(userSchema) };
  api.delete("/users/:user", { schema }, (request) => {
    auth.requireOperator(request);
    return auth.removeUser(request.params.user);
  });
}
