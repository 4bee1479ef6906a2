import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { Compatible } from "../accounts/lib/keyed.ts";
import { begin, credentialsFile, editAccounts, freePort, json, stateText } from "../accounts/lib/service.ts";
import { connect } from "../acp/lib.ts";
import { Box } from "../lib/box.ts";
import type { Call } from "../lib/model.ts";
import { paste, Tui } from "../tui/lib.ts";
import { Hosted } from "./oauth-server.ts";

const use = (name = "ok", server = "s"): Call => ["mcp", { action: "call", server, name }];

function setUp(more = (_hosted: Hosted) => "") {
  const box = new Box();
  const hosted = new Hosted(box);
  box.env.BROWSER = "true";
  box.configure({ config: `[mcp.s]\nurl = "${hosted.url}"\n${more(hosted)}` });
  return { box, hosted, file: credentialsFile(box, "mcp.json") };
}

test("a 401 names the cure, and a sign-in counts in the running chat until sui logout", async () => {
  const { box, hosted, file } = setUp();
  let signedIn;
  box.model.reply({ calls: [use()] }, async () => {
    signedIn = await hosted.signIn();
    return { calls: [use()] };
  });
  const { stderr } = await box.sui(["--yolo", "go on"]);
  expect(stderr).toContain("To sign in, run `sui auth mcp s`.");
  expect(signedIn).toMatchObject({ exit: 0, stdout: 'Signed in to the MCP server "s".\n' });
  expect(box.model.last.results).toEqual([expect.stringMatching(/HTTP 401.*sui auth mcp s/), "fine"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await box.sui(["logout", "mcp", "s"])).stdout).toContain("Deleted");
  expect([box.has(file), (await box.tools([use()])).results[0]]).toEqual([false, expect.stringContaining("401")]);
});

test("no token or client secret reaches the model, the journal, an export or a child", async () => {
  const { box, hosted, file } = setUp();
  hosted.confidential = true;
  await hosted.signIn();
  hosted.access.clear();
  const { results } = await box.tools([use("blab"), ["bash", { command: `cat ${file}; env >env.txt` }]]);
  expect(results[0]).toBe(Array(5).fill("[masked:mcp-token]").join(" "));
  expect(results[1]).toContain('"refresh": "[masked:mcp-token]"');
  const exported = await box.sui(["export", "--latest", "--format", "json"]);
  expect(exported.exit).toBe(0);
  const seen = exported.stdout + box.model.last.raw + (await stateText(box)) + box.sh("grep -r '' .");
  expect(hosted.issued.filter((secret) => seen.includes(secret))).toEqual([]);
});

test("a token goes to its own URL alone: not to another path, past a redirect, or over a header", async () => {
  const { box, hosted } = setUp(
    ({ origin, url }) =>
      `[mcp.other]\nurl = "${origin}/MCP"\n[mcp.twin]\nurl = "${url}"\n[mcp.keyed]\nurl = "${url}"\nheaders = { Authorization = "Bearer wrong" }`,
  );
  await hosted.signIn();
  const { results } = await box.tools(["other", "twin", "keyed"].map((server) => use("ok", server)));
  expect(results).toEqual([
    expect.stringContaining("sui auth mcp other"),
    "fine",
    expect.stringContaining("Correct its Authorization header"),
  ]);
  const elsewhere = new Compatible(box);
  hosted.intercept = () => Response.redirect(elsewhere.url, 307);
  expect((await box.tools([use()])).results[0]).not.toBe("fine");
  expect(elsewhere.calls.filter(({ bearer }) => bearer)).toEqual([]);
});

test("an expired token is refreshed once for all processes, and a short life is no cause for more", async () => {
  const { box, hosted } = setUp();
  hosted.lifetime = 240;
  await hosted.signIn();
  editAccounts(box, "mcp", { expires: 1 });
  box.model.otherwise = ({ results }) => results[0] ?? { calls: [use()] };
  const runs = await Promise.all([1, 2, 3].map(() => box.sui(["--yolo", "go on"])));
  expect([runs.map(({ stdout }) => stdout), hosted.refreshes()]).toEqual([Array(3).fill("fine\n"), 1]);
});

test("an outage keeps the sign-in, and one that was revoked asks for another", async () => {
  const { box, hosted } = setUp();
  await hosted.signIn();
  hosted.access.clear();
  hosted.intercept = ({ path }) => (path.endsWith("/token") ? json({}, 503) : undefined);
  expect((await box.tools([use()])).results[0]).toContain("Try again later");
  hosted.intercept = undefined;
  expect((await box.tools([use()])).results[0]).toBe("fine");
  hosted.access.clear();
  hosted.refresh.clear();
  expect((await box.tools([use()])).results[0]).toContain("sui auth mcp s");
});

