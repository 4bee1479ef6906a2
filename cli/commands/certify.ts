import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import "../modules.ts";
import { EXIT } from "../../core/errors.ts";
import { apiKey } from "../../core/model/key.ts";
import { addRequest, cacheRate, emptyTotals } from "../../core/model/usage.ts";
import { formatCost } from "../../core/model/usage-text.ts";
import { atDeath } from "../../core/process/guardian.ts";
import { percent, plural, shellQuote } from "../../core/util/text.ts";
import { Certification, CHECKS } from "../certify/certification.ts";
import type { Verdict } from "../certify/verdicts.ts";
import { defineCommand, positiveNumber } from "../lib/command.ts";
import { onInterrupt } from "../lib/interrupt.ts";
import { printJson, printLine } from "../lib/output.ts";
import { choiceOf, RUN_FLAGS } from "../lib/run-flags.ts";

export default defineCommand({
  summary: "Test a profile's tool calls and prompt cache, in 20 requests at most",
  flags: {
    profile: { value: "NAME", help: "the profile to test; by default the one that chats use" },
    model: { value: "ID", help: "test this model on it" },
    "max-cost": RUN_FLAGS["max-cost"],
    json: { help: "print the report as JSON" },
  },
  async run(flags) {
    const cwd = mkdtempSync(join(tmpdir(), "sui-certify-"));
    atDeath(`rm -rf ${shellQuote(cwd)}`);
    const certification = await Certification.open({
      cwd,
      choice: choiceOf(flags),
      maxCost: positiveNumber("--max-cost", flags["max-cost"]),
      check: async (profile) => void (await apiKey(profile)),
    });
    let interrupted = false;
    onInterrupt((reason) => {
      interrupted = true;
      certification.stop(reason);
    });
    const say = (text: string): unknown => flags.json || printLine(text);
    const { subject } = certification;
    say(`Profile ${subject.profile}: ${subject.model} at ${subject.host}\n`);
    const checks: (Verdict & { name: string })[] = [];
    for (const name of CHECKS) {
      const verdict = await certification.check(name);
      checks.push({ name, ...verdict });
      say(`${verdict.result.padEnd(12)}${name.padEnd(25)}${verdict.detail}`);
    }
    await certification.close();
    rmSync(cwd, { recursive: true, force: true });

    const totals = emptyTotals();
    for (const request of certification.requests) addRequest(totals, request);
    const { requests, first, later, cost } = totals;
    const cache = { rate: cacheRate(first, later) ?? null, measured: first.measured + later.measured };
    const result =
      (["FAIL", "UNVERIFIED"] as const).find((worst) => checks.some((one) => one.result === worst)) ?? "PASS";
    const rate = cache.rate === null ? "UNVERIFIED" : `${percent(cache.rate)} of prompt tokens`;
    say(`\nCache rate: ${rate}, measured on ${cache.measured} of ${plural(requests, "request")}`);
    say(`Cost: ${formatCost(totals)}\nResult: ${result}`);
    if (flags.json) printJson({ ...subject, result, checks, requests, cache, cost });
    if (interrupted) return EXIT.interrupted;
    return result === "FAIL" || certification.incomplete ? EXIT.failed : EXIT.done;
  },
});
