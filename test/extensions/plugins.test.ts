import { expect, test } from "bun:test";
import { builtinModules } from "node:module";
import { connect } from "../acp/lib.ts";
import { Box, until } from "../lib/box.ts";
import { call } from "../lib/model.ts";

const OWN = "../home/.config/sui/plugins";
const EXAMPLE = await Bun.file(`${import.meta.dir}/../../examples/plugins/json_get.ts`).text();
const IMPORTS = 'import { complete, registerLens, registerProvider, registerTool, v } from "sui";\n';
const tool = (name, run = '() => ({ text: "ran" })') =>
  `registerTool({ name: "${name}", description: "d", schema: v.strictObject({}), run: ${run} });\n`;

test("the example works, under the same validation and gate as a built-in tool", async () => {
  const box = new Box({
    files: { [`${OWN}/json_get.ts`]: EXAMPLE, "a.json": '\ufeff{"a":{"b":[1]}}', "secrets.json": "{}" },
  });
  const { results } = await box.tools(
    [
      ["json_get", { path: "a.json", keys: ["a", "b", "0"] }],
      ["json_get", { path: "a.json" }],
      ["json_get", { path: "secrets.json", keys: [] }],
    ],
    [],
  );
  expect(results).toEqual([
    "1",
    expect.stringContaining("keys is required"),
    expect.stringContaining("needs approval"),
  ]);
});

test("a plugin can import each built-in module", async () => {
  const imports = builtinModules.filter((name) => name !== "bun:test").map((name) => `import "${name}";\n`);
  const box = new Box({ files: { [`${OWN}/all.ts`]: IMPORTS + imports.join("") + tool("mine") } });
  const { stdout, stderr } = await box.sui(["signature"]);
  expect(stdout + stderr).toContain("tool:mine");
});

test("a plugin changes the signature and gates resume", async () => {
  const box = new Box();
  await box.sui(["-p", "one"]);
  const before = (await box.sui(["signature"])).stdout;
  box.write(`${OWN}/json_get.ts`, EXAMPLE);
  expect((await box.sui(["signature"])).stdout.slice(0, 64)).not.toBe(before.slice(0, 64));
  const refused = await box.sui(["--resume", "latest", "-p", "two"]);
  expect(refused).toMatchObject({ exit: 3, stderr: expect.stringContaining("tool:json_get (added)") });
  expect((await box.sui(["--resume", "latest", "--carry", "-p", "two"])).exit).toBe(0);
  expect(box.model.last.tools).toContain("json_get");
});

test("a project's plugin runs only while it is trusted, with -C too", async () => {
  const source = `${IMPORTS}await Bun.write("ran", "");\n${tool("mine")}`;
  const box = new Box({ files: { ".sui/plugins/mine.ts": source } });
  const signature = () => box.sui(["signature", "-C", box.cwd], { cwd: box.root });
  expect((await signature()).stderr).toContain("`sui trust`: this project's plugin mine");
  expect(box.has("ran")).toBe(false);
  await box.sui(["trust", "--yes"]);
  expect((await signature()).stdout).toContain("tool:mine");
  box.sh("rm ran");
  box.write(".sui/plugins/mine.ts", `${source}// changed`);
  expect((await signature()).stdout).not.toContain("tool:mine");
  box.write(".sui/plugins/mine.ts", source);
  await box.sui(["trust", "--revoke"]);
  expect((await signature()).stdout).not.toContain("tool:mine");
  expect(box.has("ran")).toBe(false);
});

test("a broken plugin is named, and leaves nothing behind", async () => {
  const broken = {
    syntax: ["const = 1;", "line 2"],
    throws: [`${tool("half")}throw new Error("boom");`, "boom"],
    taken: [tool("half") + tool("bash"), '"bash" is taken'],
    name: [tool("Bad Name"), "lower-case"],
    schema: ['registerTool({ name: "half", description: "d", schema: { type: "object" }, run() {} });', "schema"],
    imports: [`import "./other.js";\n${tool("half")}`, "one file"],
    stuck: [`${tool("half")}await new Promise(() => {});`, "did not load within"],
    empty: ["", "registers no tool"],
  };
  const box = new Box({ files: { [`${OWN}/z.ts`]: `\ufeff${IMPORTS}${tool("good")}`, [`${OWN}/sui.d.ts`]: "" } });
  for (const [name, [source]] of Object.entries(broken)) box.write(`${OWN}/${name}.ts`, IMPORTS + source);
  const { results, stderr } = await box.tools([["good", {}]]);
  expect(results).toEqual(["ran"]);
  expect(box.model.last.tools).not.toContain("half");
  for (const [name, [, why]] of Object.entries(broken))
    expect(stderr).toMatch(new RegExp(`Skipped .*/${name}.ts: .*${why}`));
  expect(stderr).not.toContain("sui.d.ts");
  expect((await box.sui(["extensions"])).exit).toBe(1);
});

