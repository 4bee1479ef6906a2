import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { markdown } from "../../export/markdown.ts";
import { Box, KEY, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { JOIN, Team, THREE, write } from "../mission/lib.ts";

const FORMATS = ["md", "json", "jsonl", "html"];

async function report(box: Box, ...flags: string[]): Promise<string> {
  const { exit, stdout, stderr } = await box.sui([
    "export",
    ...(flags.includes("--run") ? [] : ["--latest"]),
    ...flags,
  ]);
  expect({ exit, stderr }).toMatchObject({ exit: 0 });
  const path = stdout.trim();
  expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([0o600, 0o700]);
  return box.read(path);
}

test("a chat's report has its messages, calls, failures and usage, and asks no model", async () => {
  const box = new Box({ files: { "a.txt": "old line\n" } });
  const edit = call("edit_file", { path: "a.txt", old_str: "old", new_str: "new" });
  box.model.reply(
    { status: 500 },
    bash("echo oops; exit 3"),
    edit,
    { status: 401 },
    { text: "All good.", usage: null },
  );
  await box.sui(["--yolo", "first task"]);
  await box.sui(["--resume", "latest", "second task"]);
  const text = await report(box);

  expect(box.has(join(box.state, "exports", box.runs()[0]!, "report.md"))).toBe(true);
  expect(text).toMatch(
    /Status \| done.*first task.*request failed.*500.*exit 3.*oops.*ended as failed.*second task.*All good\./s,
  );
  expect(text).toMatch(/cost unknown.*counts only what was recorded/s);
  expect(text).not.toContain("+new line");
  expect(await report(box, "--include-diff")).toContain("-old line\n+new line");
  expect(box.model.requests).toHaveLength(5);

  const { events, ...summary } = JSON.parse(await report(box, "--format", "json"));
  const [head, ...lines] = Bun.JSONL.parse(await report(box, "--format", "jsonl")) as any[];
  expect([head, lines]).toEqual([{ type: "report", ...summary }, events]);
  expect(events.map(({ seq }: any) => seq)).toEqual(box.journal().map(({ seq }) => seq));
});

test("no format holds a secret or opaque reasoning", async () => {
  const token = `ghp_${"a1".repeat(18)}`;
  const secrets = [KEY, token, "pw-of-the-db", "later-known-value-1", "abcdefghijklmnop0123"];
  const box = new Box({ wire: "anthropic" });
  box.model.reply({ reasoning: "Hm.", ...write("x.txt", `first\n${token}\n`) }, `I saw ${KEY}.`);
  await box.sui([
    "--yolo",
    `Use ${token}, postgres://me:pw-of-the-db@host/db, later-known-value-1, Bearer ${secrets[4]}`,
  ]);
  box.env.NEW_TOKEN = "later-known-value-1";
  for (const format of FORMATS) {
    const text = await report(box, "--format", format, "--include-diff");
    expect(text).toContain("postgres://me:");
    expect([...secrets, "seal-", "later-known", "ghp_a1"].filter((secret) => text.includes(secret))).toEqual([]);
  }
});

test("a stored sign-in is redacted, a long command is whole, and any details export", async () => {
  const box = new Box();
  const token = "dummy-refresh-token-0123";
  const command = `echo ${"x".repeat(300)}\necho second`;
  box.model.reply(bash(command));
  await box.sui(["--yolo", `Use ${token}`]);
  box.write(
    `${box.home}/.codex/auth.json`,
    JSON.stringify({ tokens: { access_token: "a.b.c", refresh_token: token } }),
  );
  using db = new Database(box.journalFile());
  db.run(`UPDATE events SET data = json_set(data, '$.message.details.args', 'not JSON') WHERE data LIKE '%"tool"%'`);
  const text = await report(box);
  expect(text).toContain(`$ ${command}\n`);
  expect(text).not.toContain(token);
});

test("a run is marked partial while it runs, and after it is killed", async () => {
  const box = new Box();
  box.model.reply(bash("touch started; sleep 600"));
  const { child, done } = box.start(["--yolo", "long task"]);
  await until(() => box.has("started"));
  expect(await report(box)).toMatch(/Partial: this run was running.*no result is recorded/s);
  expect(JSON.parse(await report(box, "--format", "json"))).toMatchObject({ partial: true, status: "running" });
  child.kill("SIGKILL");
  await done;
  expect(await report(box, "--format", "html")).toContain("Partial: this run was interrupted");
});

test("a mission's page has gates, a timeline, a cost chart and diffs, and outside text stays text", async () => {
  const evil = '<script>alert(1)</script><img src="http://127.0.0.1:9/x">\x1b[2J';
  const a = [write("a.txt", evil), write("a.txt", `good ${evil}\n`)];
  const team = new Team(
    { ...THREE, objective: evil },
    { ...JOIN, a },
    { profile: "pricing = { input = 1, output = 1 }" },
  );
  await team.sui(["mission", "--yolo", "--task", `</title>${evil}`]);
  const page = await report(team, "--run", team.runs()[0]!.slice(-6), "--format", "html");

  const tags = new Set<string>();
  const links: string[] = [];
  const element = (found: HTMLRewriterTypes.Element) => {
    tags.add(found.tagName);
    links.push(...[...found.attributes].flatMap(([name]) => (/^(src|href|on)/.test(name) ? name : [])));
  };
  new HTMLRewriter().on("*", { element }).transform(page);
  expect([links, ["script", "img", "link", "svg"].filter((tag) => tags.has(tag))]).toEqual([[], ["svg"]]);
  expect(page).toMatch(/aria-label="Timeline".*class="rejected".*✗ acceptance.*Audit: pass.*<ins>\+good &lt;script/s);
  expect(page).not.toContain("\x1b");
  expect(page.match(/<title>Request \d+: \$/g)).toHaveLength(team.model.requests.length);
  const text = await report(team, "--include-diff");
  expect(text).toMatch(new RegExp(`${team.branch}.*Accepted work.*\\+\\+\\+ b/c.txt.*Transcript of worker:a`, "s"));
});

test.each([
  [["--latest", "--run", "x"], /takes one run/],
  [[], /no run in/],
  [["absent"], /no run "absent"/],
  [["--latest"], /no run in/],
  [["--run", "../../x"], /no run "/],
  [["--latest", "--format", "pdf"], /not valid/],
])("export %p is a usage error", async (flags, message) => {
  expect(await new Box().sui(["export", ...flags])).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) });
});

