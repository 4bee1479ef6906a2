import { expect, test } from "bun:test";
import { Box, isRunning, KEY, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { JOIN, Team, THREE } from "../mission/lib.ts";
import { addPlugin, connect, refusal } from "./lib.ts";

const write = (path: string, content: string) => call("write_file", { path, content });
const picking = (label: string) => (request: any) =>
  request.options.find(({ name }: any) => name.startsWith(label))?.optionId;

test("a goal is pursued until its command passes, and a limit says which it was", async () => {
  const box = new Box({ config: "[agent]\nmax_turns = 2" });
  box.model.reply("Thinking.", write("done", "1"), "Made.");
  const acp = await connect(box, { flags: ["--yolo"] });
  const { prompt } = await acp.open();
  expect((await prompt("/goal make it --until test -f done")).stopReason).toBe("max_turn_requests");
  expect(acp.text()).toMatch(/Goal active: make it.*Thinking\..*does not hold yet.*Reached max\\_turns/s);
  expect((await prompt("/continue")).stopReason).toBe("end_turn");
  expect(acp.text()).toContain("Goal met");
  const replies = acp.of("agent_message_chunk").filter(({ content }) => !content.text.includes("> sui"));
  expect(new Set(replies.map(({ messageId }) => messageId)).size).toBe(2);
  for (const [typed, said] of [
    ["/halt", "There is no goal"],
    ["/goal", "Say what must hold"],
    ["/help", "Type / to list them"],
    ["/undoo", "Did you mean /undo?"],
  ])
    expect((await refusal(prompt(typed))).message).toContain(said);
  expect(box.model.requests).toHaveLength(3);
});

test("undo asks before it overwrites the user's work, and redo brings that back", async () => {
  const box = new Box().git();
  box.model.reply(write("a", "sui\n"), write("b", "sui\n"));
  const acp = await connect(box, { flags: ["--mode", "edits"] });
  const { prompt, sessionId } = await acp.open();
  await prompt("write");
  box.write("b", "mine\n");

  acp.editor.answer = () => new Promise(() => {});
  const waiting = prompt("/undo");
  const { toolCall } = await until(() => acp.asked[0]);
  expect(JSON.stringify(toolCall.content)).toContain("? delete b (changed since the turn)");
  expect(acp.of("tool_call").at(-1).toolCallId).toBe(toolCall.toolCallId);
  for (const typed of ["more", "/goal more"])
    expect((await refusal(prompt(typed))).message).toContain("/undo is still at work");
  await acp.agent.notify("session/cancel", { sessionId });
  expect([(await waiting).stopReason, box.has("a")]).toEqual(["cancelled", true]);

  acp.editor.answer = picking("Undo 2 files");
  await prompt("/undo");
  expect([box.has("a"), box.has("b")]).toEqual([false, false]);
  expect(acp.of("tool_call").at(-1)).toMatchObject({ title: 'Undid "write": a, b', content: [{ type: "diff" }, {}] });
  await prompt("/redo");
  expect([box.read("a"), box.read("b")]).toEqual(["sui\n", "mine\n"]);
});

test("rewind, fork and import each make a chat that the editor can load", async () => {
  const box = new Box();
  const record = { type: "user", uuid: "1", sessionId: "s", message: { role: "user", content: "from elsewhere" } };
  box.write("old.jsonl", `${JSON.stringify(record)}\n`);
  box.model.reply("One.", write("a", "sui\n"), "Two.");
  const acp = await connect(box, { flags: ["--mode", "edits"] });
  const { prompt, sessionId } = await acp.open();
  await prompt("first");
  await prompt("second");
  const other = await connect(box);
  const newest = async () => {
    const before = other.updates.length;
    await other.request("session/load", { sessionId: box.runs().at(-1), cwd: box.cwd, mcpServers: [] });
    return other.updates.slice(before).flatMap(({ content }) => content?.text ?? []);
  };

  acp.editor.answer = (request) => picking("second")(request) ?? picking("Undo them")(request);
  await prompt("/rewind");
  expect([await newest(), box.has("a")]).toEqual([["first", "One."], false]);

  const locked = await refusal(other.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] }));
  await (await other.open()).prompt(/"(\/fork .*)"/.exec(locked.message)![1]);
  expect(await newest()).toEqual(["first", "One.", "second", "Two."]);

  await prompt("/import old.jsonl");
  expect(acp.text()).toMatch(/Imported 1 message from Claude Code.*Open ".*from elsewhere"/s);
  expect((await newest())[0]).toBe("from elsewhere");
});

test("a project is trusted only after its files were shown, with secrets masked", async () => {
  const box = new Box({ files: { ".sui/commands/ship.md": `Ship it with ${KEY}.` } });
  const acp = await connect(box);
  const { prompt } = await acp.open();
  const names = () =>
    acp.of("available_commands_update").flatMap((one) => one.availableCommands.map((c: any) => c.name));
  acp.editor.answer = picking("Cancel");
  await prompt("/trust");
  expect(JSON.stringify(acp.asked)).toContain("Ship it with [masked:");
  expect((await refusal(prompt("/ship"))).message).toContain("trust");
  expect(names()).not.toContain("ship");
  acp.editor.answer = picking("Trust");
  await prompt("/trust");
  expect(names()).toContain("ship");
  await prompt("/ship");
  expect(box.model.last.text).toContain("Ship it");
});

