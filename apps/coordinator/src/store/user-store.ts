import type { User } from "@rayfarm/protocol";
import { HttpError } from "../http-error.js";
import type { Database } from "./database.js";

interface Session {
  /** Empty for the farm's own token. */
  user: string;
  expiresAt: number;
}

const folded = (name: string): string => name.normalize().toLowerCase();

/** Users and sign-ins. It holds only hashes of their secrets. */
export class UserStore {
  private readonly byTokenHash = new Map<string, User>();
  private readonly sessions = new Map<string, Session>();

  constructor(private readonly database: Database) {
    for (const { tokenHash, ...user } of database.rows<User & { tokenHash: string }>("SELECT * FROM users")) {
      this.byTokenHash.set(tokenHash, user);
    }
    for (const { hash, ...session } of database.rows<Session & { hash: string }>("SELECT * FROM sessions")) {
      this.sessions.set(hash, session);
    }
  }

  all(): User[] {
    return [...this.byTokenHash.values()].sort((a, b) => a.createdAt - b.createdAt);
  }

  withToken(tokenHash: string): User | undefined {
    return this.byTokenHash.get(tokenHash);
  }

  async add(user: User, tokenHash: string): Promise<void> {
    const taken = this.all().find(({ name }) => folded(name) === folded(user.name));
    if (taken) throw new HttpError(409, `There is a user ${taken.name} already. For a new token, remove and add them.`);
    this.database.run("INSERT INTO users VALUES (?, ?, ?)", user.name, tokenHash, user.createdAt);
    this.byTokenHash.set(tokenHash, user);
    await this.database.sync();
  }

  async remove(typed: string): Promise<User> {
    const [tokenHash, user] = [...this.byTokenHash].find(([, { name }]) => folded(name) === folded(typed)) ?? [];
    if (tokenHash === undefined || !user) throw new HttpError(404, `There is no user ${JSON.stringify(typed)}.`);
    this.database.transaction(() => {
      this.database.run("DELETE FROM users WHERE name = ?", user.name);
      this.database.run("DELETE FROM sessions WHERE user = ?", user.name);
    });
    this.byTokenHash.delete(tokenHash);
    for (const [hash, session] of this.sessions) if (session.user === user.name) this.sessions.delete(hash);
    await this.database.sync();
    return user;
  }

  session(hash: string, now: number): Session | undefined {
    const session = this.sessions.get(hash);
    return session && session.expiresAt > now ? session : undefined;
  }

  startSession(hash: string, session: Session, now: number): void {
    for (const [other, { expiresAt }] of this.sessions) if (expiresAt <= now) this.sessions.delete(other);
    this.sessions.set(hash, session);
    try {
      this.database.run("DELETE FROM sessions WHERE expiresAt <= ?", now);
      this.database.run("INSERT INTO sessions VALUES (?, ?, ?)", hash, session.user, session.expiresAt);
    } catch {
      // Someone must be able to sign in and free a full disk. That sign-in lasts until a restart.
    }
  }

  async endSession(hash: string): Promise<void> {
    if (!this.sessions.delete(hash)) return;
    this.database.run("DELETE FROM sessions WHERE hash = ?", hash);
    await this.database.sync();
  }
}
