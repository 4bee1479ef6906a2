import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { compact } from "../../tools/lib/compact/compact.ts";
import { Box } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { detailsOf } from "./lib.ts";

const captured = (name) => readFileSync(`${import.meta.dir}/../fixtures/output/${name}.txt`, "utf8");

const RUNS: [string, string, string[]][] = [
  ["cargo test", "cargo-test", ["warning: function `unused` is never used", "ignored, slow", "48 passed; 0 failed"]],
  [
    "cd 'my app' && source .venv/bin/activate && python3 -m pytest -v",
    "pytest",
    ["DeprecationWarning: old api", "SKIPPED (not yet)", "49 passed, 1 skipped"],
  ],
  ["npx jest --verbose", "jest", ["    old api", "○ skipped big", "1 skipped, 49 passed, 50 total"]],
  ["cd web && CI=1 npm test 2>&1", "vitest", ["old api", "↓ demo.test.js > reader > big", "49 passed | 1 skipped"]],
  ["bun test", "bun-test", ["old api", "(skip) reader > big", " 49 pass"]],
  [
    "go test -v -run 'A|T' ./...",
    "go-test",
    ["TestLogs/inner\n    a_test.go:51: old api", "--- SKIP: TestBig", "ok  \t"],
  ],
  ["npm install --loglevel=http", "npm-install", ["added 72 packages in 2s"]],
  ["pnpm install", "pnpm-install", ["Packages: +72", "+ express 4.21.2"]],
  ["yarn add express", "yarn-install", ["Saved 44 new dependencies", "└─ express@4.21.2"]],
];

test.each(RUNS)("%s keeps its warnings, skips and totals", (command, name, kept) => {
  const { text } = compact(command, captured(name), 0);
  for (const part of kept) expect(text).toContain(part);
  expect(text).not.toMatch(/parses|http fetch|Progress:|├─/);
});