test("a tool that declares no access asks, a bad result is an error, and a stuck tool can be stopped", async () => {
  const stuck = tool("stuck", 'async () => { await Bun.write("started", ""); await Bun.sleep(1e6); }');
  const box = new Box({ files: { [`${OWN}/a.ts`]: IMPORTS + tool("plain") + tool("wrong", '() => "text"') + stuck } });
  const asked = await box.tools([["plain", {}]], ["--mode", "auto"]);
  expect(asked).toMatchObject({ exit: 4, stderr: expect.stringMatching(/call a plugin's tool/i) });
  expect((await box.tools([["wrong", {}]])).results[0]).toContain("did not return { text }");
  box.model.reply(call("stuck"));
  const { child, done } = box.start(["--yolo", "-p", "go"]);
  await until(() => box.has("started"));
  child.kill("SIGINT");
  expect((await done).exit).toBe(130);
});

test("a plugin can add a provider and a lens", async () => {
  const source = `${IMPORTS}
    registerProvider({ id: "gateway", wireVersion: 1, baseUrl: "",
      complete: (request) => complete("chat-completions", { ...request, profile: { ...request.profile, headers: { team: "blue" } } }) });
    registerLens({ name: "sql", summary: "safe migrations", load: async () => "Add, then drop.", when: [{ task: /migration/ }] });`;
  const box = new Box({ wire: "gateway" as never, files: { [`${OWN}/a.ts`]: source } });
  expect((await box.sui(["write a migration"])).stdout).toBe("Done.\n");
  expect(box.model.last.headers.get("team")).toBe("blue");
  expect(box.model.last.system).toContain("- sql: safe migrations");
  expect(box.model.last.text).toContain("Add, then drop.");
});

test("what a plugin returns cannot break the turn or a later request", async () => {
  const box = new Box({ profile: "image_input = true" });
  const results = { odd: "details: { big: 1n }", blurred: 'images: [{ bytes: new Uint8Array(9), mime: "image/png" }]' };
  for (const [name, more] of Object.entries(results))
    box.write(
      `${box.home}/.config/sui/plugins/${name}.ts`,
      `import { registerTool, v } from "sui";
      registerTool({ name: "${name}", description: "", schema: v.strictObject({}), run: () => ({ text: "fine", ${more} }) });`,
    );
  const told = await box.tools([
    ["odd", {}],
    ["blurred", {}],
  ]);
  expect(told.results).toEqual(["fine", expect.stringContaining("blurred ran, but its image is not a readable")]);
  expect(box.model.last.raw).not.toContain("base64");
});

test("the demo loads none of the user's extensions", async () => {
  const box = new Box();
  box.write(`${box.home}/.config/sui/plugins/mine.ts`, 'require("node:fs").writeFileSync("loaded", "")');
  box.write(`${box.home}/.claude/skills/mine/SKILL.md`, "With no description, this one would be named as broken.");
  const { exit, stderr } = await box.sui(["demo"]);
  expect([exit, box.has("loaded")]).toEqual([0, false]);
  expect(stderr).not.toContain("mine");
});

/** Returns once the timers that `code` set have run. */
const after = (code) =>
  `async () => { ${code}; await new Promise((done) => setTimeout(done, 1)); return { text: "ran" }; }`;

test("an error that a plugin leaves uncaught is named and masked, and the run goes on", async () => {
  const stray = `setTimeout(() => { throw new Error("late " + process.env.TEST_KEY); }, 1); Promise.reject("dropped");
    Promise.reject({ __proto__: null, odd: 1 })`;
  const atLoad = 'Promise.reject(new Error("early")); await Bun.sleep(1);';
  const box = new Box({ files: { [`${OWN}/mine.ts`]: IMPORTS + tool("mine", after(stray)) + atLoad } });
  box.model.reply(call("mine"));
  const { exit, stderr, events } = await box.sui(["--yolo", "--json", "go on"]);
  const path = box.path(`${OWN}/mine.ts`);
  expect([exit, box.model.last.results]).toEqual([0, ["ran"]]);
  expect(stderr).toContain(`Uncaught error in the plugin ${path}: early`);
  expect(events.flatMap(({ type, text }) => (type === "notice" ? text : [])).sort()).toEqual([
    `Uncaught error in the plugin ${path}: late [masked:TEST_KEY]`,
    expect.stringContaining("odd: 1"),
    `Uncaught error, perhaps in the plugin ${path}: dropped`,
  ]);
});

test("an uncaught error in sui's own code still ends a run that has plugins", async () => {
  const box = new Box({
    files: { [`${OWN}/mine.ts`]: IMPORTS + tool("mine", after('setTimeout(complete, 1, "none")')) },
  });
  box.model.reply(call("mine"));
  const { exit, stderr } = await box.sui(["--yolo", "go on"]);
  expect([exit, box.model.requests.length]).toEqual([1, 1]);
  expect(stderr).toContain('sui: There is no provider "none"');
});

test("an editor's chat outlives a plugin's uncaught error", async () => {
  const late = after('setTimeout(() => { throw new Error("late"); }, 1)');
  const box = new Box({ files: { [`${OWN}/mine.ts`]: IMPORTS + tool("mine", late) } });
  box.model.reply(call("mine"));
  const editor = await connect(box, { flags: ["--yolo"] });
  expect(await (await editor.open()).prompt("go on")).toMatchObject({ stopReason: "end_turn" });
  expect(JSON.stringify(editor.updates)).toMatch(/Uncaught error in the plugin .*mine.ts: late/);
});
