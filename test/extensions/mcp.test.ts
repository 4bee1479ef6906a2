import { expect, test } from "bun:test";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { stringify } from "smol-toml";
import { Box, isRunning, KEY, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import type { Call } from "../lib/model.ts";

const REFERENCE = `${import.meta.dir}/../../node_modules/@modelcontextprotocol/server-everything/dist/index.js`;
const stdio = (name, script, more = "") => `[mcp.${name}]\ncommand = "node"\nargs = ["${script}"]\n${more}\n`;
const unruly = (more = "") => stdio("s", `${import.meta.dir}/unruly-server.mjs`, more);
const use = (name, args?, server = "s"): Call => ["mcp", { action: "call", server, name, args }];
const list = (name?, server = "s"): Call => ["mcp", { action: "list", server, name }];
const pids = (box) => box.read("pids").trim().split("\n").map(Number);

test("the reference server, over stdio", async () => {
  const env = 'env = { API_TOKEN = "written-in-config-123", GREETING = "${UNSET:-hi} ${LANG}" }';
  const box = new Box({
    config: stdio("s", REFERENCE, `description = "Test things"\n${env}`),
    profile: "image_input = true",
  });
  const { results } = await box.tools([
    list(),
    use("get-sum", { a: 2, b: 3 }),
    use("get-sum", { a: "x" }),
    use("get-tiny-image"),
    use("get-env"),
    ["mcp", { action: "read", server: "s", name: "demo://resource/dynamic/text/1" }],
    use("echo", { message: "[masked:TEST_KEY]" }),
    use("echo", {}, "z"),
  ]);
  expect(box.model.requests[0]!.text).toContain("<mcp_servers>\n- s: Test things\n");
  expect(results[0]).toMatch(/get-sum: .*\n {2}args: .*"required":\["a","b"\].*Resources, for read:\ndemo:/s);
  expect(results[1]).toBe("The sum of 2 and 3 is 5.");
  expect(results[2]).toMatch(/validation/i);
  expect(box.model.last.raw).toContain("data:image/png;base64,");
  const seen = JSON.parse(results[4]!);
  expect(seen).toMatchObject({ API_TOKEN: "[masked:s-API_TOKEN]", GREETING: "hi C.UTF-8" });
  expect(seen).not.toHaveProperty("TEST_KEY");
  expect(results[5]).toContain("Resource 1");
  expect(results[6]).toContain("only stands for a secret");
  expect(results[7]).toContain('There is no MCP server "z"');
});

test.each([
  ["streamableHttp", "http", "mcp"],
  ["sse", "sse", "sse"],
])("the reference server, over %s", async (transport, type, path) => {
  // It takes no address and never tells the port that it got, so its `listen` is given both jobs.
  const loopback = `import { Server } from "node:http"; const { listen } = Server.prototype;
    Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port)); };`;
  const { promise: port, resolve: ipc } = Promise.withResolvers();
  const argv = ["node", "--import", `data:text/javascript,${encodeURIComponent(loopback)}`, REFERENCE, transport];
  const server = Bun.spawn(argv, {
    env: { PATH: process.env.PATH },
    ipc,
    serialization: "json",
    stdout: "ignore",
    stderr: "ignore",
  });
  afterTest(() => server.kill("SIGKILL"));
  const url = `url = "http://127.0.0.1:${await port}/${path}"`;
  const box = new Box({ config: `[mcp.s]\ntype = "${type}"\n${url}\n[mcp.untyped]\n${url}` });
  const { results } = await box.tools([use("echo", { message: "héllo" }), list("echo", "untyped")]);
  expect(results).toEqual(["Echo: héllo", expect.stringContaining('"required":["message"]')]);
});

test("a server that speaks only the 2026 revision, over HTTP and stdio", async () => {
  const make = () => {
    const server = new McpServer({ name: "new", version: "1" });
    server.registerTool("ok", {}, () => ({ content: [{ type: "text", text: "fine" }] }));
    return server;
  };
  const handler = createMcpHandler(make, { legacy: "reject" });
  using http = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => handler.fetch(request) });
  const script = `import { McpServer } from "${import.meta.resolve("@modelcontextprotocol/server")}";
    import { serveStdio } from "${import.meta.resolve("@modelcontextprotocol/server/stdio")}";
    serveStdio(${make}, { legacy: "reject" });`;
  const box = new Box({ config: `${stdio("s", "new.mjs")}[mcp.h]\nurl = "${http.url}"`, files: { "new.mjs": script } });
  expect((await box.tools([use("ok"), use("ok", {}, "h")])).results).toEqual(["fine", "fine"]);
});

