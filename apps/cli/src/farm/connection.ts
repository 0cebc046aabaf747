import { farmUrl, findToken } from "@rayfarm/api/farm/home";
import { connect, type ClientOptions, type FarmClient, type FarmError } from "@rayfarm/protocol/node";
import { say } from "../terminal/print.js";

/** The farm that the environment names. Once it has answered, calls wait out a restart of its coordinator. */
export async function connectToFarm(options?: ClientOptions): Promise<FarmClient> {
  const onOutage = ({ kind, message }: FarmError): void =>
    say(kind === "unreachable" ? "Lost the coordinator. Waiting for it to come back; its jobs are safe." : message);
  return connect({ url: farmUrl(), token: await findToken("user"), onOutage, ...options });
}
