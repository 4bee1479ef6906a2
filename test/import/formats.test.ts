import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { readRecords, recordsAt } from "../../core/import/json-lines.ts";
import { Box } from "../lib/box.ts";
import { WIRES } from "../lib/wires.ts";
import { filler, messagesOf, recall, SMALL_TAIL, viewOf } from "../memory/chat.ts";
import { claudeRecords, codexRecords, jsonl, PNG, piHeader, piRecords, timestamp } from "./histories.ts";

const told = (box: Box) =>
  messagesOf(box).map(({ role, name, status, runtime, text, calls = [] }) =>
    [
      name ? `${name} ${status}:` : `${runtime ? "runtime" : role}:`,
      text,
      ...calls.map((c) => `${c.name} ${c.malformed ?? c.args}`),
    ]
      .filter(Boolean)
      .join(" "),
  );

async function imported(content: string | Uint8Array, name = "chat.jsonl", box = new Box()) {
  box.write(name, content);
  const result = await box.sui(["import", name]);
  expect(result).toMatchObject({ exit: 0, stderr: "" });
  return { box, stdout: result.stdout, messages: told(box) };
}

const CODEX = [
  "user: Fix the café menu",
  'assistant: Looking. shell {"cmd":"ls"} apply_patch *** Begin Patch',
  "shell ok: menu.txt",
  "apply_patch ok: patched",
  "assistant: Fixed.",
];

describe.each([
  [
    "Claude Code",
    claudeRecords("/project"),
    [
      "user: Fix the café menu",
      'assistant: Looking. Bash {"command":"ls"} Bash {"command":"false"}',
      "Bash ok: menu.txt",
      "Bash error: exit 1",
      "assistant: Fixed.",
      "user: Thanks",
      'assistant: Bash {"command":"sleep 9"}',
      "Bash unknown: The imported history has no result for this call.",
    ],
  ],
  ["Codex", codexRecords("/project"), CODEX],
  [
    "pi",
    piRecords("/project"),
    [
      "user: Fix the café menu",
      'assistant: ls {"path":"."}',
      "ls ok: menu.txt",
      "runtime: The user ran: date\ntoday",
      "assistant: Fixed.",
    ],
  ],
])("%s", (agent, records, expected) => {
  test("only the conversation is imported, with its times", async () => {
    const { box, stdout, messages } = await imported(jsonl(records));
    expect(messages).toEqual(expected);
    expect(stdout).toContain(`${agent}: Fix the café menu (${expected.length} messages)`);
    expect(await recall(box, { action: "open", id: 0, n: 1 })).toContain(timestamp.slice(0, 16));
  });

  test("a BOM, CRLF, blank lines and no last newline change nothing", async () => {
    const saved = `\ufeff${jsonl(records).trimEnd().replaceAll("\n", "\r\n\r\n")}`;
    expect(await imported(saved, "CHAT.JSONL")).toMatchObject({
      messages: expected,
      stdout: expect.not.stringContaining("skipped"),
    });
  });

  test("torn and unknown records are skipped and counted", async () => {
    const damaged = [...records.slice(0, 3), '{"type":"user","mess', { type: "hologram" }, "[1]", ...records.slice(3)];
    const { stdout, messages } = await imported(`${jsonl(damaged)}{"type":"assis`);
    expect(messages).toEqual(expected);
    expect(stdout).toContain("skipped 4 torn or unknown records");
  });

  test.each([...WIRES])("the chat goes on over %s, with the old calls as text", async (wire) => {
    const { box } = await imported(jsonl(records), "chat.jsonl", new Box({ wire }));
    expect(await box.sui(["--resume", "latest", "-p", "Go on."])).toMatchObject({ exit: 0, stdout: "Done.\n" });
    expect(box.model.last.text).toMatch(/Fix the café menu.*menu\.txt.*Fixed\..*Go on\./s);
    expect(box.model.last.messages.flatMap(({ calls }) => calls)).toEqual([]);
  });
});

