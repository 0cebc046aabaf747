import { createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import { FarmError, readToken, SAME_ORIGIN_HEADER, tokenFile, type Role } from "@rayfarm/protocol/node";
import type { FastifyReply, FastifyRequest, onRequestHookHandler } from "fastify";
import { HttpError } from "../http-error.js";
import type { DataFolder } from "../store/folder.js";

const SESSION_SECONDS = 30 * 24 * 3600;

const VARIABLES = { user: "RAYFARM_TOKEN", worker: "RAYFARM_WORKER_TOKEN" };
const COMMANDS = { user: "rayfarm token", worker: "rayfarm token --worker" };

/** The token that was given, or else the one kept in the data folder, which is made the first time. */
export async function settleToken(folder: DataFolder, role: Role, given?: string): Promise<string> {
  const token = given?.trim() || (await readToken(folder.root, role));
  if (token === undefined) {
    const made = randomBytes(24).toString("hex");
    await folder.write(tokenFile(folder.root, role), `${made}\n`);
    return made;
  }
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  throw new FarmError("rejected", `${VARIABLES[role]} may hold only ASCII letters, digits and punctuation.`);
}

const digest = (text: string): Buffer => hash("sha256", text, "buffer");

/** Takes the same time wherever the two differ, and whatever their lengths. */
const isSame = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b));

/** Who may call. A browser trades the user token for a cookie, which holds only a signed expiry time. */
export class Auth {
  private readonly cookieName: string;

  constructor(private readonly tokens: Record<Role, string>) {
    // Browsers share cookies between ports, and two farms on one host must not sign each other out.
    this.cookieName = `rayfarm-${this.sign("name").slice(0, 8)}`;
  }

  /** The hook that lets only this role through. It runs before a body is read. */
  require(role: Role): onRequestHookHandler {
    return (request, _reply, done) => done(this.check(role, request));
  }

  signIn(token: string, request: FastifyRequest, reply: FastifyReply): void {
    if (!isSame(token.trim(), this.tokens.user)) throw this.wrongToken("user");
    const expiry = String(Date.now() + SESSION_SECONDS * 1000);
    reply.setCookie(this.cookieName, `${expiry}.${this.sign(expiry)}`, {
      path: "/",
      httpOnly: true,
      sameSite: "strict",
      secure: request.protocol === "https" || request.headers["x-forwarded-proto"] === "https",
      maxAge: SESSION_SECONDS,
    });
  }

  signOut(reply: FastifyReply): void {
    reply.clearCookie(this.cookieName, { path: "/" });
  }

  private check(role: Role, request: FastifyRequest): HttpError | undefined {
    const { authorization, cookie = "" } = request.headers;
    const token = authorization?.match(/^Bearer +(.*)$/i)?.[1];
    if (token !== undefined) return isSame(token, this.tokens[role]) ? undefined : this.wrongToken(role);

    const [expiry, signature = ""] = (request.server.parseCookie(cookie)[this.cookieName] ?? "").split(".");
    if (role !== "user" || !(Number(expiry) > Date.now()) || !isSame(signature, this.sign(expiry))) {
      return new HttpError(401, `The farm wants a token. Set ${VARIABLES[role]} to what \`${COMMANDS[role]}\` prints.`);
    }
    // A page on another port or subdomain is the same site to a cookie, so SameSite is not enough.
    const site = request.headers["sec-fetch-site"] ?? "none";
    const onlyReads = request.method === "GET" || request.method === "HEAD";
    if ((site === "same-origin" || site === "none") && (onlyReads || SAME_ORIGIN_HEADER in request.headers)) {
      return undefined;
    }
    return new HttpError(403, "Only the farm's own pages may use its sign-in.");
  }

  private wrongToken(role: Role): HttpError {
    return new HttpError(
      401,
      `The farm refused the token. ${VARIABLES[role]} must be its ${role} token, which \`${COMMANDS[role]}\` prints.`,
    );
  }

  private sign(text: string): string {
    return createHmac("sha256", this.tokens.user).update(`session ${text}`).digest("hex");
  }
}
