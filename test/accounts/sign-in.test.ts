import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import fc from "fast-check";
import { queryOf } from "../../core/accounts/browser.ts";
import { endpointOf } from "../../providers/lib/accounts/copilot.ts";
import { until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { Terminal } from "../lib/terminal.ts";
import { GitHub } from "./lib/github.ts";
import { Compatible, SERVICE_KEY } from "./lib/keyed.ts";
import { OpenAi, PLUS, PRO } from "./lib/openai.ts";
import { begin, configOf, credentialsFile, emptyBox, json } from "./lib/service.ts";

const PAGE = /http\S+authorize\S+/;

function setUp() {
  const box = emptyBox();
  return { box, openai: new OpenAi(box) };
}

describe("in the browser", () => {
  test.each([
    ["codex", ["--manual"], {}],
    ["chatgpt", ["--manual"], {}],
    ["codex", [], { SSH_CONNECTION: "a 1 b 22" }],
  ])("%s %j %j takes a pasted address, and nothing listens", async (route, flags, env) => {
    const { box, openai } = setUp();
    const auth = begin(box, ["auth", route, ...flags], env);
    const address = await openai.approve(await auth.said(PAGE));
    if (route === "codex") await expect(fetch(address)).rejects.toThrow();
    auth.paste(`  "${address}"\r`);
    expect((await auth.done).exit).toBe(0);
    expect(configOf(box).profiles[route].model).toBe("gpt-6.2-sol");
  });

  test("a busy callback port falls back to pasting", async () => {
    const { box, openai } = setUp();
    const port = Number(new URL(box.env.SUI_CODEX_CALLBACK_URL!).port);
    const rival = Bun.serve({ hostname: "127.0.0.1", port, fetch: () => new Response() });
    afterTest(() => rival.stop(true));
    const auth = begin(box, ["auth", "codex"]);
    auth.paste(await openai.approve(await auth.said(PAGE)));
    expect(await auth.done).toMatchObject({ exit: 0, stderr: expect.stringContaining(`Port ${port} is in use`) });
  });

  test("a callback with the wrong state is turned away, and the right one still works", async () => {
    const { box, openai } = setUp();
    const auth = begin(box, ["auth", "codex"]);
    const address = await openai.approve(await auth.said(PAGE));
    expect((await fetch(address.replace("state=", "state=x"))).status).toBe(400);
    expect(openai.callsTo("/token")).toEqual([]);
    expect((await fetch(address)).status).toBe(200);
    expect((await auth.done).exit).toBe(0);
  });

  test("a pasted address with the wrong state is not redeemed", async () => {
    const { box, openai } = setUp();
    const auth = begin(box, ["auth", "codex", "--manual"]);
    auth.paste((await openai.approve(await auth.said(PAGE))).replace("state=", "state=x"));
    expect(await auth.done).toMatchObject({ exit: 1, stderr: expect.stringContaining("its state differs") });
    expect(openai.callsTo("/token")).toEqual([]);
  });

  test("a code that was issued for another challenge fails", async () => {
    const { box, openai } = setUp();
    const auth = begin(box, ["auth", "codex"]);
    await fetch(
      await openai.approve((await auth.said(PAGE)).replace(/challenge=[\w-]+/, `challenge=${"a".repeat(43)}`)),
    );
    expect(await auth.done).toMatchObject({ exit: 1, stderr: expect.stringContaining("invalid_grant") });
    expect(openai.refused.splice(0)).toEqual(["token: grant"]);
  });

  test.each([
    ["a denial", { denies: true }, "denied (access_denied)"],
    ["a Free account", { user: { ...PLUS, plan: "free" } }, "A Free account cannot"],
    ["another nonce", { claims: { nonce: "other" } }, "its nonce differs"],
    ["another audience", { claims: { aud: "other" } }, "ID token is not valid"],
    ["another issuer", { claims: { iss: "https://other.example" } }, "ID token is not valid"],
    ["an unsigned ID token", { grant: { id_token: `${btoa('{"alg":"none"}')}.e30.` } }, "ID token is not valid"],
    ["a grant without the plan", { grant: { scope: "openid" } }, "not allowed to use the plan"],
  ])("%s saves nothing", async (_, state, message) => {
    const { box, openai } = setUp();
    Object.assign(openai, state);
    expect(await openai.signIn("chatgpt")).toMatchObject({ exit: 1, stderr: expect.stringContaining(message) });
    expect([box.has(credentialsFile(box, "chatgpt.json")), box.has(box.configFile)]).toEqual([false, false]);
  });

  test("a second Sign in with ChatGPT uses the issued client and the same host id", async () => {
    const { openai } = setUp();
    await openai.signIn("chatgpt");
    expect((await openai.signIn("chatgpt")).exit).toBe(0);
    const [first, second] = openai.callsTo("/authorize").map(({ url }) => url.searchParams);
    expect([first!.get("client_id"), second!.get("client_id")]).toEqual(["dynamic_agent_client", "oaiapp_1"]);
    expect(second!.get("ext_agent_host_id")).toBe(first!.get("ext_agent_host_id"));
  });

  test("the browser is opened, without the user's keys", async () => {
    const { box } = setUp();
    box.write(
      "browser",
      `#!/bin/sh\n{ env; echo "$1"; } > ${box.path("part")}; mv ${box.path("part")} ${box.path("opened")}`,
    );
    chmodSync(box.path("browser"), 0o755);
    const page = await begin(box, ["auth", "codex"], { BROWSER: box.path("browser") }).said(PAGE);
    await until(() => box.has("opened"));
    expect(box.read("opened")).toEndWith(`${page}\n`);
    expect(box.read("opened")).not.toContain("TEST_KEY");
  });

  test("any query survives being pasted with wrapping, quotes or a fragment", () => {
    const value = fc.string({ minLength: 1 });
    const property = fc.property(
      value,
      value,
      fc.nat(200),
      fc.constantFrom("", '"', "'"),
      (code, state, cut, quote) => {
        const address = `http://localhost:1455/auth/callback?${new URLSearchParams({ code, state })}#_`;
        const query = queryOf(` ${quote}${address.slice(0, cut)}\r\n${address.slice(cut)}${quote}\n`);
        expect(Object.fromEntries(query)).toEqual({ code, state });
      },
    );
    fc.assert(property, { seed: 7 });
  });
});

describe("by device code", () => {
  test("Codex waits until the code is approved", async () => {
    const { box, openai } = setUp();
    const auth = begin(box, ["auth", "codex", "--device"]);
    await auth.said(/ABCD-1234/);
    await until(() => openai.callsTo("/deviceauth/token").length > 1);
    openai.deviceApproved = true;
    expect((await auth.done).exit).toBe(0);
    expect((await box.sui(["hello there"])).exit).toBe(0);
  });

  test("Codex says so where it is turned off", async () => {
    const { box, openai } = setUp();
    openai.intercept = () => json({}, 404);
    expect(await box.sui(["auth", "codex", "--device"])).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("--manual"),
    });
  });

  test("slow_down lengthens the interval, and an outage does not void the code", async () => {
    const box = emptyBox();
    const github = new GitHub(box);
    github.polls = [{ error: "slow_down", interval: 0.4 }];
    const times: number[] = [];
    github.intercept = ({ path }) =>
      path.endsWith("/access_token") && times.push(Date.now()) === 1 ? json({}, 502) : undefined;
    expect((await box.sui(["auth", "copilot"])).exit).toBe(0);
    expect(times[2]! - times[1]!).toBeGreaterThanOrEqual(390);
  });

  test.each([
    [{ polls: [{ error: "access_denied" }] }, "denied at GitHub"],
    [{ polls: [{ error: "expired_token" }] }, "The code expired"],
    [{ subscribed: false }, "no access to Copilot"],
  ])("GitHub %j saves nothing", async (state, message) => {
    const box = emptyBox();
    Object.assign(new GitHub(box), state);
    expect(await box.sui(["auth", "copilot"])).toMatchObject({ exit: 1, stderr: expect.stringContaining(message) });
    expect(box.has(credentialsFile(box, "copilot.json"))).toBe(false);
  });

  test("Copilot's address comes from the account, and an enterprise's is never the public one", () => {
    expect(endpointOf({ access: "tid=1;proxy-ep=proxy.business.githubcopilot.com;x=1" })).toBe(
      "https://api.business.githubcopilot.com",
    );
    expect(endpointOf({ access: "opaque", issuer: "https://acme.ghe.com" })).toBe("https://copilot-api.acme.ghe.com");
    expect(endpointOf({ access: "opaque" })).toBeUndefined();
  });
});