test("reports and settings need no request", async () => {
  const box = new Box({ profile: "pricing = { input = 1, cached = 1, output = 1 }" });
  const acp = await connect(box);
  const { prompt } = await acp.open();
  await prompt("hello there");
  for (const typed of [
    "/usage",
    "/open 0",
    "/search there",
    "/export json",
    "/web ask",
    "/model test/other",
    "/Effort high",
  ])
    expect(await prompt(typed)).toEqual({ stopReason: "end_turn" });
  expect(acp.text()).toMatch(/requests +1\n.*cost +\$0\.\d+.*hello there.*\/open 0 +hello there.*Exported to/s);
  expect(box.read(`${box.state}/exports/${box.runs()[0]}/report.json`)).toContain("hello there");
  expect(box.read(box.configFile)).toContain('access = "ask"');
  const options = acp.of("config_option_update").at(-1).configOptions;
  expect(options.map((one: any) => one.currentValue)).toEqual(["ask", "test/other", "high"]);
  expect(box.model.requests).toHaveLength(1);
});

test("a retry and a fold are said", async () => {
  const box = new Box({ config: "[memory]\ntail_tokens = 500" });
  box.model.reply({ status: 503, headers: { "retry-after-ms": "1" } }, "word ".repeat(500), "word ".repeat(500));
  const acp = await connect(box);
  const { prompt } = await acp.open();
  for (const text of ["one", "two", "three"]) await prompt(text);
  expect(acp.text()).toMatch(/HTTP 503.*Retry 1.*Folded \d+ messages/s);
});

test("a background job is stopped, and the model is told", async () => {
  const box = new Box();
  box.model.reply(bash("echo $$ >new; mv new pid; sleep 100", { background: true }));
  const acp = await connect(box, { flags: ["--yolo"] });
  const { prompt } = await acp.open();
  await prompt("serve");
  await until(() => box.has("pid"));
  acp.editor.answer = picking("echo");
  await prompt("/jobs");
  await until(() => !isRunning(Number(box.read("pid"))));
  await prompt("and now?");
  expect(box.model.last.text).toContain("The user stopped");
});

test("a mission asks for its plan, is stopped, and is taken up again", async () => {
  const team = new Team(THREE, JOIN);
  team.intercept = (who) => (who === "c" ? new Promise(() => {}) : undefined);
  const acp = await connect(team);
  const { prompt, sessionId } = await acp.open();
  const first = prompt("/mission Write the files");
  await until(() => team.sentTo("c").length);
  expect(acp.asked[0].toolCall.title).toStartWith("Carry out this plan?");
  const switched = await refusal(acp.agent.request("session/set_mode", { sessionId, modeId: "plan" }));
  expect(switched.message).toContain("keeps the mode");
  await acp.agent.notify("session/cancel", { sessionId });
  expect((await first).stopReason).toBe("cancelled");
  team.intercept = () => undefined;
  expect((await prompt("/mission resume")).stopReason).toBe("end_turn");
  expect(acp.text()).toContain(`3 tasks on branch ${team.branch}`);
  expect(
    acp
      .of("plan")
      .at(-1)
      .entries.map(({ status }: any) => status),
  ).toEqual(Array(3).fill("completed"));
  expect(team.sentTo("orchestrator")).toHaveLength(1);
});

test("a prompt during a turn is delivered between calls, and the call gets its title back", async () => {
  const box = new Box();
  box.model.reply(bash("touch made"));
  const acp = await connect(box);
  const { prompt } = await acp.open();
  const answer = Promise.withResolvers();
  acp.editor.answer = () => answer.promise;
  const turn = prompt("go");
  await until(() => acp.asked.length);
  const steered = prompt("and be brief");
  expect((await refusal(prompt("/undo"))).message).toContain("must wait for the turn");
  answer.resolve("once");
  expect(await Promise.all([turn, steered])).toEqual(Array(2).fill({ stopReason: "end_turn" }));
  expect(box.model.requests.map(({ text }) => text.includes("and be brief"))).toEqual([false, true]);
  expect(acp.of("tool_call_update")[0]).toMatchObject({ title: "touch made" });
});

test("a chat of another signature opens, and says what changed", async () => {
  const box = new Box();
  await box.sui(["-p", "hello"]);
  addPlugin(box);
  const acp = await connect(box);
  const [sessionId] = box.runs();
  await acp.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] });
  await until(() => /another signature: .*more.* carry over as text/.test(acp.text()), acp.text);
  await acp.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "again" }] });
  expect(box.model.last.tools).toContain("more");
});

test("only a whole id deletes a chat, and the list has no gaps or errors", async () => {
  const box = new Box();
  for (let i = 0; i < 150; i++)
    box.write(`${box.state}/runs/run-${i}x/run.json`, JSON.stringify({ kind: "chat", cwd: box.cwd, title: `${i}` }));
  const acp = await connect(box);
  for (const sessionId of ["latest", "run-149", "gone", "../runs/run-1x"])
    await acp.request("session/delete", { sessionId });
  const first = await acp.request("session/list", { cwd: box.cwd });
  const rest = await acp.request("session/list", { cwd: box.cwd, cursor: first.nextCursor });
  expect(new Set([...first.sessions, ...rest.sessions].map(({ title }) => title)).size).toBe(150);
  expect((await acp.request("session/list", { cwd: "/no/such/folder" })).sessions).toEqual([]);
  expect((await refusal(acp.request("session/list", { cursor: "x" }))).code).toBe(-32602);
});
