import type { FarmClient, Job } from "@rayfarm/protocol/node";
import { connectToFarm } from "../farm/connection.js";
import { farmSummary, jobDetails, jobTable } from "../farm/views.js";
import type { JsonFlag } from "../program/flags.js";
import { print, printJson, printResult, say } from "../terminal/print.js";

export async function run(id: string | undefined, flags: JsonFlag & { all?: boolean }): Promise<void> {
  const client = await connectToFarm({ patienceMs: 0 });
  if (id !== undefined) return printResult(flags, await client.job(id), jobDetails);

  const [status, page] = await Promise.all([client.status(), client.jobs()]);
  const jobs = flags.all ? await allJobs(client) : page.jobs;
  if (flags.json) printJson(jobs);
  else print([...farmSummary(status), ...(jobs.length > 0 ? ["", ...jobTable(jobs)] : [])].join("\n"));
  if (page.total > jobs.length) say(`--all lists the other ${page.total - jobs.length}.`);
}

async function allJobs(client: FarmClient): Promise<Job[]> {
  const jobs: Job[] = [];
  for (;;) {
    const page = await client.jobs({ offset: jobs.length, limit: 1000 });
    if (page.jobs.length === 0) return jobs;
    jobs.push(...page.jobs);
  }
}