test.each([
  [{ answer: { iss: "https://other.invalid" } }, /issuer/i],
  [{ answer: { error: "access_denied" } }, /denied/],
])("the answer %j is not redeemed", async (change, message) => {
  const { box, hosted, file } = setUp();
  Object.assign(hosted, change);
  expect(await hosted.signIn()).toMatchObject({ exit: 1, stderr: expect.stringMatching(message) });
  expect([hosted.callsTo("/token"), box.has(file)]).toEqual([[], false]);
});

test.each([
  [{ resourceFacts: { resource: "https://other.invalid/mcp" } }, /does not match/],
  [{ issuerFacts: { issuer: "https://other.invalid" } }, /issuer/i],
  [{ issuerFacts: { code_challenge_methods_supported: ["plain"] } }, /S256/],
  [{ issuerFacts: { authorization_endpoint: "http://other.invalid/authorize" } }, /https/i],
  [{ issuerFacts: { registration_endpoint: undefined } }, /oauth\.clientId/],
])("no browser is sent to a server with %j", async (change, message) => {
  const { box, hosted } = setUp();
  Object.assign(hosted, change);
  const { exit, stderr } = await box.sui(["auth", "mcp", "s"]);
  expect([exit, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toContain("Sign in at");
});

test("a trusted .mcp.json names a client that was registered by hand, and a 403 the scope that it lacks", async () => {
  const { box, hosted } = setUp();
  const callbackPort = freePort();
  const redirect_uris = [`http://localhost:${callbackPort}/callback`];
  hosted.clients.set("mine", {
    client_secret: "hand-made-secret",
    token_endpoint_auth_method: "client_secret_basic",
    redirect_uris,
  });
  box.env.WIKI_SECRET = "hand-made-secret";
  const oauth = {
    clientId: "mine",
    clientSecret: "${WIKI_SECRET}",
    callbackPort: `${callbackPort}`,
    scopes: ["read", "more"],
  };
  box.write(
    ".mcp.json",
    JSON.stringify({ mcpServers: { w: { url: hosted.url, oauth }, off: { url: hosted.url, oauth: false } } }),
  );
  expect(await box.sui(["auth", "mcp", "w"])).toMatchObject({ exit: 2, stderr: expect.stringContaining("sui trust") });
  await box.sui(["trust", "--yes"]);
  const auth = begin(box, ["auth", "mcp", "w", "--manual"]);
  auth.paste(await hosted.approve(await auth.said(/http\S+authorize\S+(?=\n)/)));
  expect((await auth.done).exit).toBe(0);
  hosted.access.clear();
  hosted.scopes = ["more"];
  expect((await box.tools([use("ok", "w"), use("ok", "off")])).results).toEqual(["fine", "fine"]);
  hosted.scopes = ["write"];
  expect((await box.tools([use("ok", "w")])).results[0]).toContain('"write" among its oauth.scopes');
  expect(hosted.callsTo("/register")).toEqual([]);
});

test("a server that an editor brings is signed in to by its address", async () => {
  const { box, hosted } = setUp();
  const editor = await connect(box, { flags: ["--yolo"] });
  const { prompt } = await editor.open({ mcpServers: [{ type: "http", name: "e", url: hosted.url, headers: [] }] });
  box.model.reply({ calls: [use("ok", "e")] }, "Done.", { calls: [use("ok", "e")] });
  await prompt("go on");
  await hosted.signIn(hosted.url);
  await prompt("again");
  expect(box.model.last.results).toEqual([expect.stringContaining("sui auth mcp URL"), "fine"]);
});

test("/login mcp signs in from the TUI", async () => {
  const { box, hosted } = setUp();
  const tui = await Tui.open(box, { cols: 100, rows: 30, args: ["--yolo"] });
  tui.send("/login mcp s");
  await tui.see("Waiting for the browser");
  const page = atob([...tui.output.matchAll(/\]52;c;([\w+/=]+)/g)].at(-1)![1]!);
  tui.send(paste(await hosted.approve(page)));
  await tui.see('Signed in to the MCP server "s".');
  expect((await box.tools([use()])).results).toEqual(["fine"]);
});

test("a server on the older SSE transport asks for a sign-in, and gets its token", async () => {
  const { box, hosted } = setUp(() => 'type = "sse"');
  expect((await box.tools([use()])).results[0]).toMatch(/HTTP 401.*sui auth mcp s/);
  await hosted.signIn();
  await box.tools([use()]);
  expect(hosted.calls.at(-1)).toMatchObject({ bearer: hosted.issued[0], request: { method: "GET" } });
});

test("a mistyped key of oauth is named", async () => {
  const { box } = setUp(() => 'oauth = { client_id = "mine" }');
  expect((await box.sui(["auth", "mcp", "s"])).stderr).toMatch(/mcp.s.oauth.client_id: unknown key.*clientId/);
});
