import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import cookies from "@fastify/cookie";
import staticFiles from "@fastify/static";
import swagger from "@fastify/swagger";
import { API_ROOT, VERSION } from "@rayfarm/protocol/client";
import { printable } from "@rayfarm/scene/error";
import Fastify, { type FastifyError } from "fastify";
import { jsonSchemaTransform, validatorCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import type { Logger } from "pino";
import * as z from "zod";
import type { Farm } from "../farm.js";
import type { CoordinatorOptions } from "../options.js";
import { FULL_DISK, isFullDisk, HttpError } from "../http-error.js";
import { answersWith, BINARY, NO_ANSWER, type Api } from "./api.js";
import type { Auth } from "./auth.js";
import { limitBodyWait } from "./body-timeout.js";
import { assetRoutes, farmRoutes } from "./farm-routes.js";
import { jobRoutes } from "./job-routes.js";
import { queuePage } from "./queue-page.js";
import { userRoutes } from "./user-routes.js";
import { workRoutes } from "./work-routes.js";

const HEADERS = Object.entries({
  "content-security-policy":
    "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; " +
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
});

/** Longer than the largest picture takes to encode. */
const SILENT_CONNECTION_MS = 15 * 60_000;

const HEADER_TIMEOUT = { headersTimeout: 20_000, connectionsCheckingInterval: 5000 };

export async function createServer(farm: Farm, auth: Auth, options: CoordinatorOptions, log: Logger): Promise<Api> {
  const { tls, dashboard } = options;
  const https = tls && { cert: await readFile(tls.cert), key: await readFile(tls.key) };
  const app: Api = Fastify({
    ...((https ? { https: { ...https, ...HEADER_TIMEOUT } } : { http: HEADER_TIMEOUT }) as object),
    forceCloseConnections: true,
    connectionTimeout: SILENT_CONNECTION_MS,
    routerOptions: { maxParamLength: 4096 },
  }).withTypeProvider<ZodTypeProvider>();

  // Zod checks what comes in. What goes out is checked by the compiler, against the same schemas.
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(() => JSON.stringify);
  // A form on another site can send plain text without asking first.
  app.removeContentTypeParser("text/plain");
  app.addHook("onRequest", (request, { raw }, done) => {
    limitBodyWait(request.raw, raw);
    for (const [name, value] of HEADERS) raw.setHeader(name, value);
    done();
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: "The farm has nothing at this address." }));
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { status, message } = httpErrorFor(error, request.raw.errored === error);
    const route = request.routeOptions.url;
    if (status === 500) log.error({ err: error, route }, "Request failed");
    else if (status === 507 && farm.views.noteFullDisk()) log.error({ reason: error.message }, FULL_DISK);
    else log.debug({ route, status, from: request.ip }, message);
    if (status === 401) reply.header("www-authenticate", "Bearer");
    return reply
      .code(status)
      .type("application/json")
      .send({ error: printable(message) });
  });

  await app.register(cookies, { hook: false });
  await app.register(swagger, {
    transform: (route) => {
      const described = jsonSchemaTransform(route);
      // Bytes pass no validator, so they have no zod schema.
      if (route.schema?.consumes?.includes(BINARY)) described.schema.body = { type: "string", format: "binary" };
      return described;
    },
    openapi: {
      openapi: "3.1.0",
      info: { title: "Rayfarm", version: VERSION, description: "Paths under /api/v1/work want the worker token." },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
  });

  /** Routes that share a role, and whatever body parsers they add. */
  const group = async (role: "user" | "worker", prefix: string, routes: (api: Api) => void): Promise<void> => {
    await app.register(async (scope) => routes(scope.addHook("onRequest", auth.require(role))), { prefix });
  };
  openRoutes(app, auth);
  await group("worker", API_ROOT, (api) => workRoutes(api, farm, options));
  await group("user", API_ROOT, (api) => {
    jobRoutes(api, farm, auth);
    farmRoutes(api, farm, auth);
    userRoutes(api, farm, auth);
    assetRoutes(api, farm);
    api.get("/openapi.json", { schema: { hide: true } }, () => app.swagger());
  });
  await group("user", "", (api) => {
    const schema = { tags: ["farm"], summary: "Get metrics", response: answersWith("For Prometheus.", "text/plain") };
    api.get("/metrics", { schema }, async (_request, reply) =>
      reply.type(farm.metrics.contentType).send(await farm.metrics.text(farm.broadcast.status())),
    );
    queuePage(api, farm.queue.bull);
  });
  if (dashboard !== undefined) await app.register(staticFiles, { root: resolve(dashboard), dotfiles: "ignore" });
  return app;
}

function openRoutes(app: Api, auth: Auth): void {
  const open = { tags: ["farm"], security: [] };
  const health = { 200: z.object({ status: z.literal("ok") }) };
  app.get("/healthz", { schema: { ...open, summary: "See that the coordinator serves", response: health } }, () => ({
    status: "ok" as const,
  }));

  const body = z.strictObject({ token: z.string() });
  app.post(
    `${API_ROOT}/session`,
    { bodyLimit: 8192, schema: { ...open, summary: "Trade a user's token for a cookie", body, response: NO_ANSWER } },
    (request, reply) => {
      auth.signIn(request.body.token, request, reply);
      reply.code(204).send();
    },
  );
  app.delete(
    `${API_ROOT}/session`,
    { schema: { ...open, summary: "End the sign-in", response: NO_ANSWER } },
    async (request, reply) => {
      await auth.signOut(request, reply);
      reply.code(204);
    },
  );
}

function httpErrorFor(error: FastifyError, isBrokenRequest: boolean): HttpError {
  if (error instanceof HttpError) return error;
  if (isFullDisk(error)) return new HttpError(507, FULL_DISK);
  const status = isBrokenRequest ? 400 : (error.statusCode ?? 500);
  if (status < 500) return new HttpError(status, error.message.slice(0, 1000));
  return new HttpError(500, "The coordinator failed at this request. Its log says why.");
}
