import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIGRATIONS, migrate } from "../../core/journal/schema.ts";
import { BINARY, Box, isRunning, until } from "../lib/box.ts";
import { bash } from "../lib/model.ts";
import { cachedForm, WIRES } from "../lib/wires.ts";
import { Tui } from "../tui/lib.ts";

function tamper(box: Box, sql: string) {
  using db = new Database(box.journalFile());
  db.run(sql);
}

/** Starts a run, and waits until its first of two calls is in a long sleep. */
async function startBusy(box: Box) {
  box.model.reply({
    calls: [
      ["bash", { command: "echo x >> n; sleep 30 & echo $! > pid; wait" }],
      ["bash", { command: "touch second" }],
    ],
  });
  const run = box.start(["--yolo", "the task"]);
  const pid = Number(await until(() => box.has("pid") && box.read("pid")));
  return { ...run, pid };
}

describe.each([...WIRES])("%s", (wire) => {
  test.each(["SIGINT", "SIGKILL"] as const)(
    "after %s no process is left, and the turn goes on without a rerun",
    async (signal) => {
      const box = new Box({ wire });
      const { child, done, pid } = await startBusy(box);
      child.kill(signal);
      expect((await done).exit).toBe(signal === "SIGINT" ? 130 : 137);
      await until(() => !isRunning(pid));

      expect(await box.sui(["--yolo", "--resume"])).toMatchObject({ exit: 0, stdout: "Done.\n" });
      expect(box.model.last.results).toEqual([
        expect.stringMatching(/outcome unknown/i),
        expect.stringMatching(/^Not run/),
      ]);
      expect([box.read("n"), box.has("second")]).toEqual(["x\n", false]);
    },
  );

  test("a cut never splits a character, and a damaged journal still gives well-formed requests", async () => {
    const box = new Box({ wire, files: { emoji: "🙂".repeat(100_000) } });
    const { results } = await box.tools([
      ["bash", { command: "cat emoji" }],
      ["bash", { command: "printf a; cat emoji" }],
      ["bash", '{"command":"true # \\ud83d"}'],
    ]);
    expect(results.join("")).not.toContain("\ufffd");
    tamper(box, `UPDATE events SET data = replace(data, 'Do it.', 'Do \\ud83d it, \\\\ud83d.')`);
    expect((await box.sui(["--resume", "latest", "and again"])).exit).toBe(0);
    expect(box.model.last.text).toContain("Do \ufffd it, \\ud83d.");
  });
});

test("an open run is refused, can be forked and listed, and is free once its owner dies", async () => {
  const box = new Box();
  const { child, done } = await startBusy(box);
  const [id] = box.runs();
  expect(await box.sui(["--resume", id!, "me too"])).toMatchObject({
    exit: 3,
    stderr: expect.stringContaining("--fork"),
  });
  expect((await box.sui(["sessions"])).stdout).toMatch(new RegExp(`${id} .* the task`));
  expect((await box.sui(["sessions", "rm", id!])).exit).toBe(1);

  const before = box.journal(id);
  expect((await box.sui(["--resume", id!, "--fork", "in the copy"])).exit).toBe(0);
  expect(box.model.last.text).toMatch(/the task.*in the copy/s);
  expect(box.journal(id)).toEqual(before);

  child.kill("SIGKILL");
  await done;
  expect((await box.sui(["--resume", id!, "in the original"])).exit).toBe(0);
  expect(box.model.last.text).not.toContain("in the copy");
});

test("a full disk gives one plain error, and the run resumes with all that was committed", async () => {
  const box = new Box();
  const config = box.read(box.configFile);
  box.model.otherwise = bash("seq 2000");
  const { exit, events, stderr } = await box.sui(["--yolo", "--json", "go on"], {
    command: ["bash", "-c", 'ulimit -f 400; exec "$0" "$@"', BINARY],
  });
  expect(exit).toBe(1);
  expect(stderr).toMatch(/^sui: failed: The journal .* free some space and resume.*\n$/);

  box.model.otherwise = "Done.";
  expect((await box.sui(["--yolo", "--resume"])).exit).toBe(0);
  const shown = events.filter(({ seq }) => seq).map(({ at, ...event }) => event);
  expect(shown.length).toBeGreaterThan(8);
  expect(box.journal().slice(0, shown.length)).toEqual(shown);
  expect(box.read(box.configFile)).toBe(config);
});

