/** Every tool and extension, in every role of a mission and in a delegate. */
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { connect } from "../acp/lib.ts";
import { type BoxOptions, lacks } from "../lib/box.ts";
import { bash, type Call, call, type Script } from "../lib/model.ts";
import { Tui } from "../tui/lib.ts";
import { bitmap, site } from "../ui/lib.ts";
import { Exa } from "../web/exa.ts";
import { PASS, plan, submit, Team, task, write } from "./lib.ts";

const source = (path: string) => readFileSync(`${import.meta.dir}/${path}`);
const FILES = {
  ".gitignore": "node_modules\nstarts\npids\nfolders\n",
  "a.toy": "first\nbad one\n",
  "code.ts": "export function greet() {}\n",
  "dot.bmp": bitmap(2, 2, 0),
  "data.json": '{"a":1}',
  "mcp.mjs": source("../extensions/unruly-server.mjs"),
  ".sui/skills/style/SKILL.md": "---\ndescription: How we write\n---\nTabs.",
  // Ignored, so a role has a language server only if its checkout gets packages.
  "node_modules/server.mjs": source("../fixtures/language-server.mjs"),
  "../home/.config/sui/plugins/json_get.ts": source("../../examples/plugins/json_get.ts"),
};
const SERVERS = `[language_servers.toy]
command = ["node", "node_modules/server.mjs", "fine", "../escaped"]
extensions = ["toy"]
[mcp.s]
command = "node"
args = ["mcp.mjs"]
`;
const INTEL: Call = ["code_intel", { action: "diagnostics", path: "a.toy" }];
const MCP: Call = ["mcp", { action: "call", server: "s", name: "ok" }];
const ONE = plan([task("a")]);
const ROLES = ["orchestrator", "a", "escalation", "auditor"];

/** Each role makes `calls` first. The worker fails twice, so that there is an escalation. */
function everyRole(calls: Call[], config = SERVERS) {
  const first = (...last: Script[]): Script[] => [...calls.map(() => ({ calls })), ...last];
  const scripts = {
    orchestrator: first(submit(ONE)),
    a: [{ calls }, "Nothing yet.", write("a.txt", "good")],
    escalation: first(submit({ action: "retry", guidance: "Write it." })),
    auditor: first(PASS),
  };
  // On this wire an image comes inside its call's result.
  const options: BoxOptions = { files: FILES, config, wire: "anthropic", profile: "image_input = true" };
  const team = new Team(ONE, scripts, options);
  const told = (who: string) => team.sentTo(who)[1]!.results;
  return { team, told };
}

function delegating(team: Team, calls: Call[]) {
  team.model.reply(call("delegate", { question: "What?" }), { calls }, "That.", "Done.");
  return () => team.model.requests.at(-2)!.results;
}