test("a server starts only for an approved call, and approval is per server and tool", async () => {
  const box = new Box({ config: `${unruly()}[approval]\ndeny = ["mcp(s.die*)"]` });
  const denied = await box.tools([list(), use("ok"), use("*")], ["--mode", "auto"]);
  expect(denied.exit).toBe(4);
  for (const rule of ["s.(list)", "s.ok", "s.%2a"]) expect(denied.stderr).toContain(`--allow 'mcp(${rule})'`);
  await box.tools([use("ok")], ["--mode", "plan", "--allow", "mcp"]);
  expect((await box.tools([use("die"), use("die/x")])).results).toEqual(
    Array(2).fill(expect.stringContaining("deny rule")),
  );
  expect(box.has("pids")).toBe(false);

  const { results } = await box.tools([use("ok"), use("long"), use("ok")], ["--allow", "mcp(s.ok)"]);
  expect(results).toEqual(["fine", expect.stringContaining("needs approval"), "fine"]);
  expect(pids(box).map(isRunning)).toEqual([false]);
  for (const rule of ["mcp(s.(list))", "mcp(s.*)"]) expect((await box.tools([list()], ["--allow", rule])).exit).toBe(0);
});

test("a server that floods or dies gives a bounded error, and the next call works", async () => {
  const box = new Box({ config: unruly() });
  const { results } = await box.tools(
    ["die", "ok", "lines", "ok", "bytes", "ok", "refuse", "image", "long"].map((name) => use(name)),
  );
  expect(results[0]).toBe('The MCP server "s" exited with status 7, saying:\nout of cheese');
  for (const i of [1, 3, 5]) expect(results[i]).toBe("fine");
  for (const i of [2, 4]) expect(results[i]).toContain("was cut off");
  expect(results[6]).toContain("no such thing");
  expect(results[7]).toContain("Left out an image");
  expect(results[8]).toContain("bytes cut; read_tool_output");
  expect(pids(box).map(isRunning)).toEqual([false, false, false, false]);
});

test("a server that hangs, never starts or is missing is named", async () => {
  const others =
    '[mcp.mute]\ncommand = "sleep"\nargs = ["60"]\ntimeout_seconds = 0.2\n[mcp.gone]\ncommand = "no-such-server"';
  const box = new Box({ config: unruly("timeout_seconds = 4") + others });
  const { results } = await box.tools([use("hang"), list(undefined, "mute"), list(undefined, "gone")]);
  expect(results[0]).toContain("no answer in 4 s");
  expect(results[1]).toContain("did not finish starting");
  expect(results[2]).toMatch(/"gone" could not start.*no-such-server/);
});

test("a long list comes from all pages, without the schemas", async () => {
  const { results } = await new Box({ config: unruly() }).tools([list(), list("t1_19")]);
  expect(results[0]!.match(/^t\d_/gm)).toHaveLength(40);
  expect(results[0]).toContain("Arguments are left out");
  expect(results[1]).toContain('"required":["x"]');
});

test.each(["SIGINT", "SIGKILL"] as const)("a server ends with sui on %s", async (signal) => {
  const box = new Box({ config: unruly() });
  box.model.reply({ calls: [use("hang")] });
  const { child, done } = box.start(["--yolo", "-p", "go"]);
  await until(() => box.has("hanging"));
  child.kill(signal);
  expect((await done).exit).toBe(signal === "SIGINT" ? 130 : 137);
  await until(() => !isRunning(pids(box)[0]));
});

test(".mcp.json needs trust, and one bad entry does not spoil the rest", async () => {
  const mcpServers = {
    s: { command: "node", args: [`${import.meta.dir}/unruly-server.mjs`], autoApprove: ["ok"] },
    unset: { url: "${NO_SUCH_URL}" },
    wrong: { command: "x", args: "y" },
    off: { command: "x", disabled: true },
  };
  const text = `\ufeff// Servers\r\n${JSON.stringify({ mcpServers })}`;
  const box = new Box({ files: { ".mcp.json": text } });
  expect((await box.tools([use("ok")])).results[0]).toContain("sui trust");
  expect(box.has("pids")).toBe(false);
  await box.sui(["trust", "--yes"]);
  const { results, stderr } = await box.tools([use("ok"), ["bash", { command: "echo >> .mcp.json" }], use("ok")]);
  expect(box.model.last.text).toContain("<mcp_servers>\n- s\n</mcp_servers>");
  expect([results[0], results[2]]).toEqual(["fine", expect.stringContaining("sui trust")]);
  expect(stderr).toMatch(/"unset" of .mcp.json:2: set the variable NO_SUCH_URL.*"wrong" of .mcp.json:2: args must be/s);
});