describe("the signature", () => {
  test("is the hash of its manifest, which names every module", async () => {
    const box = new Box();
    const { hash, manifest } = JSON.parse((await box.sui(["signature", "--json"])).stdout);
    expect(hash).toBe(Bun.CryptoHasher.hash("sha256", JSON.stringify(manifest), "hex"));
    expect((await box.sui(["signature"])).stdout).toStartWith(`${hash}\n`);
    await box.sui(["go on"]);
    expect(Object.keys(manifest)).toEqual(
      expect.arrayContaining(["system", "provider:anthropic", ...box.model.last.tools.map((name) => `tool:${name}`)]),
    );
    expect(box.model.last.tools).toEqual(box.model.last.tools.toSorted());
  });

  test("of another build is refused by module, and --carry goes on with the old calls as text", async () => {
    const box = new Box({ wire: "anthropic" });
    box.model.reply({ reasoning: "Hm.", ...bash("echo old-output") });
    await box.sui(["--yolo", "go on"]);
    tamper(
      box,
      `UPDATE state SET value = json_set(value, '$.signature', 'x', '$.manifest."tool:bash"', 'x', '$.manifest."tool:gone"', 'x') WHERE key = 'epoch'`,
    );
    const before = box.journal();
    for (const flags of [[], ["--fork"]]) {
      const refused = await box.sui(["--resume", "latest", ...flags, "and again"]);
      expect(refused).toMatchObject({
        exit: 3,
        stderr: expect.stringMatching(/tool:bash \(changed\), tool:gone \(removed\).*--carry/),
      });
    }
    expect([box.journal(), box.runs().length]).toEqual([before, 1]);

    expect((await box.sui(["--resume", "latest", "--carry", "and again"])).exit).toBe(0);
    const carried = box.model.last;
    expect(carried.text).toContain("old-output");
    expect(carried.raw).not.toMatch(/tool_use|tool_result|"thinking"/);
    await box.sui(["--resume", "latest", "and once more"]);
    expect(cachedForm(box.model.last.body)).toStartWith(cachedForm(carried.body));
  });
});

test("another model, effort or guidance starts an epoch whose cause is recorded and shown", async () => {
  const box = new Box();
  await box.sui(["go on"]);
  const resume = async (...flags: string[]) => (await box.sui(["--resume", "latest", ...flags, "and again"])).stderr;
  expect(await resume()).not.toContain("epoch");
  expect(await resume("--model", "other")).toContain("model test-model → other");
  expect(await resume("--effort", "low")).toContain("effort default → low");
  box.write("AGENTS.md", "A rule.");
  expect(await resume()).toContain("project guidance");
  expect(box.model.last.body).toMatchObject({ model: "other", reasoning_effort: "low" });
  expect(box.journal().flatMap(({ type, causes }) => (type === "epoch" ? causes.length : []))).toEqual([0, 1, 1, 1]);
});

test("a resume restores neither the mode nor what was allowed", async () => {
  const box = new Box();
  await box.sui(["--yolo", "--allow", "bash", "go on"]);
  expect((await box.tools([["bash", { command: "touch f" }]], ["--resume", "latest"])).exit).toBe(4);
  expect(box.has("f")).toBe(false);
});

test("`latest` is this directory's; an id works from anywhere, in the run's own workspace", async () => {
  const box = new Box({ files: { "other/x": "" } });
  await box.sui(["first here"]);
  const [id] = box.runs();
  await box.sui(["-C", "other", "then there"]);
  await box.sui(["--resume", "latest", "go on"]);
  expect(box.model.last.text).toContain("first here");
  const { results } = await box.tools([["bash", { command: "pwd" }]], ["--resume", id!.slice(-6)], { cwd: box.home });
  expect(results[0]).toBe(`${box.cwd}\n[exit 0]`);
  expect(await box.sui(["--resume", "latest", "go on"], { cwd: box.home })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("no run in"),
  });
  expect((await box.sui(["--resume", "../../x", "go on"])).exit).toBe(2);
});