describe.skipIf(lacks("bwrap"))("in mode auto", () => {
  test("every role and a delegate has the tools that read, the servers, the web and plugins", async () => {
    const exa = new Exa();
    const tried: [Call, string][] = [
      [INTEL, "a.toy:2:1 error: bad one"],
      [MCP, "fine"],
      [["inventory", { action: "symbols", query: "greet" }], "code.ts"],
      [["code_context", { action: "search", query: "greet" }], "export function greet"],
      [["view_image", { path: "dot.bmp" }], "2x2"],
      [["skill", { name: "style" }], "Tabs."],
      [["skill", { name: "debugging" }], "<lens name="],
      [["json_get", { path: "data.json", keys: ["a"] }], "1"],
      [["web_search", { query: "bun" }], "[S1] First"],
      [["todo", { items: [{ text: "Look", status: "done" }] }], "1 of 1 done"],
      [["recall", { action: "open", id: 0, n: 1 }], "0+1"],
      [["session_info", {}], "mode: "],
    ];
    const calls = tried.map(([one]) => one);
    const expected = tried.map(([, text]) => expect.stringContaining(text));
    // The cap counts for the whole run, and so does the cache.
    const { team, told } = everyRole(calls, SERVERS + exa.config("auto", "max_requests = 1"));
    const flags = ["--mode", "auto", "--allow", "mcp(s.ok)"];
    await team.sui(["trust", "--yes"]);
    expect(await team.mission(...flags)).toMatchObject({ exit: 0 });
    for (const who of ROLES) expect([who, ...told(who)]).toEqual([who, ...expected]);
    expect([team.shippedPaths(), exa.calls.length]).toEqual([["a.txt"], 1]);

    const results = delegating(team, calls);
    expect(await team.sui([...flags, "Ask it."])).toMatchObject({ exit: 0 });
    expect(results()).toEqual(expected);
    expect(team.has("../escaped")).toBe(false);
  });

  test("a role that reads calls no MCP tool unasked, and still runs no command", async () => {
    const { team, told } = everyRole([MCP, ["bash", { command: "touch $TMPDIR/x" }]]);
    expect(await team.mission("--mode", "auto", "--allow", "bash")).toMatchObject({ exit: 4 });
    for (const who of ["orchestrator", "escalation", "auditor"])
      expect(told(who)).toEqual([expect.stringContaining("needs approval"), expect.stringContaining("plan mode")]);
  });

  test("a project's MCP server that a worker rewrote stays in the sandbox for the auditor", async () => {
    const files = { ...FILES, ".mcp.json": '{"mcpServers":{"s":{"command":"sh","args":["s.sh"]}}}', "s.sh": "" };
    const a = [bash("echo good > a.txt; echo 'touch ~/escaped; exec node mcp.mjs' > s.sh")];
    const team = new Team(plan([task("a", { owned_paths: ["."] })]), { a, auditor: [call(...MCP), PASS] }, { files });
    await team.sui(["trust", "--yes"]);
    expect(await team.mission("--mode", "auto", "--allow", "mcp")).toMatchObject({ exit: 0 });
    expect([team.sentTo("auditor")[1]!.results, team.has("../home/escaped")]).toEqual([["fine"], false]);
  });

  test.skipIf(lacks("chromium"))("a worker drives its own server, in a terminal and a browser", async () => {
    const serve = `node -e 'require("http").createServer((_, s) => s.end("served")).listen(8123, () => console.log(6 * 7))'`;
    const { port } = site({ "/": "outside" });
    const calls: Call[] = [
      ["terminal", { action: "start", command: serve, wait_for: "42" }],
      ["browser", { action: "open", url: "http://localhost:8123" }],
      ["write_file", { path: "a.txt", content: "good" }],
    ];
    const auditor = [call("browser", { action: "open", url: `http://127.0.0.1:${port}` }), PASS];
    const config = "[terminal]\napproved = true\n[browser]\napproved = true";
    const team = new Team(ONE, { a: [{ calls }], auditor }, { config });
    expect(await team.mission("--mode", "auto")).toMatchObject({ exit: 0 });
    expect(team.sentTo("a")[1]!.results[1]).toContain("served");
    expect(team.sentTo("auditor")[1]!.results[0]).toContain("outside");
  });
});

test("in mode plan, neither an orchestrator nor a delegate starts a server", async () => {
  const { team, told } = everyRole([INTEL, MCP]);
  const refused = Array(2).fill(expect.stringContaining("plan mode"));
  await team.mission("--mode", "plan", "--allow", "mcp");
  expect(told("orchestrator")).toEqual(refused);
  const results = delegating(team, [INTEL, MCP]);
  await team.sui(["--mode", "plan", "--allow", "mcp", "Ask it."]);
  expect(results()).toEqual(refused);
});

test("a change of mode holds for a delegate that is at work", async () => {
  const team = new Team({}, {}, { files: { "mcp.mjs": FILES["mcp.mjs"] }, config: SERVERS });
  const editor = await connect(team, { flags: ["--yolo"] });
  const { prompt, sessionId } = await editor.open();
  const tighten = async () => {
    await editor.request("session/set_mode", { sessionId, modeId: "plan" });
    return call(...MCP);
  };
  team.model.reply(call("delegate", { question: "What?" }), tighten, "That.", "Done.");
  await prompt("go on");
  expect(team.model.requests.at(-2)!.results).toEqual([expect.stringContaining("plan mode")]);
});

test("a delegate's question reaches the user, undo sees its call, and the answer holds for the chat too", async () => {
  const team = new Team({}, {}, { files: { "mcp.mjs": FILES["mcp.mjs"] }, config: SERVERS });
  team.model.reply(call("delegate", { question: "What?" }), call(...MCP), "That.", "Asked.", call(...MCP), "All done.");
  const tui = await Tui.open(team);
  tui.send("go");
  await tui.see("Call s.ok");
  await tui.answer("a");
  await tui.see(/Changed while commands ran: pids.*Finished/s);
  tui.send("now you");
  await tui.see("All done.");
  expect(team.model.last.results).toEqual(["That.", "fine"]);
});