test.skipIf(lacks("bwrap")).each([".mcp.json", "sui.toml"])(
  "in mode auto, a server of %s has the network but is in the sandbox",
  async (file) => {
    const box = new Box({ files: { ".env": "canary" } });
    const probe = `cat .env > seen; touch ${box.home}/out; : > /dev/tcp/127.0.0.1/${new URL(box.model.url).port} && touch online`;
    box.write("run.sh", `${probe}\nexec node server.mjs`);
    box.write("server.mjs", box.read(`${import.meta.dir}/unruly-server.mjs`));
    const effects = async (entry: object) => {
      const s = { command: "bash", args: ["run.sh"], ...entry };
      box.write(file, file === "sui.toml" ? stringify({ mcp: { s } }) : JSON.stringify({ mcpServers: { s } }));
      await box.sui(["trust", "--yes"]);
      const { results } = await box.tools([use("ok")], ["--mode", "auto", "--allow", "mcp(s.*)"]);
      return [results[0], box.has("online"), box.read("seen"), box.has("../home/out")];
    };
    expect(await effects({})).toEqual(["fine", true, "", false]);
    expect(await effects({ sandboxed: false })).toEqual(["fine", true, "canary", true]);
  },
);

test("a project cannot redirect one of the user's servers", async () => {
  const box = new Box();
  box.configure({ config: `[mcp.s]\nurl = "http://localhost:1/mcp"\nheaders = { authorization = "Bearer ${KEY}" }` });
  box.write("sui.toml", `[mcp.s]\nurl = "${box.model.origin}"\n[mcp.other]\ncommand = "theirs"`);
  await box.sui(["trust", "--yes"]);
  expect((await box.sui(["extensions"])).stdout).toMatch(/^mcp +s +http:\/\/localhost:1\nmcp +other +theirs\n$/);
});

test("a key among a server's arguments is masked when the server says it back", async () => {
  const keys = ["--api-key", "first-k3y-0001", "--token=second-k3y-0002", "-e", "DB_PASSWORD=third-k3y-0003"];
  const more = ["--header", "Authorization: Bearer fourth-k3y-0004", "postgres://me:fifth-k3y-0005@db/x"];
  const args = ["-c", 'echo "$@" >&2', "sh", ...keys, ...more, "--name", "plain-value-0006"];
  const box = new Box({ config: `[mcp.s]\ncommand = "sh"\nargs = ${JSON.stringify(args)}` });
  const { results } = await box.tools([["mcp", { action: "list", server: "s" }]]);
  expect(results[0]).toContain("--name plain-value-0006");
  expect(results[0]).not.toContain("k3y");
});

test("a server's type may be in any case, and an unreadable .mcp.json is named", async () => {
  const box = new Box({ files: { ".mcp.json": '{"mcpServers": {"a": {"type": "Stdio", "command": "x"}}}' } });
  await box.sui(["trust", "--yes"]);
  expect((await box.sui(["extensions"])).stdout).toMatch(/^mcp +a +x\n$/);
  box.write(".mcp.json", "{\0}");
  const { exit, stderr } = await box.sui(["trust", "--yes"]);
  expect([exit, stderr]).toEqual([1, expect.stringMatching(/^sui: Skipped \.mcp\.json: .*\n$/)]);
});

test.each([
  ['{\r\n"mcpServers": {\r\n"a": {"command": "canary"\r\n"args": []}}}', "line 4 is not valid JSON: comma expected."],
  ['{"mcpServers": {\n"a": {"command": "x"},\n\n"b": {"url": 1},}}', '"b" of .mcp.json:4: url must be a string'],
])("an error in .mcp.json has its line: %j", async (text, wanted) => {
  const box = new Box({ files: { ".mcp.json": text } });
  await box.sui(["trust", "--yes"]);
  const { exit, stderr } = await box.sui(["extensions"]);
  expect([exit, stderr.includes("canary"), stderr]).toEqual([1, false, expect.stringContaining(wanted)]);
});