test("a lost link in a branch loses nothing before it", async () => {
  const records = claudeRecords("/project").map((record) => (record.uuid === "a5" ? '{"uuid":"a5","paren' : record));
  const { messages } = await imported(jsonl(records.filter((record) => record.uuid !== "x1")));
  expect([messages[0], messages[3], messages[4]]).toEqual([
    "user: Fix the café menu",
    "Bash error: exit 1",
    "user: Thanks",
  ]);
});

test("Codex's compressed and oldest files are read", async () => {
  const records = codexRecords("/project");
  expect((await imported(Bun.zstdCompressSync(jsonl(records)), "a.jsonl.zst")).messages).toEqual(CODEX);
  const bare = records.filter(({ type }) => type === "response_item").map(({ payload }) => payload);
  const header = { id: "s", timestamp, instructions: null };
  expect((await imported(jsonl([header, { record_type: "state" }, ...bare]))).messages).toEqual(CODEX);
});

test("turns that the user took back in Codex, and what it sent in their name, are left out", async () => {
  const said = (role, text) => ({ type: "response_item", payload: { type: "message", role, content: [{ text }] } });
  const turn = (text) => [
    said("user", text),
    said("user", "<skill>Its text.</skill>"),
    said("assistant", `On ${text}`),
  ];
  const back = (num_turns) => ({ type: "event_msg", payload: { type: "thread_rolled_back", num_turns } });
  const later = [...turn("a"), ...turn("b"), back(1), ...turn("c"), back(2), ...turn("d"), back(0)];
  const { messages } = await imported(
    Bun.zstdCompressSync(jsonl([...codexRecords("/project"), ...later])),
    "a.jsonl.zst",
  );
  expect(messages).toEqual([...CODEX, "user: d", "assistant: On d"]);
});

test("oh-my-pi's stored images come along, and a command that the user hid from the model does not", async () => {
  const box = new Box({ files: { "../home/.local/share/omp/blobs/ab12": Buffer.from(PNG, "base64") } });
  const message = (message) => ({ type: "message", message });
  const records = [
    piHeader(box.cwd),
    message({ role: "user", content: [{ text: "See" }, { type: "image", data: "blob:sha256:ab12" }] }),
    message({ role: "fileMention", files: [] }),
    message({ role: "bashExecution", command: "cat diary", output: "private", excludeFromContext: true }),
    message({ role: "pythonExecution", code: "1+1", output: "2" }),
    { type: "model_usage" },
  ];
  box.write("../home/.local/share/omp/sessions/project/a.jsonl", jsonl(records));
  const { stdout } = await box.sui(["import"], { env: { XDG_DATA_HOME: `${box.home}/.local/share` } });
  expect(stdout).toContain("(2 messages)");
  expect(told(box)).toEqual(["user: See", "runtime: The user ran: 1+1\n2"]);
  expect(messagesOf(box)[0].images).toHaveLength(1);
});

test("a compressed file that was cut short gives what came before the cut", async () => {
  const more = Array.from({ length: 3000 }, (_, i) => ({
    type: "response_item",
    payload: { type: "message", role: "user", content: [{ text: Bun.SHA512.hash(`${i}`, "hex") }] },
  }));
  const packed = Bun.zstdCompressSync(jsonl([...codexRecords("/project"), ...more]));
  const { messages, stdout } = await imported(packed.subarray(0, packed.length - 2000), "a.jsonl.zst");
  expect(messages.slice(0, 5)).toEqual(CODEX);
  expect(stdout).toContain("skipped");
});