test("a line that it does not know always stays, and so does the order", () => {
  const warning = fc.stringMatching(/^(warning|ERROR|panic): [ -~]{0,30}$/);
  fc.assert(
    fc.property(fc.constantFrom(...RUNS), fc.array(fc.tuple(fc.nat(), warning)), ([command, name], added) => {
      const lines = captured(name).split("\n");
      for (const [at, line] of added) lines.splice(at % lines.length, 0, line);
      const kept = (compact(command, lines.join("\n"), 0)?.text ?? lines.join("\n")).split("\n");
      for (const [, line] of added) expect(kept).toContain(line);
      let at = 0;
      for (const line of kept) {
        at = lines.indexOf(line, at) + 1;
        expect(at).toBeGreaterThan(0);
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});

test.each([
  ["cargo test | tail -80", "cargo-test", 0],
  ["cargo test; echo done", "cargo-test", 0],
  ["cargo test -- --nocapture", "cargo-test", 0],
  ["pytest -sv", "pytest", 0],
  ["cat cargo.log", "cargo-test", 0],
  ["cargo test", "jest", 0],
  ["cargo test", "cargo-test-failed", 101],
  ["bun install", "bun-install", 0],
])("%s with the output of %s stays raw", (command, name, exit) => {
  expect(compact(command, captured(name), exit)).toBeUndefined();
});

test("what a test printed on the line of its pass stays", () => {
  const line = "test_a.py::test_b WARNING: disk is full PASSED\n";
  expect(compact("make test", line + captured("pytest"), 0).text).toStartWith(line);
});

test("a tick that the code under test prints hides no warning", () => {
  const printed = "  console.warn\n    the cache is stale\n      ✓ rebuilt it\n\n";
  for (const name of ["jest", "vitest"]) expect(compact(name, printed + captured(name), 0).text).toStartWith(printed);
});

test("a failure among thousands of passes is not lost in the cut", () => {
  const passes = "test tests::one_more_that_passes ... ok\n".repeat(2000);
  const failed = captured("cargo-test-failed");
  const { text } = compact("cargo test", failed.replace("test wrong", `${passes}test wrong`) + passes, 101);
  expect(text).toEndWith(failed.slice(failed.indexOf("test wrong")));
  expect(text.length).toBeLessThan(2000);
});

test.each([
  ["cargo test", "cargo-test", "failures:\n\n---- wrong stdout ----\n", "test result: FAILED. 0 passed\n"],
  ["pytest -v", "pytest", "===== FAILURES =====\n", "= 1 failed in 1.00s =\n"],
  ["vitest", "vitest", "⎯⎯⎯ Failed Tests 1 ⎯⎯⎯\n", " Test Files  1 failed (1)\n"],
])("a failure of %s that quotes a passing run keeps all of it", (command, name, heading, totals) => {
  const report = heading + captured(name) + totals;
  const { text } = compact(command, captured(name).repeat(12) + report, 1);
  expect(text).toEndWith(report);
  expect(text.length).toBeLessThan(captured(name).length * 6);
});

test("a real run shrinks to a tenth, and the original can be read or asked for", async () => {
  const box = new Box({ files: { "a.test.js": "for (let i = 0; i < 200; i++) test('handles case ' + i, () => {});" } });
  box.env.PATH = `${dirname(process.execPath)}:${box.env.PATH}`;
  const command = "bun test";
  box.model.reply(
    bash(command),
    ({ results }) => call("read_tool_output", { id: /out-\w+/.exec(results[0])[0] }),
    bash(command, { output: "raw" }),
  );
  await box.sui(["--yolo", "Run it."]);
  const [short, recovered, raw] = box.model.last.results;
  expect(short).toMatch(/ 200 pass\n 0 fail\n.*\[Left out: 202 lines.*\[exit 0\]$/s);
  expect(short.length).toBeLessThan(raw.length / 10);
  for (const whole of [recovered, raw]) expect(whole.match(/^\(pass\)/gm)).toHaveLength(200);
  const [compacted, page, plain] = detailsOf(box);
  expect(compacted).toMatchObject({
    output_compacted: true,
    collapsed_lines: { passed: 200, progress: 2 },
    original_bytes: recovered.lastIndexOf("\n["),
    rendered_bytes: short.lastIndexOf("\n[exit"),
    raw_output_id: /out-\w+/.exec(short)[0],
  });
  expect(page).toMatchObject({ offset: 0, more: false });
  expect(plain.output_compacted).toBeUndefined();
});

test("git diff --stat loses only its graphs", async () => {
  const names = ["a | b +.txt", "é.txt", ...Array.from({ length: 8 }, (_, i) => `f${i}.txt`)];
  const box = new Box({ files: { ...Object.fromEntries(names.map((name) => [name, "old\n"])), logo: "\0" } }).git();
  for (const name of names) box.write(name, "new\n".repeat(60));
  box.write("logo", "\0\0");
  const commands = ["git diff --stat", "git diff --stat -p", "git diff --numstat"];
  const { results } = await box.tools(commands.map((command) => ["bash", { command }]));
  expect(results[0]).toStartWith(`${box.sh(commands[0]).replace(/(?<=\d) \++-*$/gm, "")}[Left out: the +/- graphs;`);
  expect(detailsOf(box)[0]).toMatchObject({ stat_graphs_removed: 10, per_file_counts: "total_changes_only" });
  for (const i of [1, 2]) expect(results[i]).toBe(`${box.sh(commands[i])}[exit 0]`);
});

test("a page of kept output, or of a job's, stays within max_bytes", async () => {
  const box = new Box();
  const page = (id, more = {}) => call("read_tool_output", { id, max_bytes: 1024, ...more });
  box.model.reply(
    bash("until [ -e go ]; do sleep 0.01; done; seq 2000", { background: true }),
    ({ results }) => {
      box.write("go", "");
      return page(/job-\w+/.exec(results[0])[0], { wait_ms: 20_000 });
    },
    ({ results }) => page(/out-\w+/.exec(results[1])[0]),
  );
  await box.sui(["--yolo", "Run it."]);
  for (const text of box.model.last.results) expect(text.length).toBeLessThanOrEqual(1024);
  expect(detailsOf(box)[2]).toMatchObject({ more: true, next_offset: box.model.last.results[2].lastIndexOf("\n[") });
});