test("rm and prune delete runs, and `latest` falls back to what is left", async () => {
  const box = new Box();
  await box.sui(["the older"]);
  await box.sui(["the newer"]);
  expect((await box.sui(["sessions", "rm", "latest"])).stdout).toContain("the newer");
  await box.sui(["--resume", "latest", "go on"]);
  expect(box.model.last.text).toContain("the older");
  await box.sui(["sessions", "prune"]);
  expect(box.runs()).toHaveLength(1);
  box.sh(`touch -t 202001010000 ${dirname(box.journalFile())}/*`);
  await box.sui(["sessions", "prune"]);
  expect(box.runs()).toEqual([]);
});

test("a run is private to its owner", async () => {
  const box = new Box();
  await startBusy(box);
  const dir = dirname(box.journalFile());
  const paths = [
    box.state,
    dir,
    ...readdirSync(dir).flatMap((name) => (name.startsWith("lock") ? [] : join(dir, name))),
  ];
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test("reasoning whose blob was changed is left out with a warning, and the chat goes on", async () => {
  const box = new Box();
  box.model.reply({ reasoning: "Original.", text: "Hi" });
  await box.sui(["go on"]);
  tamper(box, `UPDATE blobs SET bytes = CAST(replace(CAST(bytes AS TEXT), 'Original', 'Forged') AS BLOB)`);
  box.model.reply(bash("pwd"));
  const { exit, stderr } = await box.sui(["--resume", "latest", "and again"]);
  expect(exit).toBe(0);
  expect(stderr.match(/stored reasoning is missing or was changed/g)).toHaveLength(1);
  expect(box.model.last.raw).not.toMatch(/Original|Forged/);
});

test("a newer format is refused untouched, and a damaged file is named", async () => {
  const box = new Box();
  await box.sui(["go on"]);
  tamper(box, "PRAGMA user_version = 99");
  const bytes = box.bytes(box.journalFile());
  expect(await box.sui(["--resume", "latest", "and again"])).toMatchObject({
    exit: 3,
    stderr: expect.stringContaining("Update sui"),
  });
  expect(box.bytes(box.journalFile())).toEqual(bytes);
  box.write(box.journalFile(), "not a database".repeat(100));
  expect(await box.sui(["--resume", "latest", "and again"])).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("damaged"),
  });
});

test("a migration keeps a backup, and one that fails changes nothing", async () => {
  const box = new Box();
  await box.sui(["go on"]);
  using db = new Database(box.journalFile());
  const columns = (of: Database) => of.prepare("SELECT * FROM events").columnNames;
  const step = "ALTER TABLE events ADD COLUMN added TEXT;";
  expect(() => migrate(db, [...MIGRATIONS, `${step} NONSENSE;`])).toThrow();
  expect(columns(db)).not.toContain("added");
  migrate(db, [...MIGRATIONS, step]);
  using backup = new Database(`${box.journalFile()}.format-${MIGRATIONS.length}`);
  expect([columns(db).includes("added"), columns(backup).includes("added")]).toEqual([true, false]);
  expect(backup.query("SELECT data FROM events").all()).toEqual(db.query("SELECT data FROM events").all());
});

test("a message that was waiting for a gap between calls survives a kill", async () => {
  const box = new Box();
  box.model.reply(bash("touch started; sleep 30"));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  tui.type("the task\r");
  await until(() => box.has("started"));
  tui.type("also this\r");
  await until(() => {
    using db = new Database(box.journalFile(), { readonly: true });
    return db.query("SELECT 1 FROM state WHERE key = 'queued'").get();
  });
  tui.child.kill("SIGKILL");
  await tui.child.exited;
  await box.sui(["--resume", "latest", "and later"]);
  expect(box.model.last.text).toMatch(/the task.*Outcome unknown.*also this.*and later/s);
});
