import { createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { User } from "@rayfarm/protocol";
import { FarmError, readToken, SAME_ORIGIN_HEADER, tokenFile, type Role } from "@rayfarm/protocol/node";
import type { FastifyReply, FastifyRequest, onRequestHookHandler } from "fastify";
import { HttpError } from "../http-error.js";
import type { DataFolder } from "../store/folder.js";
import type { UserStore } from "../store/user-store.js";

const SESSION_SECONDS = 30 * 24 * 3600;

const VARIABLES = { user: "RAYFARM_TOKEN", worker: "RAYFARM_WORKER_TOKEN" };
const COMMANDS = { user: "rayfarm token", worker: "rayfarm token --worker" };

/** The token that was given, or else the one kept in the data folder, which is made the first time. */
export async function settleToken(folder: DataFolder, role: Role, given?: string): Promise<string> {
  const token = given?.trim() || (await readToken(folder.root, role));
  if (token === undefined) {
    const made = newSecret();
    await folder.write(tokenFile(folder.root, role), `${made}\n`);
    return made;
  }
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  throw new FarmError("rejected", `${VARIABLES[role]} may hold only ASCII letters, digits and punctuation.`);
}

/** A constant-time comparison. A guess of another length is not compared: the secret is, with itself. */
function isSame(guess: string, secret: string): boolean {
  const [given, wanted] = [Buffer.from(guess), Buffer.from(secret)];
  const isAsLong = given.length === wanted.length;
  return timingSafeEqual(isAsLong ? given : wanted, wanted) && isAsLong;
}

const newSecret = (): string => randomBytes(24).toString("hex");

interface Caller {
  /** Absent for the farm's own user token, which may do everything. */
  user?: string;
  /** The hash of the sign-in that it came by. */
  session?: string;
}

/** Who may call. A browser trades a user's token for a cookie, which names a sign-in that can be ended. */
export class Auth {
  private readonly cookieName: string;
  private readonly callers = new WeakMap<FastifyRequest, Caller>();
  private readonly streams = new Map<ServerResponse, Caller>();

  constructor(
    private readonly tokens: Record<Role, string>,
    private readonly users: UserStore,
  ) {
    // Browsers share cookies between ports, and two farms on one host must not sign each other out.
    this.cookieName = `rayfarm-${this.sign("name").slice(0, 8)}`;
  }

  userOf(request: FastifyRequest): string | undefined {
    return this.callerOf(request).user;
  }

  requireOperator(request: FastifyRequest): void {
    if (this.userOf(request) === undefined) return;
    throw new HttpError(403, "That takes the farm's own token, which `rayfarm token` prints on the coordinator.");
  }

  requireOwner(request: FastifyRequest, { id, owner }: { id: string; owner?: string }): void {
    const user = this.userOf(request);
    if (user === undefined || user === owner) return;
    throw new HttpError(403, `Job ${id} belongs to ${owner ?? "the farm's operator"}, so ${user} cannot change it.`);
  }

  /** Has a response that stays open cut off when its caller signs out or is removed. */
  watch(request: FastifyRequest, stream: ServerResponse): void {
    this.streams.set(stream, this.callerOf(request));
    stream.on("close", () => this.streams.delete(stream));
  }

  async addUser(name: string): Promise<User & { token: string }> {
    const [user, token] = [{ name, createdAt: Date.now() }, newSecret()];
    await this.users.add(user, hash("sha256", token));
    return { ...user, token };
  }

  async removeUser(name: string): Promise<User> {
    const removed = await this.users.remove(name);
    for (const [stream, { user }] of this.streams) if (user === removed.name) stream.destroy();
    return removed;
  }

  /** The hook that lets only this role through. It runs before a body is read. */
  require(role: Role): onRequestHookHandler {
    return (request, _reply, done) => done(this.check(role, request));
  }

  signIn(token: string, request: FastifyRequest, reply: FastifyReply): void {
    const caller = this.holderOf(token.trim(), "user");
    if (!caller) throw this.wrongToken("user");
    const [secret, now] = [newSecret(), Date.now()];
    this.users.startSession(
      this.sign(secret),
      { user: caller.user ?? "", expiresAt: now + SESSION_SECONDS * 1000 },
      now,
    );
    reply.setCookie(this.cookieName, secret, {
      path: "/",
      httpOnly: true,
      sameSite: "strict",
      secure: request.protocol === "https" || request.headers["x-forwarded-proto"] === "https",
      maxAge: SESSION_SECONDS,
    });
  }

  async signOut(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const ended = this.sessionOf(request);
    reply.clearCookie(this.cookieName, { path: "/" });
    for (const [stream, { session }] of this.streams) if (session === ended) stream.destroy();
    await this.users.endSession(ended);
  }

  private callerOf(request: FastifyRequest): Caller {
    const caller = this.callers.get(request);
    if (!caller) throw new Error("This route has no token check.");
    return caller;
  }

  private holderOf(token: string, role: Role): Caller | undefined {
    if (isSame(token, this.tokens[role])) return {};
    const user = role === "user" ? this.users.withToken(hash("sha256", token)) : undefined;
    return user && { user: user.name };
  }

  /** Signed with the farm's token, so that a new one ends every sign-in. */
  private sessionOf({ server, headers }: FastifyRequest): string {
    return this.sign(server.parseCookie(headers.cookie ?? "")[this.cookieName] ?? "");
  }

  private check(role: Role, request: FastifyRequest): HttpError | undefined {
    const token = request.headers.authorization?.match(/^Bearer +(.*)$/i)?.[1];
    if (token !== undefined) {
      const caller = this.holderOf(token, role);
      if (!caller) return this.wrongToken(role);
      this.callers.set(request, caller);
      return undefined;
    }

    const session = this.sessionOf(request);
    const signedIn = role === "user" && this.users.session(session, Date.now());
    if (!signedIn) {
      return new HttpError(401, `The farm wants a token. Set ${VARIABLES[role]} to what \`${COMMANDS[role]}\` prints.`);
    }
    this.callers.set(request, { user: signedIn.user || undefined, session });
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
