/** code_intel against the real servers. */
import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Box, lacks } from "../lib/box.ts";
import { detailsOf } from "./lib.ts";

const MODULES = resolve(import.meta.dir, "../../node_modules");
/** Debian's. Ours is version 7, which typescript-language-server cannot drive. */
const OLD_TYPESCRIPT = "/usr/share/nodejs/typescript";
/** /usr/bin comes first, since rustup puts a stub for rust-analyzer on PATH. */
const PATH = [dirname(Bun.which("node")), `${MODULES}/.bin`, "/usr/bin", process.env.PATH].join(":");
/** On a busy machine a server may take longer over an edit than a user would wait. */
const PATIENT = ["typescript", "python", "go", "rust"]
  .map((name) => `[language_servers.${name}]\nedit_wait_seconds = 60`)
  .join("\n");
const lacksFile = (path) => !process.env.CI && !existsSync(path);

const typescript = (from) => ({
  setUp: `mkdir node_modules; ln -s "${from}" node_modules/typescript`,
  manifest: { "tsconfig.json": '{"compilerOptions":{"strict":true,"target":"es2020","moduleDetection":"force"}}' },
  lib: ["lib.ts", "/** Adds one. */\nexport function bump(n: number): number {\n  return n + 1;\n}\n"],
  user: ["user.ts", 'import { bump } from "./lib";\nexport const text = ["😀", bump(1)];\n'],
  other: ["other.ts", 'import { bump } from "./lib";\nbump(2);\n'],
  stray: [".old/lost.ts", "export function lost() {}\n"],
  facts: { analysis_complete: true },
  signature: ["n: number", "n: number, m: number"],
});

const PROJECTS = {
  "TypeScript 7": { skip: false, ...typescript(`${MODULES}/typescript`) },
  "typescript-language-server": { skip: lacksFile(OLD_TYPESCRIPT), ...typescript(OLD_TYPESCRIPT) },
  Pyright: {
    skip: false,
    manifest: { "pyproject.toml": "" },
    lib: ["lib.py", '\ndef bump(n: int) -> int:\n    """Adds one."""\n    return n + 1\n'],
    user: ["user.py", 'from lib import bump\ntext = ["😀", bump(1)]\n'],
    other: ["other.py", "from lib import bump\nbump(2)\n"],
    facts: { file_in_project: "unknown" },
    signature: ["n: int", "n: int, m: int"],
  },
  gopls: {
    skip: lacks("gopls", "go"),
    manifest: { "go.mod": "module example.invalid/app\n\ngo 1.21\n" },
    lib: ["lib.go", "package app // Adds one.\nfunc bump(n int) int {\n\treturn n + 1\n}\n"],
    user: ["user.go", 'package app\nvar Text = []any{"😀", bump(1)}\n'],
    other: ["other.go", "package app\nvar Other = bump(2)\n"],
    signature: ["n int", "n int, m int"],
  },
  "rust-analyzer": {
    skip: lacksFile("/usr/bin/rust-analyzer"),
    manifest: {
      "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub mod math;\npub mod user;\npub mod other;\n",
      "src/other.rs": "",
      "build.rs": 'fn main() { std::fs::write("built", "").unwrap(); }',
    },
    lib: ["src/math.rs", "/// Adds one.\npub fn bump(n: i32) -> i32 {\n    n + 1\n}\n"],
    user: ["src/user.rs", 'use crate::math::bump;\npub fn text() -> (&\'static str, i32) { ("😀", bump(1)) }\n'],
    other: ["src/other.rs", "use crate::math::bump;\npub fn other() { bump(2); }\n"],
    stray: ["src/lost.rs", "fn lost() {}\n"],
    facts: { project_mode: "cargo" },
    signature: ["n: i32", "n: i32, m: i32"],
  },
};

