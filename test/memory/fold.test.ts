import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { Box, until } from "../lib/box.ts";
import { bash, call, type Sent, summaries } from "../lib/model.ts";
import { cachedForm, WIRES } from "../lib/wires.ts";
import { briefOf, eventsOf, filler, reads, recall, SMALL_TAIL, viewOf } from "./chat.ts";

const OVERFLOW = { status: 400, body: { error: { code: "context_length_exceeded", message: "prompt is too long" } } };

describe.each([...WIRES])("%s", (wire) => {
  test("a fold keeps the prefix, and sends only reasoning that the wire still takes", async () => {
    const box = new Box({ wire, config: SMALL_TAIL, files: { "AGENTS.md": "Use tabs." } });
    box.model.reply(...reads(box, 10).map((step, i) => ({ ...step, reasoning: `thought-${i}.` })));
    expect((await box.sui(["-p", "Read them."])).exit).toBe(0);

    const { requests } = box.model;
    const folds = [...requests.keys()].filter((i) => i && briefOf(requests[i]!) !== briefOf(requests[i - 1]!));
    expect(folds.length).toBe(eventsOf(box, "fold").length);
    expect(folds.length).toBeGreaterThan(2);
    for (const [i, request] of [...requests.entries()].slice(1)) {
      const before = requests[i - 1]!;
      // Anthropic binds thinking to all that came before it, so a fold must drop it.
      expect(request.raw.includes(`thought-${i - 1}.`)).toBe(wire !== "anthropic" || !folds.includes(i));
      if (!folds.includes(i)) expect(cachedForm(request.body)).toStartWith(cachedForm(before.body));
      expect(cachedForm(request.body, 0)).toBe(cachedForm(before.body, 0));
      expect(viewOf(request).slice(0, viewOf(before).length)).toEqual(viewOf(before));
    }
  });
});

test("cache marks close the system text, the guidance, the view and the request; old view blocks stay whole", async () => {
  const box = new Box({ wire: "anthropic", config: SMALL_TAIL, files: { "AGENTS.md": "Use tabs." } });
  box.model.reply(...reads(box, 10));
  await box.sui(["-p", "Read them."]);

  const heads = box.model.requests
    .filter((request) => viewOf(request).length)
    .map(({ body }) => body.messages[0].content);
  const { body } = box.model.last;
  expect(body.system[0].cache_control).toBeDefined();
  expect(body.messages.at(-1).content.at(-1).cache_control).toBeDefined();
  const head = heads.at(-1);
  expect([...head.keys()].filter((i) => head[i].cache_control)).toEqual([0, head.length - 2]);
  expect(head.length).toBeGreaterThan(heads[0].length);
  expect(head[1].text).toBe(heads[0][1].text);
});

test("guidance and the user's constraint outlive a summary that omits both", async () => {
  const box = new Box({ config: `${SMALL_TAIL}\nview_kb = 1`, files: { "AGENTS.md": "MARKER-RULES: use tabs." } });
  const constraint = `${filler("Some background.", 900)}\nMARKER-USER: never touch\n  vendor/.`;
  await box.sui(["-p", constraint]);
  box.model.reply(...reads(box, 14));
  await box.sui(["--resume", "latest", "-p", "Read them."]);

  expect(eventsOf(box, "fold").some(({ merged }) => merged)).toBe(true);
  expect(JSON.stringify(viewOf(box.model.last))).not.toContain("MARKER");
  expect(box.model.last.text).toContain("MARKER-RULES: use tabs.");
  expect(briefOf(box.model.last)).toContain(constraint);
});