describe("keys and profiles", () => {
  test("a refused key is neither saved nor shown", async () => {
    const box = emptyBox();
    const { url } = new Compatible(box);
    const { exit, stderr } = await box.sui(["auth", "deepseek", "--base-url", url], { stdin: "wrong-key-0123456789" });
    expect({ exit, saved: box.has(box.configFile) || box.has(credentialsFile(box, "deepseek.key")) }).toEqual({
      exit: 2,
      saved: false,
    });
    expect(stderr).not.toContain("wrong-key");
  });

  test("a new address gets neither the profile's old key nor the vendor's", async () => {
    const box = emptyBox();
    const [first, second] = [new Compatible(box), new Compatible(box)];
    await box.sui(["auth", "deepseek", "--base-url", first.url], { stdin: SERVICE_KEY });
    const moved = await box.sui(["auth", "deepseek", "--base-url", second.url], {
      env: { DEEPSEEK_API_KEY: SERVICE_KEY },
    });
    expect(moved).toMatchObject({ exit: 2, stderr: expect.stringContaining("No key was given") });
    expect(second.calls).toEqual([]);
  });

  test("a key in the environment stays with the gateway that the environment names", async () => {
    const box = emptyBox();
    const { url } = new Compatible(box);
    await box.sui(["auth", "anthropic"], { env: { ANTHROPIC_API_KEY: SERVICE_KEY, ANTHROPIC_BASE_URL: url } });
    expect(configOf(box).profiles.anthropic).toMatchObject({ base_url: url, key_env: "ANTHROPIC_API_KEY" });
  });

  test("a vendor's key is not offered to a profile at another address", async () => {
    const box = emptyBox();
    const local = new Compatible(box);
    box.write(box.configFile, `[profiles.local]\nmodel = "m"\nbase_url = "${local.url}"`);
    await box.sui(["auth", "deepseek", "--profile", "local"], { env: { DEEPSEEK_API_KEY: SERVICE_KEY } });
    expect(local.calls).toEqual([]);
  });

  test("an address gets its /v1 if the models are there, and a new default is announced", async () => {
    const box = emptyBox();
    const server = new Compatible(box);
    server.key = undefined;
    server.intercept = ({ path }) => (path.startsWith("/v1") ? undefined : json({ error: "Not found" }, 404));
    const { stdout, stderr } = await box.sui(["auth", "custom", "--base-url", server.origin, "--model", "alpha"], {
      env: { ANTHROPIC_API_KEY: SERVICE_KEY, ANTHROPIC_BASE_URL: server.url },
    });
    expect(configOf(box).profiles["openai-compatible"].base_url).toBe(server.url);
    expect(stderr).not.toContain("could not be listed");
    expect(stdout).toContain("now the default. `sui --profile anthropic`");
    box.write(box.configFile, `${box.read(box.configFile)}context_window = 9000\n`);
    expect((await box.sui(["auth", "custom", "--base-url", server.origin, "--model", "alpha"])).exit).toBe(0);
    expect(configOf(box).profiles["openai-compatible"]).toMatchObject({ base_url: server.url, context_window: 9000 });
    server.intercept = () => json({ data: server.models });
    await box.sui(["auth", "custom", "--base-url", server.origin, "--model", "alpha"]);
    expect(configOf(box).profiles["openai-compatible"].base_url).toBe(server.origin);
  });

  test("a key that may not list models is still saved", async () => {
    const box = emptyBox();
    const server = new Compatible(box);
    server.intercept = () => json({ error: { message: "Missing scopes" } }, 403);
    const { exit, stderr } = await box.sui(["auth", "openai", "--base-url", server.url], { stdin: SERVICE_KEY });
    expect({ exit, stderr }).toEqual({ exit: 0, stderr: expect.stringContaining("could not be listed") });
    expect(configOf(box).profiles.openai.model).toBe("gpt-6.2-sol");
  });

  test("a label is saved as its ID, and the rest of the config stays", async () => {
    const { box, openai } = setUp();
    const mine = '# mine\r\n[profiles.codex]\r\nkind = "codex-oauth"\r\nmodel = "old" # keep\r\neffort = "high"\r\n';
    box.write(box.configFile, `${mine}context_window = 9000\r\n`);
    await openai.signIn("codex", "--model", "gpt-6 LUNA");
    expect(box.read(box.configFile)).toBe(mine.replace('"old"', '"gpt-6-luna"'));
    const unknown = await box.sui(["auth", "codex", "--account", PLUS.email, "--model", "GPT Nine"]);
    expect(unknown).toMatchObject({ exit: 2, stderr: expect.stringContaining("not a model ID") });
    await box.sui(["auth", "codex", "--account", PLUS.email, "--model", "gpt-9"]);
    expect(configOf(box).profiles.codex.model).toBe("gpt-9");
  });

  test("a second account does not take over the first one's profile, and signs out alone", async () => {
    const { box, openai } = setUp();
    await openai.signIn("codex");
    openai.user = PRO;
    expect((await openai.signIn("codex", "--profile", "work")).stdout).toContain("sui --profile work");
    await box.sui(["hello there"]);
    await box.sui(["--profile", "work", "hello there"]);
    expect(box.model.requests.map(({ headers }) => headers.get("chatgpt-account-id"))).toEqual([
      "acct-plus",
      "acct-pro",
    ]);

    expect((await box.sui(["logout", "work"])).stdout).toContain("Signed pro@example.com (pro) out");
    expect([...openai.refreshTokens.values()].map(({ user }) => user)).toEqual([PLUS]);
    const { events } = await box.sui(["auth", "status", "--json"]);
    expect(events.map(({ profile, ready }) => [profile, ready])).toEqual([
      ["codex", true],
      ["work", false],
    ]);
    expect(await box.sui(["--profile", "work", "hello there"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("sui auth codex"),
    });
  });

  test("logout deletes sui's own key file, and no other", async () => {
    const box = emptyBox();
    await box.sui(["auth", "deepseek", "--base-url", new Compatible(box).url], { stdin: SERVICE_KEY });
    box.write("their.key", SERVICE_KEY);
    box.write(
      box.configFile,
      `${box.read(box.configFile)}[profiles.mine]\nmodel = "m"\nkey_file = "${box.path("their.key")}"\n`,
    );
    expect((await box.sui(["logout"])).exit).toBe(2);
    expect((await box.sui(["logout", "deepseek", "mine"])).stdout).toContain("yours to remove");
    expect([box.has(credentialsFile(box, "deepseek.key")), box.has("their.key")]).toEqual([false, true]);
  });

  test.each([
    [["codx"], 'Did you mean "codex"'],
    [["copilot", "--manual"], "It has: device"],
    [["codex", "--key-env", "A"], "takes no key"],
    [["vllm", "--base-url", "localhost:8000"], "must be a URL"],
    [["vllm", "--key-env", "sk-abc"], "not the key itself"],
    [["openai-compatible"], "--base-url URL"],
    [["codex", "--profile", "../x"], "A profile's name"],
  ])("auth %j is a usage error", async (args, message) => {
    expect(await emptyBox().sui(["auth", ...args])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("on a terminal", () => {
  test("an existing login is offered first, then the account's models", async () => {
    const { box, openai } = setUp();
    openai.codexCliLogin(PRO);
    const terminal = new Terminal(box, ["auth"], { cols: 120, rows: 40 });
    for (const prompt of [
      "pro@example.com (pro), from Codex CLI",
      "Use pro@example.com",
      "GPT-6.2 Sol · 500k · included",
    ]) {
      await terminal.see(prompt);
      terminal.type("\r");
    }
    await terminal.see('Saved profile "codex", with gpt-6.2-sol');
    expect(await terminal.child.exited).toBe(0);
  });

  test("the callback ends the wait for a pasted address", async () => {
    const { box, openai } = setUp();
    const terminal = new Terminal(box, ["auth", "codex", "--model", "gpt-6-luna"]);
    await terminal.see("How?");
    terminal.type("\r");
    await terminal.see("Waiting for the browser");
    await fetch(await openai.approve(PAGE.exec(terminal.output)![0]));
    expect(await terminal.child.exited).toBe(0);
  });

  test.each([
    ["--manual", "Paste the address"],
    ["--device", "ABCD-1234"],
  ])("Esc cancels %s", async (flag, shown) => {
    const terminal = new Terminal(setUp().box, ["auth", "codex", flag]);
    await terminal.see(shown);
    terminal.type("\x1b");
    expect(await terminal.child.exited).toBe(130);
  });

  test("a key is not shown as it is typed", async () => {
    const box = emptyBox();
    const terminal = new Terminal(box, ["auth", "gemini", "--base-url", new Compatible(box).url, "--model", "alpha"]);
    await terminal.see("Which key?");
    terminal.type("\r");
    await terminal.see("Paste the API key");
    terminal.type(`${SERVICE_KEY}\r`);
    expect(await terminal.child.exited).toBe(0);
    expect(terminal.output).not.toContain(SERVICE_KEY);
    expect(box.read(credentialsFile(box, "gemini.key"))).toBe(`${SERVICE_KEY}\n`);
  });
});
