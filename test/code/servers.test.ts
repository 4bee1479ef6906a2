/** How code_intel starts, guards and ends a language server. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Box, isRunning, lacks, until } from "../lib/box.ts";
import { call } from "../lib/model.ts";
import { detailsOf } from "./lib.ts";

const SERVER = readFileSync(`${import.meta.dir}/../fixtures/language-server.mjs`);
const DEFINITION = ["code_intel", { action: "definition", path: "a.toy", line: 1, symbol: "first" }];

const toy = (mood = "fine", more = "") =>
  `[language_servers.toy]\ncommand = ["node", "server.mjs", "${mood}", "../home/escaped"]\nextensions = ["toy"]\nedit_wait_seconds = 60\n${more}`;
/** Not the toy, which on a busy machine might be ended before it has started. */
const HANGS = `[language_servers.toy]\ncommand = ["sh", "-c", "echo $$ >>starts; exec sleep 600"]\nextensions = ["toy"]\ntimeout_seconds = 2`;
const project = (config = toy(), files = {}) =>
  new Box({ config, files: { "server.mjs": SERVER, "a.toy": "first\nbad one\n", ...files } });
const starts = (box) => box.read("starts").trim().split("\n").map(Number);

test("one server from config stays warm, reports only new errors, and ends with sui", async () => {
  const box = project();
  const { results } = await box.tools([
    ["code_intel", { action: "diagnostics", path: "a.toy" }],
    ["edit_file", { path: "a.toy", old_str: "first", new_str: "first\nbad two" }],
    ["write_file", { path: "new.toy", content: "bad three" }],
  ]);
  expect(results).toEqual([
    "a.toy:2:1 error: bad one\n[1 diagnostic; a build may find more.]",
    "Edited a.toy (+1 -0).\nNew errors:\na.toy:2:1 error: bad two",
    "Created new.toy (+1 -0).\nNew errors:\nnew.toy:1:1 error: bad three",
  ]);
  expect(starts(box)).toHaveLength(1);
  await until(() => !isRunning(starts(box)[0]));
});

test("a server is told its settings, its folders and of saves", async () => {
  const box = project(toy("strict", 'settings = { word = "ugly" }'));
  const { results } = await box.tools([
    ["code_intel", { action: "diagnostics", path: "a.toy" }],
    ["edit_file", { path: "a.toy", old_str: "first", new_str: "ugly" }],
  ]);
  expect(results[1]).toEndWith("New errors:\na.toy:1:1 error: ugly");
  expect(box.read("folders")).toBe("project");
});

test("an answer says whether the server is at work or in trouble, and what it cannot do", async () => {
  const box = project(toy("indexing"));
  const { results } = await box.tools([
    DEFINITION,
    ["write_file", { path: "toy.lock", content: "" }],
    DEFINITION,
    DEFINITION,
    ["code_intel", { action: "references", path: "a.toy", line: 1, symbol: "first" }],
  ]);
  expect(results[0]).toEndWith("Partial: the server is still loading, so ask again.]");
  expect(results[3]).toEndWith("Partial: the project did not load fully: bad lock file.]");
  expect(results[4]).toBe('The toy language server has no "references".');
  const partial = { file_in_project: "unknown", analysis_complete: false, results_omitted: 1 };
  expect(detailsOf(box)[0]).toMatchObject({ ...partial, analysis_health: "loading" });
  expect(detailsOf(box)[3]).toMatchObject({ ...partial, analysis_health: "error" });
});

test("an answer has 200 rows at most, and the rest can be read", async () => {
  const box = project(toy(), { "a.toy": "bad\n".repeat(300) });
  box.model.reply(call("code_intel", { action: "diagnostics", path: "a.toy", limit: 250 }), ({ results }) =>
    call("read_tool_output", { id: /out-\w+/.exec(results[0])[0] }),
  );
  await box.sui(["--yolo", "Do it."]);
  const [first, rest] = box.model.last.results;
  expect(first).toMatch(
    /\na.toy:200:1 error: bad\n\[300 diagnostics.* The first 200 are shown; .* has the next 50\.\]$/,
  );
  expect(rest).toStartWith("a.toy:201:1 ");
  expect(detailsOf(box)[0].results_omitted).toBe(100);
});

test("an answer quotes no file that may not be read", async () => {
  const files = { ".env": "hidden", "private/b.toy": "hidden", "../library.toy": "hidden" };
  const box = project(toy("fine", '[approval]\ndeny = ["read(private)"]'), files);
  expect((await box.tools([DEFINITION])).results).toEqual([
    `a.toy:1:1 first\n${box.root}/library.toy:1:1 (outside the workspace)\n[2 definitions; 2 more in files that may not be read.]`,
  ]);
});

test("its start passes bash's rules", async () => {
  const box = project();
  expect((await box.tools([DEFINITION], [])).results[0]).toContain("needs approval");
  expect((await box.tools([DEFINITION], ["--mode", "plan"])).results[0]).toContain("plan mode");
  expect(box.has("starts")).toBe(false);
  expect((await box.tools([DEFINITION], ["--allow", "bash(node server.mjs *)"])).results[0]).toStartWith("a.toy:1:1");
  expect(box.has("../home/escaped")).toBe(true);
});

test.skipIf(lacks("bwrap"))("in mode auto it runs in the sandbox", async () => {
  const box = project();
  expect((await box.tools([DEFINITION], ["--mode", "auto"])).results[0]).toStartWith("a.toy:1:1");
  expect(box.has("../home/escaped")).toBe(false);
});

test("a project that is not trusted cannot name a server", async () => {
  const box = project("", { "sui.toml": toy() });
  expect((await box.tools([DEFINITION])).results[0]).toContain("No language server is set up for .toy files");
});

test.each([
  ["hang", "gave no answer in 2 s"],
  ["die", "ended with exit 3: out of ideas"],
  ["flood", "sent over 64 MB"],
  ["garble", "broke the protocol"],
  ["nonsense", "an answer that is not valid"],
])("a server that goes on to %s is ended, and started again", async (mood, said) => {
  const box = project(mood === "hang" ? HANGS : toy(mood));
  const { results, exit } = await box.tools([DEFINITION, DEFINITION]);
  expect(results).toEqual([expect.stringContaining(said), expect.stringContaining(said)]);
  expect(exit).toBe(0);
  expect(starts(box)).toHaveLength(2);
  await until(() => !starts(box).some(isRunning));
});

test("a missing server or a wrong position is an error with its cure", async () => {
  const box = project(`${toy()}[language_servers.go]\ncommand = ["no-such-gopls"]`, { "a.go": "package a" });
  const at = (more) => ["code_intel", { action: "hover", path: "a.toy", ...more }];
  const { results } = await box.tools([
    ["code_intel", { action: "diagnostics", path: "a.go" }],
    at({}),
    at({ line: 1, symbol: "fir" }),
    at({ line: 1, column: 40 }),
  ]);
  const causes = [
    "Install it with: go install",
    "needs line",
    "fir is not on that line. Line 1 is: first",
    "no column 40",
  ];
  expect(results).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(box.has("starts")).toBe(false);
});