describe.each(Object.entries(PROJECTS))("%s", (_name, { skip, setUp = "", manifest, signature, ...sources }: any) => {
  test.skipIf(skip)("answers in a nested project, and follows edits and commands", async () => {
    const [lib, user, other] = ["lib", "user", "other"].map((role) => `apps/é x/${sources[role][0]}`);
    const box = new Box({
      config: PATIENT,
      files: { [lib]: sources.lib[1], [user]: `\ufeff${sources.user[1].replaceAll("\n", "\r\n")}` },
    });
    for (const [name, text] of Object.entries(manifest)) box.write(`apps/é x/${name}`, text);
    if (sources.stray) box.write(`apps/é x/${sources.stray[0]}`, sources.stray[1]);
    box.write("other.txt", sources.other[1]);
    box.sh(`cd apps/*; ${setUp}`);
    const column = [...sources.user[1].split("\n")[1].split("bump")[0]].length + 1;
    const intel = (action, path, more = {}) => ["code_intel", { action, path, ...more }];
    const { results } = await box.tools(
      [
        intel("references", lib, { line: 2, symbol: "bump" }),
        intel("definition", user, { line: 2, column }),
        intel("hover", user, { line: 2, symbol: "bump" }),
        intel("diagnostics", user),
        ["bash", { command: `cp other.txt '${other}'` }],
        intel("references", lib, { line: 2, symbol: "bump" }),
        ["edit_file", { path: lib, old_str: signature[0], new_str: signature[1] }],
        ["edit_file", { path: user, old_str: "😀", new_str: "😀😀" }],
        intel("diagnostics", user),
        ...(sources.stray ? [intel("references", `apps/é x/${sources.stray[0]}`, { line: 1, symbol: "lost" })] : []),
      ],
      ["--yolo"],
      { env: { PATH } },
    );
    const [references, definition, hover, clean, , more, broke, harmless, broken] = results;
    expect(references).toContain(`${user}:2:${column} `);
    expect(definition).toMatch(new RegExp(`^${lib}:2:\\d+ .*bump.*\n\\[1 definition\\.`));
    expect(hover).toMatch(/bump\(n:? (number|int|i32)\)/);
    expect(clean).toStartWith("[0 diagnostics");
    expect(more).toContain(`${other}:2:`);
    expect(broke).toMatch(new RegExp(`^Edited .*\nNew errors:\n.*${user}:2:\\d+ error: .*argument`, "si"));
    expect(harmless).toBe(`Edited ${user} (+1 -1).`);
    expect(broken).toMatch(new RegExp(`^${user}:2:\\d+ error: .*\n\\[1 diagnostic;`));
    for (const name of ["built", "Cargo.lock"]) expect(box.has(`apps/é x/${name}`)).toBe(false);
    const [facts] = detailsOf(box);
    expect(facts).toMatchObject({
      project_mode: "project",
      file_in_project: true,
      results_omitted: 0,
      ...sources.facts,
    });
    expect(facts.analysis_complete).toBe(facts.analysis_health === "ok" && facts.file_in_project === true);
    if (!sources.stray) return;
    expect(results.at(-1)).toContain("Partial: no module or config links this file into its project");
    expect(detailsOf(box).at(-1)).toMatchObject({ file_in_project: false, analysis_complete: false });
  });
});

test.skipIf(PROJECTS["rust-analyzer"].skip)("no server runs with a rust-analyzer.toml, ignored or not", async () => {
  const box = new Box({ files: { ...PROJECTS["rust-analyzer"].manifest, ".gitignore": "rust-analyzer.toml\n" } });
  box.write("rust-analyzer.toml", "cargo.buildScripts.enable = true\n");
  const ask = ["code_intel", { action: "diagnostics", path: "src/lib.rs" }];
  const move = ["bash", { command: "mv rust-analyzer.toml src" }];
  const { results } = await box.tools([ask, move, ask], ["--yolo"], { env: { PATH } });
  expect(results[0]).toContain("refused, since rust-analyzer.toml can make it run");
  expect(results[2]).toContain("refused, since src/rust-analyzer.toml can make it run");
  expect(box.has("built")).toBe(false);
});

test.skipIf(PROJECTS["rust-analyzer"].skip)("a Rust file outside any project is analysed by itself", async () => {
  const config = '[language_servers.rust]\noptions.cargo = { sysroot = "none", buildScripts.enable = false }';
  const box = new Box({ config, files: { "a.rs": "fn f() {}\nfn main() { f() }\n" } });
  const ask = ["code_intel", { action: "references", path: "a.rs", line: 1, symbol: "f" }];
  const { results } = await box.tools([ask], ["--yolo"], { env: { PATH } });
  expect(results[0]).toContain("[2 references. Partial: no Cargo.toml is above this file");
  expect(detailsOf(box)[0]).toMatchObject({ project_mode: "detached", analysis_complete: false });
});

test.skipIf(lacks("bwrap"))("a server repeats no value from a denied file", async () => {
  const files = {
    "private/conf.py": 'from typing import Final\nPIN: Final = "swordfish"\n',
    "a.py": "from private.conf import PIN\ncopy = PIN\nn: int = copy\n",
  };
  const config = '[approval]\ndeny = ["read(private)"]';
  const box = new Box({ files, config: "" });
  // The sandbox has a /tmp of its own, and this repository may be in the other one.
  box.sh(
    `mkdir -p node_modules/.bin; tar -C "${MODULES}" -c --exclude=stubs --exclude='*.map' pyright | tar -xC node_modules`,
  );
  box.sh("ln -s ../pyright/langserver.index.js node_modules/.bin/pyright-langserver");
  const calls = [
    ["code_intel", { action: "hover", path: "a.py", line: 3, symbol: "copy" }],
    ["code_intel", { action: "diagnostics", path: "a.py" }],
  ];
  const said = async () => (await box.tools(calls, ["--yolo"], { env: { PATH } })).results.join();
  expect(await said()).toContain("swordfish");
  box.configure({ config });
  const denied = await said();
  expect(denied).toContain('Import "private.conf" could not be resolved');
  expect(denied).not.toContain("swordfish");
  box.configure({ config: `${config}\nsandbox = false` });
  expect(await said()).toStartWith("Only the sandbox can keep a language server from read(private)");
});
