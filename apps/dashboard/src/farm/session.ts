import { signal } from "@preact/signals";
import { FarmError, type Job } from "@rayfarm/protocol/client";
import { client, disconnect, onFarmEvent, reconnect, stayConnected } from "./connection.js";

const LINK_PREFIX = "#token=";

/** Why the last try at signing in failed. */
export const signInProblem = signal<string>();

/** Who is signed in: null for the farm's own token, and undefined until that is known. */
export const user = signal<string | null>();

export const isOperator = (): boolean => user.value === null;

export const maySteer = ({ owner }: Job): boolean => isOperator() || user.value === owner;

export function start(): void {
  // Another tab may have signed in as someone else. If asking fails, the next status is a new chance.
  onFarmEvent(({ type }) => {
    if (type === "hello" || (type === "status" && user.value === undefined)) {
      client.me().then(
        (me) => (user.value = me.user),
        () => {},
      );
    }
  });
  addEventListener("hashchange", () => void signInByLink());
  void signInByLink().then(stayConnected);
}

export async function signIn(token: string): Promise<void> {
  signInProblem.value = undefined;
  try {
    await client.signIn(token);
    user.value = undefined;
    reconnect();
  } catch (error) {
    const isRefused = error instanceof FarmError && error.kind === "unauthorized";
    signInProblem.value = isRefused ? "That is not this farm's user token." : (error as Error).message;
  }
}

export async function signOut(): Promise<void> {
  await client.signOut();
  disconnect();
}

/** Takes the token from a link that `rayfarm up` printed, and out of the address bar. */
async function signInByLink(): Promise<void> {
  if (!location.hash.startsWith(LINK_PREFIX)) return;
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ?? "";
  location.replace("#/");
  await signIn(token);
}
