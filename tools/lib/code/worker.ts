/**
 * Reading, matching and parsing happen here, so that the screen never waits. It is a process and not a thread, because
 * nothing else can be ended in the middle of a regular expression.
 */
import { messageOf } from "../../../core/errors.ts";
import { Secrets } from "../../../core/secrets.ts";
import type { Tally } from "../facts.ts";
import { type SiftJob, sift } from "./sift.ts";
import { bestRegion, matchingLines, outlineOf, regionAt, type Scope } from "./source.ts";
import { emptyTally, tally } from "./tally.ts";

const jobs = {
  sift: ({ root }: Scope, job: SiftJob) => sift(root, job),
  outlineOf,
  matchingLines,
  regionAt,
  bestRegion,
};

export type Jobs = typeof jobs;

export interface Order {
  scope: Scope;
  name: keyof Jobs;
  args: unknown[];
}

export type Answer = { tally: Tally } & ({ value: unknown } | { error: string });

const secrets = new Secrets({});

process.on("message", async ({ scope, name, args }: Order) => {
  // An object arrives with its fields but without its methods.
  Object.assign(secrets, scope.secrets);
  Object.assign(tally, emptyTally());
  const job = jobs[name] as (scope: Scope, ...args: unknown[]) => unknown;
  try {
    process.send?.({ value: await job({ ...scope, secrets }, ...args), tally });
  } catch (error) {
    process.send?.({ error: messageOf(error), tally });
  }
});
