/** sui beside the floor under it: an empty program, and the least agent on the same runtime and libraries. */
import { join } from "node:path";
import { buildOptions } from "../release/compile.ts";
import { BINARY, Home } from "./lib/home.ts";
import { callOrEnd, serveModel } from "./lib/model.ts";
import { median, peakMiB } from "./lib/stats.ts";

const ROUNDS = 25;
const STEPS = 50;

using home = new Home();

async function built(name: string, entry: string): Promise<string> {
  const outfile = join(home.root, name);
  await Bun.build({ entrypoints: [entry], ...buildOptions(outfile) });
  return outfile;
}

home.write("empty.ts", "console.log();");
const empty = await built("empty", join(home.root, "empty.ts"));
const least = await built("least", join(import.meta.dir, "lib/least-agent.ts"));

let onRequest = (): boolean => false;
using model = serveModel(() => callOrEnd(onRequest() ? ["bash", { command: "echo" }] : undefined));
home.configure(model);

async function run(argv: string[], steps = 0): Promise<{ first: number; whole: number; peak: number }> {
  const requests: number[] = [];
  let peak = 0;
  onRequest = () => {
    if (requests.push(performance.now()) <= steps) return true;
    peak = peakMiB(child);
    return false;
  };
  const startedAt = performance.now();
  const child = Bun.spawn(argv, { cwd: home.project, env: home.env, stdout: "ignore", stderr: "ignore" });
  if ((await child.exited) !== 0) throw new Error(`${argv.join(" ")} failed.`);
  return { first: (requests[0] ?? 0) - startedAt, whole: performance.now() - startedAt, peak };
}

const figures: Record<string, Record<string, number[]>> = {};
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, bare, agent] of [
    ["sui", BINARY, BINARY],
    ["floor", empty, least],
  ] as const) {
    const turn = [agent, "--yolo", "-p", "Go."];
    const [version, once, long] = [await run([bare, "--version"]), await run(turn), await run(turn, STEPS)];
    const taken = {
      "--version, ms": version.whole,
      "first request, ms": once.first,
      "one-shot, ms": once.whole,
      "one-shot, MiB": once.peak,
      [`${STEPS} steps, MiB`]: long.peak,
    };
    for (const [row, value] of Object.entries(taken)) {
      figures[row] ??= { sui: [], floor: [] };
      figures[row][name]?.push(value);
    }
  }
}

const rows = Object.entries(figures).map(([row, { sui = [], floor = [] }]) => ({
  row,
  sui: median(sui).toFixed(1),
  floor: median(floor).toFixed(1),
}));
await Bun.write(Bun.stdout, Bun.inspect.table(rows));
