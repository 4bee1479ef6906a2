import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import fc from "fast-check";
import { readDiff } from "../../core/util/diff-lines.ts";
import { unifiedDiff } from "../../core/workspace/diff.ts";
import { Box, isRunning, KEY, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { connect, PNG, refusal } from "./lib.ts";

const EDIT = call("edit_file", { path: "sum.js", old_str: "a - b", new_str: "a + b" });
const project = (more = {}) => new Box({ files: { "sum.js": "// sums\nconst sum = (a, b) => a - b;\n" }, ...more });

test("a turn streams, asks with a diff, edits and reports its plan and usage", async () => {
  const box = project();
  box.model.reply(
    { reasoning: "Wrong sign.", text: "Fixing. ", ...EDIT },
    call("todo", { items: [{ text: "Fix it", status: "done" }] }),
    "Fixed.",
  );
  const acp = await connect(box);
  expect(await (await acp.open()).prompt("fix it")).toEqual({ stopReason: "end_turn" });

  const diff = {
    type: "diff",
    path: box.path("sum.js"),
    oldText: "// sums\nconst sum = (a, b) => a - b;\n",
    newText: "// sums\nconst sum = (a, b) => a + b;\n",
  };
  expect(box.read("sum.js")).toBe(diff.newText);
  expect([acp.text(), acp.text("agent_thought_chunk")]).toEqual(["Fixing. Fixed.", "Wrong sign."]);
  const [edit] = acp.of("tool_call");
  expect(edit).toMatchObject({ kind: "edit", title: "edit_file sum.js", locations: [{ path: diff.path }] });
  expect(acp.asked).toMatchObject([{ toolCall: { toolCallId: edit.toolCallId, content: [diff] } }]);
  expect(acp.of("tool_call_update").slice(0, 3)).toMatchObject([
    { title: edit.title },
    { status: "in_progress" },
    { status: "completed", content: [diff] },
  ]);
  expect(acp.of("plan")[0].entries).toMatchObject([{ content: "Fix it", status: "completed" }]);
  expect(acp.of("usage_update").at(-1).used).toBeGreaterThan(1000);
});

test.each(["deny", "an option that was not offered", undefined])("the answer %s runs nothing", async (answer) => {
  const box = project();
  box.model.reply(bash("touch made"));
  const acp = await connect(box);
  acp.editor.answer = () => answer;
  await (await acp.open()).prompt("go");
  expect(acp.asked).toHaveLength(1);
  expect(box.has("made")).toBe(false);
  expect(acp.of("tool_call_update").at(-1).status).toBe("failed");
});

test("a change of mode settles a waiting question and withdraws it", async () => {
  const box = project();
  box.model.reply(EDIT);
  const acp = await connect(box);
  let withdrawn = false;
  acp.editor.answer = (_request, signal) =>
    new Promise(() => signal.addEventListener("abort", () => (withdrawn = true)));
  const { sessionId, prompt, modes } = await acp.open();
  expect(modes.currentModeId).toBe("ask");
  const turn = prompt("fix it");
  await until(() => acp.asked.length);
  await acp.request("session/set_mode", { sessionId, modeId: "edits" });
  await turn;
  expect(box.read("sum.js")).toContain("a + b");
  await until(() => withdrawn);
  expect((await refusal(acp.request("session/set_mode", { sessionId, modeId: "edit" }))).message).toContain("edits");
});

test.each(["cancel", "hang up"])("to %s ends a running command", async (how) => {
  const box = project();
  box.model.reply(bash("echo $$ >pid; echo started; sleep 100"));
  const acp = await connect(box, { flags: ["--yolo"] });
  const { sessionId, prompt } = await acp.open();
  const turn = prompt("wait").catch(() => undefined);
  await until(() => JSON.stringify(acp.of("tool_call_update")).includes("started"));
  if (how === "cancel") {
    await acp.agent.notify("session/cancel", { sessionId });
    expect((await turn).stopReason).toBe("cancelled");
  } else {
    acp.child.stdin.end();
    expect(await acp.child.exited).toBe(0);
  }
  await until(() => !isRunning(Number(box.read("pid"))));
  expect(box.journal().at(-1)).toMatchObject({ type: "turn_end", status: "stopped" });
});

test("a chat is listed, locked while open, replayed, and goes on", async () => {
  const box = project();
  box.model.reply(call("read_file", { path: "sum.js" }), "It sums.");
  const first = await connect(box);
  const { sessionId, prompt } = await first.open();
  await prompt("what is this?");
  await first.open();

  const second = await connect(box);
  const load = () => second.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] });
  expect(await refusal(load())).toMatchObject({ data: { why: "locked" } });
  first.child.stdin.end();
  await first.child.exited;
  expect(box.runs()).toEqual([sessionId]);
  expect((await second.request("session/list", { cwd: box.cwd })).sessions).toMatchObject([
    { sessionId, title: "what is this?" },
  ]);
  await load();
  expect(second.updates.slice(0, 4).map(({ sessionUpdate }) => sessionUpdate)).toEqual([
    "user_message_chunk",
    "tool_call",
    "tool_call_update",
    "agent_message_chunk",
  ]);
  await second.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "more" }] });
  expect(box.model.last.text).toContain("It sums.");
  await second.request("session/delete", { sessionId });
  expect(box.runs()).toEqual([]);
  expect((await refusal(load())).code).toBe(-32002);
});

