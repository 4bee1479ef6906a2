import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import fc from "fast-check";
import { sha256 } from "../../core/util/hash.ts";
import { shellQuote } from "../../core/util/text.ts";
import { previewUrl } from "../../desktop/host/preview.ts";
import { wordsOf } from "../../desktop/host/ssh-config.ts";
import { version } from "../../package.json";
import { BINARY, Box, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { bash } from "../lib/model.ts";
import { EDIT, FILES, open, shop, usesChromium } from "./app.ts";
import { lastAt, SSHD, sshHost } from "./sshd.ts";

usesChromium();

describe.skipIf(lacks("chromium", "ssh", SSHD, "curl", "xz"))("over SSH", () => {
  test("ssh's prompts are shown once, and a folder with quotes is browsed to and edited", async () => {
    const box = new Box();
    const { remote, link, knownHosts } = await sshHost(box, { known: false, passphrase: "open sesame" });
    const folder = `it's a "café" $(touch made) \\`;
    remote.write(`${remote.home}/${folder}/sum.js`, FILES["sum.js"]);
    remote.model.reply(EDIT);
    const app = await open(box, []);
    await app.button("Connect over SSH").click();
    await app.choose("devbox");
    await app.sees(/fingerprint is\s+SHA256:/);
    expect(box.has(knownHosts)).toBe(false);
    await app.button("Yes, connect").click();
    await app.page.locator("[type=password]").fill("open sesame");
    await app.button("Continue").click();
    await app.choose("café");
    await app.sees(`home/${folder}`);
    await app.button("Open this folder").click();
    await app.send("fix it");
    await app.button("Allow").click();
    await app.sees("Done in");
    expect(remote.read(`${remote.home}/${folder}/sum.js`)).toContain("a + b");
    expect([link.count, box.runs(), remote.has(`${remote.home}/made`)]).toEqual([1, [], false]);
    await app.page.keyboard.press("Control+Shift+O");
    await app.choose("devbox");
    await app.sees("Recent");
    await app.close();
    expect(box.sh(`grep -rl sesame ${box.home} || true; ls ${box.temp}`)).toBe("");
  });

  test("a changed host key is refused, in ssh's words, even if the config silences ssh", async () => {
    const box = new Box();
    const { remote, trust, knownHosts, link } = await sshHost(box);
    box.write(`${box.home}/.ssh/hosts.d/quiet`, "LogLevel QUIET\n");
    trust("other");
    const before = box.read(knownHosts);
    lastAt(box, { host: "devbox", path: remote.cwd });
    await (await open(box, [])).sees("REMOTE HOST IDENTIFICATION HAS CHANGED");
    expect([box.read(knownHosts), remote.runs(), link.count]).toEqual([before, [], 1]);
  });

  test("a host's name never reaches the shell of a ProxyCommand", async () => {
    const box = new Box();
    await sshHost(box);
    box.write(`${box.home}/.ssh/hosts.d/proxy`, "ProxyCommand false %h %r\n");
    const app = await open(box, []);
    for (const host of ["a;>made", "`>made`@devbox", "$(>made)", "-oProxyCommand=>made"]) {
      await app.button("Connect over SSH").click();
      await app.page.getByRole("combobox").fill(host);
      await app.page.keyboard.press("Enter");
      await app.sees(`"${host}" is not a host.`);
      await app.button("Close").click();
    }
    expect(box.has(`${box.home}/made`)).toBe(false);
  });

  test("a prompt that is cancelled ends the attempt", async () => {
    const box = new Box();
    const { remote, knownHosts } = await sshHost(box, { known: false });
    lastAt(box, { host: "devbox", path: remote.cwd });
    const app = await open(box, []);
    await app.button("Cancel").click();
    await app.sees("The connection to devbox was cancelled.");
    expect([box.has(knownHosts), remote.runs()]).toEqual([false, []]);
  });

  test("a missing sui is installed, and an older one is updated", async () => {
    const box = new Box();
    const { remote, bin } = await sshHost(box, { installed: false });
    const program = (text: string) => `#!/bin/sh\n# SUI_RELEASE_URL\n${text}\n`;
    const publish = (text: string) => {
      box.write("release/sui", program(text));
      chmodSync(box.path("release/sui"), 0o755);
      box.sh("mkdir -p release/share; tar -cJf xz -C release sui share");
      box.write("SHA256SUMS", `${sha256(box.bytes("xz"))}  sui-${process.platform}-${process.arch}.tar.xz\n`);
    };
    const fetch = ({ url }: Request) =>
      new Response(url.includes(`/v${version}/`) ? box.bytes(url.replace(/.*[./]/, "")) : "");
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    afterTest(() => server.stop(true));
    box.env.SUI_RELEASE_URL = server.url.origin;
    lastAt(box, { host: "devbox", path: remote.cwd });
    const app = await open(box, []);
    await app.sees("sui is not installed on devbox");
    publish("echo sui 0.0.1");
    await app.button("Install sui on devbox").click();
    await app.sees(`devbox has sui 0.0.1, and this app needs ${version}`);
    publish(`exec ${shellQuote(BINARY)} "$@"`);
    await app.button("Update sui on devbox").click();
    await app.sees("What shall we do");
    expect(remote.read(`${bin}/sui`)).toContain(shellQuote(BINARY));
  });

  test("a cut link reconnects to the same chat, draft, note and mode, and runs nothing again", async () => {
    const box = new Box();
    const { remote, link, cut } = await sshHost(box, { config: '[approval]\nmode = "edits"' });
    remote.model.reply(bash("echo once >>log; sleep 100"), "Carried on.");
    lastAt(box, { host: "devbox", path: remote.cwd });
    const app = await open(box, []);
    await app.button("ask").click();
    await app.send("deploy");
    await app.button("Allow").click();
    await until(() => remote.has("log"));
    await app.message.fill("a draft");
    await app.button("Preview").click();
    await app.page.getByLabel("Address").fill(`${shop().port}`);
    await app.page.keyboard.press("Enter");
    await app.page.frameLocator("iframe").locator("h1").waitFor();
    await app.button("Annotate").click();
    await app.page.getByRole("application").click();
    await app.page.getByLabel("Note").fill("half a");
    link.open = false;
    cut();
    await app.sees("Reconnecting");
    await app.page.keyboard.type(" note");
    link.open = true;
    await app.sees("The connection closed.");
    expect(remote.model.requests).toHaveLength(1);
    await app.button("Continue").click();
    await app.sees("Carried on.");
    expect(await app.button("ask").getAttribute("aria-pressed")).toBe("true");
    expect([remote.read("log"), remote.runs().length, await app.message.inputValue()]).toEqual([
      "once\n",
      1,
      "a draft",
    ]);
    await app.page.frameLocator("iframe").locator("h1").waitFor();
    await app.button("Send note").click();
    await until(() => remote.model.last.text.includes("half a note\n\nIn the preview"));
  });

  test("a message that a stalled link never delivered is the draft after a restart", async () => {
    const box = new Box();
    const { remote, stall, bin } = await sshHost(box, { installed: false });
    remote.write(
      `${bin}/sui`,
      `#!/bin/sh\n[ "$1" = -C ] || exec ${shellQuote(BINARY)} "$@"\ntee ~/heard | ${shellQuote(BINARY)} "$@"\n`,
    );
    chmodSync(`${bin}/sui`, 0o755);
    lastAt(box, { host: "devbox", path: remote.cwd });
    const app = await open(box, []);
    await app.sees("What shall we do");
    // By this the host knows to let go of its chats when the link falls silent.
    await until(() => /_sui\/alive.*session\/new/s.test(remote.read(`${remote.home}/heard`)));
    stall();
    await app.send("a long thought");
    await app.message.fill("and more");
    await until(() => box.read(`${box.state}/desktop.json`).includes("and more"));
    await app.close();
    expect(await (await open(box, [])).message.inputValue()).toBe("a long thought\nand more");
    expect(remote.model.requests).toEqual([]);
  });
});

test("a line of ssh's config is read however it is spaced, quoted and ended", () => {
  const names = fc.array(fc.stringMatching(/^[\w.é-]{1,8}$/), { minLength: 1, maxLength: 4 });
  const pick = fc.constantFrom;
  const styles = fc.tuple(
    pick("Host", "\ufeffHOST", "\thost"),
    pick(" ", "=", " =\t"),
    pick("", '"'),
    pick("", "\r", " # a b"),
  );
  const property = fc.property(names, styles, (hosts, [keyword, gap, quote, end]) => {
    expect(wordsOf(keyword + gap + hosts.map((name) => quote + name + quote).join(" ") + end)).toEqual([
      "host",
      ...hosts,
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test("a preview is only ever of loopback", () => {
  const given = ["3000", ":3000", "127.0.0.1:3000", "http://0.0.0.0:3000", " http://[::1]:3000/ "];
  expect(new Set(given.map((text) => previewUrl(text).href))).toEqual(new Set(["http://localhost:3000/"]));
  for (const text of [
    "",
    "example.invalid",
    "localhost.example.invalid",
    "localhost@example.invalid",
    "javascript:1",
    "file:///etc/hostname",
    "1",
  ])
    expect(() => previewUrl(text)).toThrow("Give the port");
});