describe("unii", () => {
  const messages = [
    { kind: "user", text: "Fix the café menu", images: ["pic.png"] },
    { kind: "tool", text: 'bash {"cmd":"ls"}' },
    { kind: "echo", text: filler("page one", 9000), more: true },
    { kind: "echo", text: "page two" },
    { kind: "work", text: filler("A report", 4000) },
    { kind: "unii", text: "Fixed." },
    { kind: "user", text: filler("Next", 3000) },
    { kind: "unii", text: "Done." },
    { kind: "unii", text: "its next page was never written", more: true },
  ].map((message, i) => ({ i, date: timestamp, ...message }));
  const tree = [
    { l: 0, i: 2, text: "an older line" },
    { l: 0, i: 2, text: "the first page of ls" },
    { l: 1, i: 1, text: "both pages of ls" },
    { l: 0, i: 8, text: "a line past the end" },
  ];

  async function check(box: Box, path: string) {
    const { exit, stdout } = await box.sui(["--import", path]);
    expect({ exit, stdout }).toEqual({ exit: 0, stdout: expect.stringContaining("(8 messages; skipped 2 torn") });
    expect(told(box).map((text) => text.slice(0, 17))).toEqual([
      "user: Fix the caf",
      "assistant: bash {",
      "bash ok: page one",
      "tool ok: page two",
      "runtime: A report",
      "assistant: Fixed.",
      "user: Next lorem ",
      "assistant: Done.",
    ]);
    expect(await recall(box, { action: "open", id: 0, n: 4 })).toEndWith("\n2+2|both pages of ls");
    expect(viewOf(box.model.requests[0]!)[2]).toEqual({ id: 2, n: 1, text: "the first page of ls" });
    expect(await recall(box, { action: "open", id: 8, n: 2 })).not.toContain("past the end");
    await recall(box, { action: "open", id: 0, n: 1 });
    expect(box.model.last.raw).toContain(PNG);
  }
  const options = { profile: "image_input = true", config: SMALL_TAIL };

  test("a folder keeps its numbers, tree and images", async () => {
    const files = {
      "chat/main.index": "",
      "chat/main/2026-03-04.jsonl": jsonl([
        { ...messages[0], text: "replaced" },
        { session: 1 },
        ...messages.slice(1, 4),
      ]),
      "chat/main/2026-03-05.jsonl": jsonl([...messages.slice(4), messages[0]]),
      "chat/tree/2026-03-04.jsonl": jsonl(tree),
      "chat/docs/images/pic.png": Buffer.from(PNG, "base64"),
    };
    await check(new Box({ ...options, files }), "chat");
  });

  test("so does the server's export", async () => {
    const whole = {
      messages: messages.map(({ i, ...message }) => ({ id: i, ...message })),
      summaries: tree.map(({ l, i, text }) => ({ id: i * 2 ** l, n: 2 ** l, text })),
      images: { "pic.png": PNG },
    };
    await check(new Box({ ...options, files: { "export.json": JSON.stringify(whole, null, 2) } }), "export.json");
  });

  test("a lost message keeps its place, and a wild number is skipped", async () => {
    const log = jsonl([messages[0], "{torn", { ...messages[5], i: 2 }, { ...messages[5], i: 1e12 }]);
    const box = new Box({ files: { "chat/main.index": "", "chat/main/a.jsonl": log } });
    await box.sui(["import", "chat"]);
    expect(told(box).slice(1)).toEqual(["runtime: (This message was lost before the import.)", "assistant: Fixed."]);
  });
});

test("any records come back from a file, in order and again by their places, whatever lies between them", async () => {
  const box = new Box();
  const text = fc
    .tuple(fc.string({ unit: "grapheme" }), fc.constantFrom(1, 1, 9000))
    .map(([part, times]) => part.repeat(times));
  const line = fc.oneof(fc.record({ text }), fc.constantFrom("", "{", "null", "\u0000", '"text"'));
  const property = fc.asyncProperty(fc.array(line), async (lines) => {
    box.write("a.jsonl", jsonl(lines));
    const tally = { bytes: 0, skipped: 0 };
    const found = await Array.fromAsync(readRecords(box.path("a.jsonl"), tally));
    const records = lines.filter((one) => typeof one !== "string");
    expect(found.map(([record]) => record)).toEqual(records);
    expect(tally.skipped).toBe(lines.filter((one) => one && typeof one === "string").length);
    expect([
      ...recordsAt(
        found.map(([, place]) => place),
        tally,
      ),
    ]).toEqual(records);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});