test("no text can become markup in a Markdown report", () => {
  const pieces = ["```", "`", "\n", "<b>", "![a](u)", "|", "# ", "*a*", "_a_", " ", "\\", "~~~", "\r", "x"];
  const text = fc.array(fc.constantFrom(...pieces)).map((parts) => `x${parts.join("")}x`);
  const tagsOf = (said: string) => {
    const blocks = [
      { kind: "heading", level: 1, text: said },
      { kind: "note", text: said },
      { kind: "table", rows: [["a"], [said]] },
      { kind: "text", label: said, text: said },
    ];
    return Bun.markdown.html([...markdown(blocks as any)].join("")).match(/<[^>]+>/g);
  };
  fc.assert(
    fc.property(text, (said) => void expect(tagsOf(said)).toEqual(tagsOf("x"))),
    { seed: 6, numRuns: 300 },
  );
});

test("a key in .mcp.json stays out of the title and the report", async () => {
  const key = "mcpkey123456789abc";
  const wiki = { url: "http://127.0.0.1:9/mcp", headers: { "X-Api-Key": key } };
  const box = new Box({ files: { ".mcp.json": JSON.stringify({ mcpServers: { wiki } }) } });
  await box.sui(["trust", "--yes"]);
  await box.sui(["-p", `use ${key}`]);
  const report = box.read((await box.sui(["export", "--latest", "--format", "json"])).stdout.trim());
  expect(report).toContain("use [masked:");
  expect(report + (await box.sui(["sessions"])).stdout).not.toContain(key);
});
