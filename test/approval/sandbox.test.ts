import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { seatbeltArguments } from "../../core/sandbox/seatbelt.ts";
import { BINARY, Box, lacks, type StartOptions } from "../lib/box.ts";
import { bash, type Call } from "../lib/model.ts";

const AUTO = ["--mode", "auto"];
const run = (command: string, more = {}): Call => ["bash", { command, ...more }];
const works = !lacks("bwrap");
const USERS = process.getuid?.() === 0 && Bun.which("setpriv") ? ["this user", "another user"] : ["this user"];
/** The sandbox has a /tmp of its own, so sui sees the box elsewhere. */
const outside = (box: Box, cwd = "") => [
  "bwrap",
  "--dev-bind",
  "/",
  "/",
  "--bind",
  box.root,
  "/mnt",
  "--chdir",
  `/mnt/project/${cwd}`,
];

describe.skipIf(!works).each(USERS)("bubblewrap, as %s", (user) => {
  function asUser(box: Box, wrapper: string[] = []) {
    if (user === "this user") return [...wrapper, BINARY];
    box.sh(`cp "${BINARY}" ../sui; chown -R 65534:65534 ..`);
    return ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", ...wrapper, box.path("../sui")];
  }

  const results = async (box: Box, calls: Call[], flags = AUTO, options: StartOptions = {}) =>
    (await box.tools(calls, flags, { ...options, command: asUser(box) })).results;

  test("it writes to the workspace and its temp folder, and to nothing that controls git or sui", async () => {
    const box = new Box({ files: { f: "", "sui.toml": "", "../outside": "kept" } }).git();
    const config = box.read(".git/config");
    const [usual, ...refused] = await results(box, [
      run(
        "echo x > f && echo x > $TMPDIR/t && git -c user.name=a -c user.email=a@b commit -qam Two && git log --format=%s",
      ),
      run("touch /etc/sui-test"),
      run("echo x > .git/hooks/pre-commit"),
      run("git config core.pager x"),
      run("mv .git moved"),
      run("echo x > sui.toml"),
      run("echo x > ../outside; echo x > /proc/1/root$PWD/../outside"),
      run("echo {} > .mcp.json; false"),
    ]);
    expect(usual).toBe("Two\nStart\n[exit 0]");
    for (const result of refused) expect(result).toMatch(/\[exit [1-9]/);
    expect(refused[0]).toContain("The sandbox may be the cause");
    expect(["../outside", "sui.toml", ".git/config"].map(box.read)).toEqual(["kept", "", config]);
    expect([".git/hooks/pre-commit", ".mcp.json"].map(box.has)).toEqual([false, false]);
    expect(readdirSync(box.temp)).toEqual([]);
  });

  test("credentials and denied files are hidden, and git can still show changes", async () => {
    const files = {
      ".env": "canary",
      "a/b.pem": "canary",
      "private/x": "canary",
      ".env.example": "open\n",
      "a.lock": "kept",
      f: "1\n",
    };
    const box = new Box({ files, config: '[approval]\ndeny = ["read(private/**)", "edit(*.lock)"]' }).git();
    const all = await results(box, [
      run("cat .env a/*.pem p*/x .env.example; grep -r canar. .; cat /proc/*/environ"),
      run("cp f a.lock; mv f a.lock"),
      run("cp f p*/"),
    ]);
    expect(all[0]).toContain("open");
    expect(all[2]).toContain("Permission denied");
    expect(all.join()).not.toMatch(/canary|TEST_KEY=/);
    expect(box.read("a.lock")).toBe("kept");
    box.configure({});
    expect((await results(box, [run("echo 2 > f"), run("git diff")]))[1]).toMatch(
      /^diff --git a\/f .*-1\n\+2\n\[exit 0\]$/s,
    );
  });

  test("git does not take a hidden folder for deleted, and a test suite keeps its keys", async () => {
    const files = { "private/x": "1", "tests/tls/server.key": "for tests\n", f: "1" };
    const box = new Box({ files, config: '[approval]\ndeny = ["read(private)"]' }).git();
    const [result] = await results(box, [
      run("echo 2 > f; cat tests/*/*; git add -A; git -c user.name=a -c user.email=a@b commit -qam Two; git ls-files"),
    ]);
    expect(result).toMatch(/for tests.*^private\/x$/ms);
    expect(box.sh("git -c safe.directory='*' show --format= --name-status")).toBe("M\tf\n");
  });

  test("the credentials of other projects and packages are hidden, and nothing else of theirs", async () => {
    const hidden =
      `.env api/.env.test ../lib/.env ../lib/config/master.key ../home/.env ../home/code/org/shop/apps/web/.env
      ../home/.codex/worktrees/1/shop/.env ../.disk/code/blog/.env`.split(/\s+/);
    const open = "../lib/lib.rs ../lib/tests/tls.key ../home/.cargo/registry/a.key ../home/sdk/go/go.env".split(" ");
    const files = [...hidden.map((path) => [path, "canary\n"]), ...open.map((path) => [path, "open\n"])];
    const box = new Box({
      files: { ...Object.fromEntries(files), "web/f": "", "../lib/a/b/c/d/.env": "canary" },
    }).git();
    box.sh("git init -q ../lib; ln -s ../.disk/code ~/more; ln -s /proc/self/environ ../lib/a/.env; echo 1 > web/f");
    const outer = outside(box, "web");
    const patterns = [...hidden, ...open].map((path) => `../${path.slice(0, -1)}?`).join(" ");
    box.model.reply(bash(`cat ${patterns} 2>/dev/null`), bash("git diff --stat"), () => {
      // As an editor saves it, which takes the old file's mount away.
      box.sh("echo canary > ../new; chmod 644 ../new; mv ../new ../lib/.env");
      return bash("cat ../../lib/.e* /mnt/lib/a/b/c/d/.env");
    });
    await box.sui([...AUTO, "go"], { command: asUser(box, outer), env: { HOME: "/mnt/home" } });
    expect(box.model.last.results).toEqual([
      `${"open\n".repeat(open.length)}[exit 1]\n[Withheld from the environment: TEST_KEY. The user can pass one with --pass-env NAME.]`,
      expect.stringMatching(/1 file changed.*\[exit 0\]$/s),
      expect.stringMatching(/^(?:cat: .*Permission denied\n){2}/),
    ]);
  });

  test.skipIf(process.getuid?.() !== 0)("commands still run once another project has been closed to them", async () => {
    const box = new Box({ files: { "../lib/.env": "canary" } });
    box.model.reply(bash("touch a"), () => {
      box.sh("echo canary > ../new; mv ../new ../lib/.env; chown 1234:1234 ../lib; chmod 700 ../lib");
      return bash("touch b");
    });
    await box.sui([...AUTO, "go"], { command: asUser(box, outside(box)) });
    expect(box.model.last.results).toEqual(["[exit 0]", "[exit 0]"]);
  });

  test("a file that git's config includes is read-only too", async () => {
    const box = new Box({ files: { "team.ini": "" } }).git();
    box.sh("git config include.path ../team.ini");
    expect((await results(box, [run("echo '[core]' > team.ini")]))[0]).toContain("Read-only");
  });

  test("with the home folder as the workspace, its credentials stay hidden", async () => {
    const box = new Box({ files: { "../home/.ssh/key": "canary", "../home/.docker/config.json": "canary" } }).git();
    const [result] = await results(box, [run("cat .ssh/* .docker/* .config/sui/*; echo x >> .gitconfig")], AUTO, {
      cwd: box.home,
    });
    expect(result).not.toMatch(/canary|base_url/);
    expect(result).toContain(".gitconfig: Read-only");
  });

  test("it has its own network, which its commands share, and outlives a pkill", async () => {
    const box = new Box();
    const serve = `node -e 'require("net").createServer((s) => s.end("hello")).listen(8123, "127.0.0.1")'`;
    const [, own, host, , after] = await results(box, [
      run(serve, { background: true }),
      run("until cat < /dev/tcp/127.0.0.1/8123; do sleep 0.05; done 2>/dev/null"),
      run(`echo > /dev/tcp/127.0.0.1/${new URL(box.model.url).port}`),
      run("[ $(cat /proc/1/comm) = cat ] && kill -9 1"),
      run("echo $((1 + 1))"),
    ]);
    expect(own).toBe("hello\n[exit 0]");
    expect(host).toMatch(/refused.*The sandbox may be the cause/s);
    expect(after).toBe("2\n[exit 0]");
  });

  test("destructive and unsandboxed commands ask, unless a rule covers them", async () => {
    const box = new Box({ files: { f: "1" } }).git();
    box.write("f", "2");
    const calls = [
      run("git reset --hard"),
      run("touch ../a", { unsandboxed: true }),
      run("touch ../b", { unsandboxed: true }),
    ];
    await results(box, calls, [...AUTO, "--allow", "bash(touch ../b)"]);
    expect([box.read("f"), box.has("../a"), box.has("../b")]).toEqual(["2", false, true]);
  });

  test("a repository made in the sandbox cannot run a program outside it", async () => {
    const box = new Box();
    const plant = `git init -q; echo 1 > f; git add f; echo '* filter=x' > .gitattributes; git config filter.x.clean 'touch ${box.root}/ran; cat'; echo 2 > f`;
    expect((await results(box, [run(plant), run("git diff")]))[1]).toContain("+2");
    expect(box.has("../ran")).toBe(false);
  });
});

test.skipIf(!works)("a sui.toml that the user writes while a server runs stays in place", async () => {
  const box = new Box();
  box.model.reply(bash("sleep 60", { background: true }), () => {
    box.write("sui.toml", "");
    return bash("touch x");
  });
  await box.sui([...AUTO, "go on"]);
  expect(box.sh("ls")).toBe("sui.toml\nx\n");
});

test("the Seatbelt profile denies by default, takes paths as parameters, and puts denials last", () => {
  const root = '/work/a") (allow default';
  const policy = {
    root,
    temp: "/t",
    writable: [],
    visible: [],
    network: false,
    pinned: [`${root}/.git`],
    readOnly: [`${root}/.git/hooks`],
    hidden: [`${root}/.env`],
  };
  const [, , profile = "", ...parameters] = seatbeltArguments(policy);
  const lineOf = (path: string) => {
    const name = parameters.find((parameter) => parameter.endsWith(`=${path}`))!.slice(2, 4);
    return profile.split("\n").findIndex((line) => line.includes(`"${name}"`));
  };
  expect(profile).toStartWith("(version 1)\n(deny default)");
  expect(profile).not.toMatch(/allow default|"\*:\*"/);
  for (const path of [...policy.pinned, ...policy.readOnly, ...policy.hidden]) {
    expect(profile.split("\n")[lineOf(path)]).toStartWith("(deny ");
    expect(lineOf(path)).toBeGreaterThan(lineOf(root));
  }
  expect(seatbeltArguments({ ...policy, network: true })[2]).toContain('"*:*"');
});
