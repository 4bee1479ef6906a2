import { expect, test } from "bun:test";
import type { Profile } from "../core/model/profile.ts";
import { Wallet } from "../core/model/wallet.ts";
import { Box } from "./lib/box.ts";
import { bash, call } from "./lib/model.ts";

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

test.each(["chat-completions", "openai-responses", "anthropic"] as const)(
  "%s: a stream that breaks inside a call counts toward --max-cost",
  async (wire) => {
    const box = new Box({ wire, profile: "pricing = { input = 0, output = 1000 }" });
    const long: [string, object] = ["write_file", { path: "a", content: "x".repeat(9000) }];
    box.model.reply({ calls: [long, ["todo", { items: [] }]], cut: "end" });
    expect(await box.sui(["--yolo", "--max-cost", "1", "go on"])).toMatchObject({
      exit: 1,
      stderr: expect.stringMatching(/could pass --max-cost 1\. The next request needs \$0\.256/),
    });
    expect([box.model.requests.length, box.has("a")]).toEqual([1, false]);
  },
);

test.each(["chat-completions", "openai-responses", "anthropic"] as const)(
  "%s: a model that writes all that it may stays under --max-cost",
  async (wire) => {
    const box = new Box({ wire, profile: "pricing = { input = 2, output = 10 }" });
    box.model.otherwise = ({ body, raw }) => {
      const output = body.max_tokens ?? body.max_output_tokens;
      const usage = { prompt: Math.ceil(raw.length / 4), cached: 0, output };
      return output < 32_000 ? { text: "Half a", stop: "length", usage } : { ...bash("true"), usage };
    };
    const { exit, events } = await box.sui(["--yolo", "--json", "--max-cost", "1.2", "go on"]);
    const costs = events.flatMap(({ type, cost }) => (type === "request" ? cost : []));
    expect([exit, costs.length]).toEqual([1, 4]);
    expect(costs.reduce((a, b) => a + b)).toBeWithin(1.15, 1.2001);
    expect(events.find(({ type }) => type === "turn_end")).toMatchObject({
      status: "unfinished",
      reason: expect.stringContaining("--max-cost 1.2"),
    });
    expect(JSON.stringify(box.journal())).toContain("Half a");
  },
);

test("requests side by side cannot pass the cap together", async () => {
  const wallet = new Wallet(1);
  const profile = { pricing: { input: 0, output: 10 }, reply_tokens: 40_000 } as Profile;
  const limits: number[] = [];
  const request = async () => {
    const hold = await wallet.hold(profile, profile.pricing!, 1000, new AbortController().signal);
    limits.push(hold.profile.reply_tokens);
    await Bun.sleep(0);
    wallet.spent += hold.profile.reply_tokens / 1e5;
    hold.release();
  };
  const ends = await Promise.allSettled([request(), request(), request(), request()]);
  expect(ends.filter(({ status }) => status === "rejected")).toHaveLength(1);
  expect(limits).toHaveLength(3);
  expect(wallet.spent).toBeWithin(0.99, 1.000001);
});

test("a reply that is whole is not bought again when the connection drops before its usage", async () => {
  const box = new Box();
  const whole = event({ choices: [{ delta: { content: "Whole." }, finish_reason: "stop" }] });
  box.model.reply({ raw: [whole], cut: "reset", gapMs: 300 });
  expect(await box.sui(["go on"])).toMatchObject({ exit: 0, stdout: "Whole.\n" });
});

test.each([
  ["5m", 0.25],
  ["1h", 0.4],
])("a cache write that lasts %s is priced as such", async (ttl, cost) => {
  const box = new Box({ wire: "anthropic", profile: `model = "claude-sonnet-5-6"\ncache_ttl = "${ttl}"` });
  box.model.reply({ text: "Done.", usage: { prompt: 100_000, cached: 0, written: 100_000, output: 0 } });
  const { events } = await box.sui(["--json", "go on"]);
  expect(events.find(({ type }) => type === "request").cost).toBeCloseTo(cost);
});

test("after the output limit, a resume does not send the same request again", async () => {
  const box = new Box({ wire: "anthropic" });
  box.model.reply({ calls: [["write_file", '{"path":']], stop: "length" });
  expect((await box.sui(["go on"])).exit).toBe(1);
  expect((await box.sui(["--resume"])).exit).toBe(0);
  expect(box.model.last.messages.at(-1)!.text).toContain("hit the output limit");
});

test("reaching --max-cost is not reported as a failure of the compactor", async () => {
  const box = new Box({ profile: "pricing = { input = 10, output = 10 }", config: "[memory]\ntail_tokens = 2000" });
  const usage = (prompt: number) => ({ prompt, cached: 0, output: 0 });
  box.model.reply(...[1, 1, 1, 200_000].map((prompt) => ({ ...bash("seq 1500"), usage: usage(prompt) })));
  const { stderr } = await box.sui(["--yolo", "--max-cost", "1", "go on"]);
  expect(stderr).toContain("unfinished: Spent");
  expect(stderr).not.toContain("compactor failed");
});

test.each([
  ["a message", "1 2 3 4 5 6 7 8 9 0 ".repeat(5000), 0.05],
  ["tool output", "go on", 0.012],
  ["a chat that is mostly tool output", "go on", 0.225],
])("digits in %s, a token each, stay under --max-cost", async (_where, stdin, cap) => {
  const box = new Box({ profile: "pricing = { input = 1, output = 0 }", config: "[memory]\ntail_tokens = 200000" });
  box.model.otherwise = ({ raw }) => {
    const dense = raw.match(/\d /g)?.join("").length ?? 0;
    const usage = { prompt: Math.ceil(dense + (raw.length - dense) / 4.5), cached: 0, output: 0 };
    return { ...bash("yes 7 | head -7000 | tr '\\n' ' '"), usage };
  };
  const { exit, events } = await box.sui(["--yolo", "--json", "--max-cost", `${cap}`, "-p", "-"], { stdin });
  const spent = events.reduce((total, { type, cost }) => total + (type === "request" ? cost : 0), 0);
  expect([exit, events.find(({ type }) => type === "turn_end").reason]).toEqual([
    1,
    expect.stringContaining("--max-cost"),
  ]);
  expect(spent).toBeLessThanOrEqual(cap);
});

test("a prompt is priced by its own chat's last one: not a delegate's by its caller's, and also after a resume", async () => {
  const box = new Box({ profile: "pricing = { input = 1, output = 0 }" });
  const sized = (prompt: number) => ({ prompt, cached: 0, output: 0 });
  box.model.reply(
    { ...call("delegate", { question: "What?" }), usage: sized(100_000) },
    { text: "That.", usage: sized(1000) },
  );
  expect((await box.sui(["--max-cost", "0.15", "go on"])).stderr).toContain("unfinished: Spent $0.101");
  expect((await box.sui(["--resume", "--max-cost", "0.09", "go on"])).exit).toBe(1);
  expect(box.model.requests).toHaveLength(2);
});

test("plain words are not priced as digits are", async () => {
  const box = new Box({ profile: "pricing = { input = 1, output = 0 }" });
  const stdin = "These are plain words in a long document. ".repeat(2500);
  expect((await box.sui(["--max-cost", "0.05", "-p", "-"], { stdin })).exit).toBe(0);
});