test("after a fold the open task is B, A is finished, and the plan behind B is kept", async () => {
  const box = new Box({ config: SMALL_TAIL });
  const plan = filler("The plan:", 1200);
  box.model.reply(plan);
  await box.sui(["-p", "Task A:\nplan it."]);
  box.model.reply(
    call("todo", { items: [{ text: "check the edge", status: "in_progress" }] }),
    call("write_file", { path: "new.txt", content: "x" }),
    bash("exit 7"),
    ...reads(box, 8),
  );
  await box.sui(["--yolo", "--resume", "latest", "-p", "Task B: go ahead."]);

  const brief = briefOf(box.model.last);
  expect(brief.match(/<user [^>]*open task.*?<\/user>/gs)).toEqual([
    '<user id="2" status="open task">Task B: go ahead.</user>',
  ]);
  expect(brief).toContain('requests up to message 0 are finished.\n<user id="0">Task A:\nplan it.</user>');
  expect(brief).toContain(plan);
  expect(brief).toContain("[>] check the edge");
  expect(brief).toMatch(/Files changed.*new\.txt/);
  expect(brief).toMatch(/read them again before you edit: f0\.txt f1\.txt/);
  expect(brief).toContain("exit 7: exit 7");
});

test("a provider's failure stays in the record after a fold", async () => {
  const box = new Box({ config: SMALL_TAIL });
  box.model.reply({ status: 403 }, ...reads(box, 8));
  expect((await box.sui(["-p", "Read them."])).exit).toBe(1);
  await box.sui(["--resume", "latest", "-p", "Again."]);
  expect(briefOf(box.model.last)).toMatch(/^1: the turn before failed: .*403/m);
});

test("a short request is sent once: in the view while it is a line there, then in the brief", async () => {
  const box = new Box({ config: `${SMALL_TAIL}\nview_kb = 2` });
  await box.sui(["-p", "Never use sudo."]);
  box.model.reply(...reads(box, 16));
  await box.sui(["--resume", "latest", "-p", "Read them."]);

  const { requests, last } = box.model;
  expect(requests.slice(1).filter(({ text }) => !text.includes("Never use sudo."))).toEqual([]);
  expect(requests.find((request) => viewOf(request).length)!.text.split("Never use sudo.")).toHaveLength(2);
  expect(viewOf(last)[0]!.n).toBeGreaterThan(1);
  expect(briefOf(last)).toContain("Never use sudo.");
});

test.each([10_000, 200_000])(
  "a batch that overflows is shrunk and the turn goes on (window said to be %d)",
  async (window) => {
    const LIMIT = 40_000;
    const box = new Box({ profile: `context_window = ${window}` });
    const batch = reads(box, 8, 100).flatMap((step) => step.calls!);
    const steps = [...reads(box, 4), { calls: batch }];
    const saved: boolean[] = [];
    const strict = (script: (request: Sent) => any) => (request: Sent) =>
      request.raw.length > LIMIT ? OVERFLOW : script(request);
    box.model.compactor = strict(summaries);
    box.model.otherwise = strict((request) => {
      if (viewOf(request).length) saved.push(eventsOf(box, "fold").length > 0);
      return steps.shift() ?? "Done.";
    });
    const { exit, stdout } = await box.sui(["-p", "Read them."]);

    expect({ exit, stdout }).toEqual({ exit: 0, stdout: "Done.\n" });
    expect(new Set(saved)).toEqual(new Set([true]));
    // Nothing was folded unseen.
    for (let i = 100; i < 108; i++) expect(box.model.last.results.join()).toContain(`file-${i}`);
  },
);

test("an overflow that no fold cures ends the turn as unfinished", async () => {
  const box = new Box();
  box.model.otherwise = OVERFLOW;
  expect(await box.sui(["-p", "Hello."])).toMatchObject({ exit: 1, stderr: expect.stringContaining("Out of context") });
});

test("with context_compaction off, the chat stops at the budget", async () => {
  const box = new Box({ profile: "context_window = 12000", config: "[agent]\ncontext_compaction = false" });
  box.model.reply(...reads(box, 20));
  const { exit, stderr } = await box.sui(["-p", "Read them."]);
  expect({ exit, stderr }).toEqual({ exit: 1, stderr: expect.stringContaining("context_compaction is off") });
  expect([eventsOf(box, "fold"), box.model.compactorRequests]).toEqual([[], []]);
});

