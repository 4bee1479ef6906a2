import { describe, expect, test } from "bun:test";
import { freePort } from "../accounts/lib/service.ts";
import { BINARY, Box, KEY, until } from "../lib/box.ts";
import { bash, Model } from "../lib/model.ts";
import { WIRES } from "../lib/wires.ts";
import { ask } from "./direct.ts";

const error = (status: number, type: string, message = "It went wrong", headers = {}) => ({
  status,
  headers,
  body: { type: "error", error: { type, message } },
});

describe.each([...WIRES])("%s", (wire) => {
  test.each(["hang", "end", "reset"] as const)(
    "half a call, then %s: it never runs, and nothing is doubled",
    async (cut) => {
      const box = new Box({ wire, profile: cut === "hang" ? "idle_seconds = 1" : "" });
      // By what was sent, not by count: on a machine that stalls, any request may time out and come again.
      const seconds = () => box.model.requests.filter(({ results }) => results.length === 1);
      const half = { text: "Half said.", ...bash("echo half >> log"), cut };
      box.model.otherwise = ({ results }) =>
        [bash("echo first >> log"), seconds().length > 1 ? bash("echo second >> log") : half][results.length] ??
        "Whole.";
      const { exit, stdout, stderr } = await box.sui(["--yolo", "go on"]);
      expect({ exit, stdout }).toEqual({ exit: 0, stdout: "Whole.\n" });
      expect(stderr).toContain("Retry 1 in 500 ms");
      expect(box.read("log")).toBe("first\nsecond\n");
      expect(seconds().at(-1)!.raw).toBe(seconds()[0]!.raw);
      expect(box.model.last.text).not.toContain("Half said.");
    },
  );

  test.each([
    ["auth", error(401, "authentication_error", `Bad key ${KEY.slice(0, 14)}…`), "Check the key in TEST_KEY"],
    ["quota", error(429, "insufficient_quota"), "Out of quota or credit"],
    ["billing", error(400, "invalid_request_error", "Your credit balance is too low"), "Out of quota or credit"],
    ["invalid", error(400, "invalid_request_error", `Field x is unknown (${KEY})`), "Field x is unknown"],
    ["unknown model", error(404, "not_found_error"), "Check model and base_url"],
    ["output limit", { text: "Begun", ...bash("touch f"), stop: "length" as const }, "output limit"],
    ["refusal", { stop: "refused" as const }, "refused to answer"],
    ["web page", { raw: ["<!doctype html><html>Welcome</html>"] }, "did not answer with a stream"],
  ])("%s stops at once, with a plain cause and no secret", async (_name, step, cause) => {
    const box = new Box({ wire });
    box.model.reply(step);
    const { exit, stderr } = await box.sui(["--yolo", "go on"]);
    expect(exit).toBe(1);
    expect(stderr).toContain(cause);
    expect(stderr + JSON.stringify(box.journal())).not.toContain(KEY.slice(0, 14));
    expect(box.model.requests).toHaveLength(1);
    expect(box.has("f")).toBe(false);
    // The chat is still good.
    expect((await box.sui(["--resume", "latest"])).stdout).toBe("Done.\n");
  });

  test("an error whose body has no end is reported from its start", async () => {
    const body = () =>
      new ReadableStream({
        start: (controller) => controller.enqueue(`Field x is unknown ${"and so on ".repeat(200_000)}`),
      });
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      fetch: () => new Response(body(), { status: 400 }),
    });
    await expect(ask(wire, server.url.origin)).rejects.toThrow(/HTTP 400: .*Field x is unknown/);
  });

  test("a redirect is not followed, so the key stays where it belongs", async () => {
    const box = new Box({ wire });
    const other = new Model();
    box.model.otherwise = ({ path }) => ({ status: 307, headers: { location: other.origin + path } });
    expect(await box.sui(["go on"])).toMatchObject({ exit: 1, stderr: expect.stringContaining("correct base_url") });
    expect(other.requests).toEqual([]);
  });

  test("an address where nothing ever answered is given up on after three attempts", async () => {
    const box = new Box({ wire });
    box.write(box.configFile, box.read(box.configFile).replace(box.model.origin, `http://127.0.0.1:${freePort()}`));
    const { exit, events } = await box.sui(["--json", "go on"]);
    expect(exit).toBe(1);
    expect(events.filter(({ type }) => type === "request")).toHaveLength(3);
    expect(events.at(-1).reason).toContain("Nothing has answered at http://127.0.0.1");
  });
});

test("waits double from half a second, and honour Retry-After", async () => {
  const box = new Box({ wire: "anthropic", config: "[agent]\nmax_turns = 1" });
  box.model.reply(
    error(529, "overloaded_error"),
    error(408, "timeout"),
    error(429, "rate_limit_error", "Slow down", { "retry-after": "3" }),
  );
  const { exit, events } = await box.sui(["--json", "go on"]);
  expect(exit).toBe(0);
  const retries = events.filter(({ type }) => type === "retry");
  expect(retries.map(({ waitMs }) => waitMs)).toEqual([500, 1000, 3000]);
  expect(events.findLast(({ type }) => type === "request").at - retries[2].at).toBeGreaterThanOrEqual(2990);
  expect(new Set(box.model.requests.map(({ raw }) => raw)).size).toBe(1);
});

test("an error event in an Anthropic stream is retried", async () => {
  const box = new Box({ wire: "anthropic" });
  box.model.reply({
    raw: ['event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n'],
  });
  expect(await box.sui(["go on"])).toMatchObject({ exit: 0, stderr: expect.stringContaining("Overloaded. Retry 1") });
});

test("a server that fails for ever meets the deadline", async () => {
  const box = new Box({ config: "[agent]\nretry_seconds = 1" });
  box.model.otherwise = error(503, "api_error");
  expect(await box.sui(["go on"])).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/Retry 1 in 500 ms.*Gave up after attempt 2/s),
  });
});

test.each([
  ["seconds", "7200"],
  ["a date", new Date(Date.now() + 7_200_000).toUTCString()],
])("a Retry-After past the deadline, as %s, is not waited for", async (_name, after) => {
  const box = new Box();
  box.model.reply(error(429, "rate_limit_exceeded", "Later", { "retry-after": after }));
  expect(await box.sui(["go on"])).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("asks for a wait of 2 h"),
  });
});

test("Ctrl+C ends a request that hangs, and keeps what was said", async () => {
  const box = new Box();
  box.model.reply({ text: "So far so good", cut: "hang" });
  const child = Bun.spawn([BINARY, "--json", "go on"], {
    cwd: box.cwd,
    env: box.env,
    stdout: Bun.file(box.path("out")),
    stderr: "ignore",
  });
  await until(() => box.read("out").includes("So far"));
  child.kill("SIGINT");
  expect(await child.exited).toBe(130);
  await box.sui(["--resume", "latest"]);
  expect(box.model.last.messages[1]).toMatchObject({ role: "assistant", text: "So far so good" });
});

test("an empty reply is not stored, and a second one fails the turn", async () => {
  const box = new Box({ wire: "anthropic" });
  box.model.reply("", "Here.");
  expect((await box.sui(["go on"])).stdout).toBe("Here.\n");
  box.model.reply("", " ");
  expect(await box.sui(["go on"])).toMatchObject({ exit: 1, stderr: expect.stringContaining("two empty replies") });
});
