// Runs redis-server for `rayfarm up`, and ends it when `up` goes, however that happens.
// Its settings hold the password, so they come through the environment and reach it on stdin, unseen by `ps`.
import { spawn } from "node:child_process";
import { stopSignal } from "./services/stop-signal.js";

const redis = spawn("redis-server", ["-"], { stdio: ["pipe", "inherit", "inherit"] });
redis.stdin.end(process.env.RAYFARM_REDIS_SETTINGS);
redis.on("exit", (status) => process.exit(status ?? 1));
void stopSignal().then(() => redis.kill("SIGKILL"));
