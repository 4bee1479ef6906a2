import { describe, expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { BINARY, Box, until } from "../lib/box.ts";
import { bash, type Call, call } from "../lib/model.ts";
import { Terminal } from "../lib/terminal.ts";

const FILES = { f: "text\n", ".env": "DB=canary\n", "../outside": "canary\n" };
const NO_SANDBOX = "[approval]\nsandbox = false";
const read = (path: string): Call => ["read_file", { path }];
const write = (path: string): Call => ["write_file", { path, content: "" }];
const run = (command: string): Call => ["bash", { command }];

/** The names of the calls that were not denied. */
async function permitted(box: Box, calls: Record<string, Call>, flags: string[]) {
  const { exit } = await box.tools(Object.values(calls), flags);
  const statuses = box.journal().flatMap(({ message }) => (message?.role === "tool" ? [message.status] : []));
  return {
    exit,
    ran: Object.keys(calls)
      .filter((_, i) => statuses[i] !== "denied")
      .join(" "),
  };
}

const CALLS = {
  read: read("f"),
  inspect: run("ls 2>/dev/null"),
  edit: write("new"),
  redirect: run("echo x > made"),
  status: run("git status > made"),
  credential: read(".env"),
  config: read("~/.config/sui/config.toml"),
  outside: read("../outside"),
  link: write("link"),
  hook: write(".git/hooks/pre-commit"),
  project: write("sui.toml"),
};

test.each([
  ["ask", "read inspect", 4],
  ["edits", "read inspect edit", 4],
  ["auto", "read inspect edit", 4],
  ["plan", "read inspect", 0],
  ["yolo", Object.keys(CALLS).join(" "), 0],
])("with no terminal and no sandbox, %s runs: %s", async (mode, ran, exit) => {
  const box = new Box({ files: FILES, config: NO_SANDBOX }).git();
  box.sh("ln -s ../outside link");
  expect(await permitted(box, CALLS, ["--mode", mode])).toEqual({ exit, ran });
  expect(box.has("made")).toBe(mode === "yolo");
  expect(box.model.last.text.includes("canary")).toBe(mode === "yolo");
});

test("the flags that a denial names allow the call", async () => {
  const box = new Box({ files: FILES });
  const calls = [run('echo "it\'s" * > made'), read(".env"), write("a [1].txt"), write("../beside")];
  const { stderr } = await box.tools(calls, []);
  const flags = [...stderr.matchAll(/To allow it, use (.*?)(?: or --mode auto)?$/gm)].map((match) => match[1]);
  expect(flags).toHaveLength(4);
  const { exit } = await box.tools(calls, [], { command: ["sh", "-c", `exec "$0" ${flags.join(" ")} "$@"`, BINARY] });
  expect([exit, ...["made", "a [1].txt", "../beside"].map(box.has)]).toEqual([0, true, true, true]);
});

test("an edit that would fail tells nothing of a file that may not be read", async () => {
  const box = new Box({ files: { ...FILES, "settings/dev": "DB=canary\n" } });
  box.sh("ln -s settings/dev .env.local");
  const miss = (path: string, old_str: string): Call => ["edit_file", { path, old_str, new_str: "x" }];
  const { results } = await box.tools(
    [miss(".env", "DB ="), miss("../outside", "can ary"), read(".env.local")],
    ["--mode", "edits"],
  );
  for (const result of results) expect(result).toStartWith("Not run");
});

describe("rules", () => {
  test("deny holds in yolo and over allow", async () => {
    const deny = '["bash(touch *)", "read(private)", "read(../outside)", "read(linked/**)", "edit(*.lock)", "todo"]';
    const box = new Box({ files: { ...FILES, "real/x": "" }, config: `[approval]\nallow = ["bash"]\ndeny = ${deny}` });
    box.sh("ln -s real linked");
    const calls: Record<string, Call> = {
      touch: run("true && touch x"),
      hidden: run("t=touch; $t x"),
      piped: run("echo touch x | sh -s"),
      deep: read("a/private/x"),
      outside: read("../outside"),
      linked: read("linked/x"),
      lock: write("a/b.lock"),
      todo: ["todo", { items: [] }],
      other: run("mkdir y"),
    };
    expect((await permitted(box, calls, ["--yolo"])).ran).toBe("other");
    expect(box.has("x")).toBe(false);
  });

  test("no inspection reads a denied file", async () => {
    const box = new Box({ files: { "src/a.txt": "canary\n" }, config: '[approval]\ndeny = ["read(src/a.txt)"]' }).git();
    const lines = ["cat s*/a*", "git -C src blame a.txt", "(cd src; sed 1p a.txt)", "grep -r c src", "git show"];
    const { results } = await box.tools(lines.map(run), []);
    for (const result of results) expect(result).toMatch(/^Not run|^Refused/);
  });

  test("a wildcard reaches no special file, and follows no link out", async () => {
    const box = new Box({ files: { ...FILES, "../lib/x": "", "~/.netrc": "" } });
    box.sh("ln -s .. docs");
    const calls = {
      src: write("src/a/b"),
      env: write("src/.env"),
      other: write("f"),
      docs: write("docs/x"),
      lib: read("../lib/x"),
      named: read(".env"),
    };
    const flags = ["edit(src/**)", "edit(docs)", "read(../lib)", "read(./.env)"].flatMap((rule) => ["--allow", rule]);
    expect((await permitted(box, calls, flags)).ran).toBe("src lib named");
  });

  test("a config that stops parsing keeps its deny rules, with a warning", async () => {
    const box = new Box({ config: '[approval]\ndeny = ["bash(touch *)"]' });
    box.model.reply(() => {
      appendFileSync(box.configFile, "oops [\n");
      return bash("touch f");
    });
    const { stderr } = await box.sui(["--yolo", "do it"]);
    expect(stderr).toContain(`${box.configFile}:9`);
    expect(box.model.last.results[0]).toContain("deny rule bash(touch *)");
    expect(box.has("f")).toBe(false);
  });
});

describe("on a terminal", () => {
  const DOWN = "\x1b[B";
  /** Waits for a new prompt, and picks the option that is `steps` down. */
  async function choose(terminal: Terminal, steps: number) {
    await terminal.see(/◆ +Allow it\?\n.*● No\n/);
    terminal.type(`${DOWN.repeat(steps)}\r`);
  }

  test("always saves exactly the rule that was shown", async () => {
    const box = new Box({ files: { "a/x": "", "b/x": "" } }).git();
    box.model.reply(bash("git status && rm -r a"));
    const terminal = new Terminal(box, ["do it"]);
    await terminal.see(/always in this workspace: bash\(rm -r a\)\n/);
    await choose(terminal, 3);
    expect(await terminal.child.exited).toBe(0);
    expect(box.has("a")).toBe(false);
    box.write("a/x", "");
    await box.tools([run("rm -r a"), run("rm -r b")], []);
    expect(["a", "b"].map(box.has)).toEqual([false, true]);
  });

  test("an edit shows its diff; Enter says no; a session's answer ends with sui", async () => {
    const box = new Box({ files: FILES });
    const edit = (old_str: string, new_str: string) => call("edit_file", { path: "f", old_str, new_str });
    box.model.reply(edit("text", "no"), edit("text", "yes"), edit("yes", "again"));
    const terminal = new Terminal(box, ["do it"], { rows: 60 });
    await terminal.see(/-text\n.*\+no/);
    await choose(terminal, 0);
    await terminal.see("+yes");
    await choose(terminal, 2);
    expect(await terminal.child.exited).toBe(0);
    expect(box.model.last.results[0]).toBe("The user denied this call.");
    expect(box.read("f")).toBe("again\n");
    expect((await box.tools([write("f")], ["--resume", "latest"])).exit).toBe(4);
  });

  test("it asks although the message was piped in, and a reason reaches the model", async () => {
    const box = new Box();
    box.model.reply(bash("touch a"), bash("touch b"));
    const terminal = new Terminal(box, [], { rows: 60, command: ["sh", "-c", 'echo log | "$0" "do it"', BINARY] });
    await choose(terminal, 1);
    await terminal.see("bash(touch b)");
    await choose(terminal, 4);
    await terminal.see("instead?");
    terminal.type("use c\r");
    expect(await terminal.child.exited).toBe(0);
    expect(["a", "b"].map(box.has)).toEqual([true, false]);
    expect(box.model.last.results[1]).toEndWith("use c");
  });

  test.each([
    ["", "y", true],
    ["", "yes", true],
    ["", "n\x7fy", true],
    ["", "no way", false],
    ["", "y\x1b[Hou must not", false],
    ["", `${DOWN}no`, false],
    ["", "hello\x1b[D\x1b[D", false],
    ["just do it", "", false],
    ["y\r", "", false],
    ["\r", "y", true],
    [DOWN, "", false],
    ["it is not read", "y", false],
  ])("with %j typed ahead, %j and Enter approve: %p", async (ahead, typed, approved) => {
    const box = new Box();
    box.model.reply(() => {
      terminal.type(ahead);
      return bash("touch a");
    });
    const terminal = new Terminal(box, ["do it"]);
    await terminal.see("Allow it?");
    terminal.type(`${typed}\r`);
    expect(await terminal.child.exited).toBe(0);
    expect(box.has("a")).toBe(approved);
  });

  test("a command cannot repaint its prompt, and Ctrl+C stops the run", async () => {
    const box = new Box();
    box.model.reply(bash("touch x #\x1b[2K\rls"));
    const terminal = new Terminal(box, ["do it"]);
    await terminal.see("Allow it?");
    expect(terminal.screen).toContain("touch x #␛[2K␍ls");
    terminal.type("\x03");
    expect(await terminal.child.exited).toBe(130);
    await until(() => terminal.screen.includes("stopped"));
    expect(box.has("x")).toBe(false);
  });
});