test("the model and effort are options of the chat", async () => {
  const box = project();
  box.configure({ config: `[profiles.other]\nbase_url = "${box.model.url}"\nmodel = "vendor/big"` });
  const acp = await connect(box);
  const { sessionId, prompt, configOptions } = await acp.open();
  expect(configOptions[1].options.flatMap((group: any) => group.options.map((one: any) => one.value))).toEqual([
    "test/test-model",
    "other/vendor/big",
  ]);
  await acp.request("session/set_config_option", { sessionId, configId: "model", value: "other/vendor/big" });
  const set = await acp.request("session/set_config_option", { sessionId, configId: "effort", value: "high" });
  expect(set.configOptions.map((one: any) => one.currentValue)).toEqual(["ask", "other/vendor/big", "high"]);
  await prompt("hi");
  expect(box.model.last.body).toMatchObject({ model: "vendor/big", reasoning_effort: "high" });
  await acp.request("session/set_config_option", { sessionId, configId: "effort", value: "default" });
  await prompt("hi");
  expect([box.model.last.body.model, box.model.last.body.reasoning_effort]).toEqual(["vendor/big", undefined]);
});

test("a chat that is closed and loaded at once, twice over, is not taken for locked", async () => {
  const box = project();
  const acp = await connect(box);
  const { sessionId, prompt } = await acp.open();
  await prompt("one");
  const methods = ["session/close", "session/resume", "session/resume"];
  await Promise.all(methods.map((method) => acp.request(method, { sessionId, cwd: box.cwd })));
  expect(await prompt("two")).toEqual({ stopReason: "end_turn" });
});

test("images, files and commands reach the model, and secrets do not", async () => {
  const box = project({ profile: "image_input = true" });
  box.write(`${box.home}/.config/sui/commands/check.md`, "Check $ARGUMENTS closely.");
  const acp = await connect(box);
  const { prompt } = await acp.open();
  await prompt(
    "/check",
    { type: "resource", resource: { uri: Bun.pathToFileURL(box.path("a b.js")).href, text: `unsaved ${KEY}` } },
    { type: "image", mimeType: "image/png", data: PNG },
  );
  expect(box.model.last.text).toContain('Check @a b.js closely.\n\n<file path="a b.js">\nunsaved ');
  expect(box.model.last.raw).toContain(PNG);
  expect(box.model.last.raw).not.toContain(KEY);
  expect(acp.of("available_commands_update")[0].availableCommands.at(-1)).toMatchObject({ name: "check" });
  const { sessionId } = await acp.open();
  await acp.request("session/prompt", { sessionId, prompt: [{ type: "image", mimeType: "image/png", data: PNG }] });
  expect((await acp.request("session/list", {})).sessions).toHaveLength(2);
  const broken = await refusal(prompt({ type: "image", mimeType: "image/png", data: "AAAA" }));
  expect(broken.message).toStartWith("Image 1 is not a readable");
});