test("a window too small for the fixed prompt is a clear error", async () => {
  const box = new Box({ profile: "context_window = 8000", files: { "AGENTS.md": filler("Rules", 25_000) } });
  const { exit, stderr } = await box.sui(["-p", "Hello."]);
  expect(exit).toBe(1);
  expect(stderr).toMatch(/window of 8000 tokens is too small.*Raise context_window/);
  expect(box.model.requests).toEqual([]);
});

test("listing and resuming read none of the folded history", async () => {
  const box = new Box({ config: SMALL_TAIL });
  box.model.reply(...reads(box, 12));
  await box.sui(["-p", "Read them."]);
  await recall(box, { action: "search", query: "lorem" });
  const { upTo } = eventsOf(box, "fold").at(-1);
  const { seq } = eventsOf(box, "message")[upTo];
  box.configure({});
  {
    using db = new Database(box.journalFile());
    db.run("UPDATE events SET data = 'not JSON' WHERE seq < ?", [seq]);
  }
  const before = box.model.last;
  expect((await box.sui(["sessions"])).stdout).toContain("Read them.");
  expect((await box.sui(["--resume", "latest", "-p", "And now?"])).exit).toBe(0);
  expect(cachedForm(box.model.last.body)).toStartWith(cachedForm(before.body));
});

describe("the compactor", () => {
  test("is not called in a short run", async () => {
    const box = new Box();
    box.model.reply(...reads(box, 10));
    await box.sui(["-p", "Read them."]);
    expect(box.model.compactorRequests).toEqual([]);
  });

  test("works in batches ahead of the fold, on the configured profile, and asks for no node twice", async () => {
    const box = new Box();
    const cheap = `[profiles.cheap]\nbase_url = "${box.model.url}"\nmodel = "cheap-model"`;
    box.configure({ config: `[roles]\ncompactor = "cheap"\n${cheap}` });
    box.model.reply(...reads(box, 70));
    await box.sui(["-p", "Read them."]);

    const asked = box.model.compactorRequests.flatMap(({ text }) => text.match(/<node at="[^"]+"/g)!);
    expect(new Set(asked).size).toBe(asked.length);
    expect(asked.length / box.model.compactorRequests.length).toBeGreaterThan(5);
    expect(new Set(box.model.compactorRequests.map(({ body }) => body.model))).toEqual(new Set(["cheap-model"]));
    expect(eventsOf(box, "fold")).toMatchObject([{ excerpts: 0 }]);
  });

  test("its outage leaves excerpts, which a later run fills without changing what was sent", async () => {
    const box = new Box({ config: SMALL_TAIL });
    box.model.compactor = { status: 503 };
    box.model.reply(...reads(box, 5));
    const { exit, stderr } = await box.sui(["-p", "Read them."]);
    expect(exit).toBe(0);
    expect(stderr.split("The compactor failed")).toHaveLength(2);
    const excerpt = viewOf(box.model.last)[2]!;
    expect(excerpt.text).toStartWith("read_file: 1 file-0 lorem");

    box.model.compactor = summaries;
    box.model.reply(async () => {
      await until(() => eventsOf(box, "request").some(({ purpose, error }) => purpose === "compactor" && !error));
      return call("recall", { action: "open", id: 2, n: 2 });
    });
    await box.sui(["--resume", "latest", "-p", "Look back."]);
    expect(box.model.last.results.at(-1)).toStartWith("2+1|summary of 2+1");
    expect(viewOf(box.model.last)[2]).toEqual(excerpt);
  });

  test("one that hangs holds up neither a fold nor the exit, and the lines that it streamed are kept", async () => {
    const box = new Box({ config: SMALL_TAIL });
    box.model.compactor = (request) => ({ text: `${summaries(request).split("\n")[0]}\n3+1|half a li`, cut: "hang" });
    box.model.reply({ calls: reads(box, 3).flatMap((step) => step.calls!) }, ...reads(box, 1, 3));
    expect((await box.sui(["-p", "Read them."])).exit).toBe(0);
    const [first, second] = viewOf(box.model.last).slice(2);
    expect(first!.text).toStartWith("summary of 2+1");
    expect(second!.text).toStartWith("read_file: 1 file-1");
  });
});