test("the editor's MCP servers are offered to the model", async () => {
  const box = project();
  const server = resolve(import.meta.dir, "../../node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  box.model.reply(call("mcp", { action: "call", server: "all", name: "echo", args: { message: "hello" } }));
  const acp = await connect(box);
  const { prompt } = await acp.open({ mcpServers: [{ name: "all", command: "node", args: [server], env: [] }] });
  await prompt("echo");
  expect(box.model.last.system + box.model.last.text).toContain("<mcp_servers>\n- all");
  expect(box.model.last.results).toEqual([expect.stringContaining("Echo: hello")]);
});

test("what goes wrong is said in sui's words", async () => {
  const box = project();
  box.model.reply({ status: 401, body: { error: { message: "bad key" } } });
  const acp = await connect(box, { init: { clientCapabilities: { auth: { terminal: true } } } });
  const { prompt } = await acp.open();
  expect((await refusal(prompt("hi"))).message).toContain("Check the key in TEST_KEY");
  expect((await refusal(prompt({ type: "image", mimeType: "image/png", data: PNG }))).message).toContain("image_input");
  expect((await refusal(acp.open({ cwd: "project" }))).message).toContain("absolute path");
  expect((await refusal(acp.request("_sui/history", { sessionId: 1 }))).code).toBe(-32602);
  rmSync(box.configFile);
  expect(await refusal(acp.open())).toMatchObject({ code: -32000, message: expect.stringContaining("No model") });
  expect(acp.hello.authMethods).toMatchObject([{ type: "terminal", args: ["--sign-in"] }]);
});

test("a diff is read back line for line", () => {
  const line = fc.constantFrom("a", "b", "", "-- a/x", "++ b/x", "@@ -1,1 +1,1 @@", "\\ No newline");
  const lines = fc.array(line, { maxLength: 20 });
  const property = fc.property(lines, lines, (before, after) => {
    const { diff, added, removed } = unifiedDiff("f g", before.join("\n"), after.join("\n"));
    const { files, rest } = readDiff(`${diff}npm test\n${diff}`);
    expect([rest, ...files.map(({ path }) => path)]).toEqual(["npm test", "f g", "f g"]);
    const all = files[1]!.hunks.flat();
    for (const { sign, text, number } of all) expect(text).toBe((sign === "-" ? before : after)[number - 1]!);
    expect(["+", "-"].map((sign) => all.filter((one) => one.sign === sign).length)).toEqual([added, removed]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(["an editor", "Desktop"])("no planted secret reaches %s", async (kind) => {
  const [ofEnv, ofConfig, ofServer] = ["env", "config", "server"].map((place) => `dummy-${place}-0123456789`);
  const planted = [KEY, ofEnv!, ofConfig!, ofServer!, `ghp_${"a1".repeat(18)}`];
  const box = new Box({
    config: `[web]\napi_key = "${ofConfig}"`,
    files: { "all.txt": `${planted.join("\n")}\nend\n` },
  }).git();
  box.env.DEPLOY_TOKEN = ofEnv;
  box.model.reply(
    bash("cat all.txt; env; cp all.txt copy.txt"),
    call("edit_file", { path: "all.txt", old_str: "end", new_str: "END" }),
    { status: 401, body: { error: { message: `${KEY} is wrong` } } },
  );
  const acp = await connect(box, { flags: ["--yolo"], init: { _meta: { sui: Number(kind === "Desktop") } } });
  const env = [{ name: "SERVER_TOKEN", value: ofServer }];
  const { prompt, sessionId } = await acp.open({ mcpServers: [{ name: "idle", command: "false", args: [], env }] });
  await refusal(prompt(`use ${ofEnv}`));
  acp.editor.answer = () => "0";
  for (const typed of ["/undo", "/open", "/open 2", "/rewind"]) await prompt(typed);
  await acp.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] });
  await acp.request("_sui/history", { sessionId });
  await acp.request("session/list", {});
  acp.child.stdin.end();
  const said = await acp.said;
  expect(said).toContain("[masked:DEPLOY_TOKEN]");
  expect(planted.filter((secret) => said.includes(secret))).toEqual([]);
});

test("lines that are not requests, and a message that is too large, leave the connection open", async () => {
  const acp = await connect(project());
  const { prompt } = await acp.open();
  acp.child.stdin.write('{"cut\n\0\n[]\n7\n\r\n');
  expect((await refusal(prompt("a".repeat(33 << 20)))).message).toContain("16 MiB at most");
  expect(await prompt("hi")).toEqual({ stopReason: "end_turn" });
});

test.each([0, 1])("config that breaks during a chat is said, and the chat goes on (extension %d)", async (sui) => {
  const box = project();
  const acp = await connect(box, { init: { _meta: { sui } } });
  const { prompt } = await acp.open();
  box.configure({ config: '[profiles.half]\nkind = "no-such-kind"' });
  expect(await prompt("one")).toEqual({ stopReason: "end_turn" });
  box.write("sui.toml", "[broken");
  expect(await prompt("two")).toEqual({ stopReason: "end_turn" });
  acp.child.stdin.end();
  expect(await acp.said).toContain("stay in force");
});
