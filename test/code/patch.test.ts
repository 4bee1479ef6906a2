import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { Box, until } from "../lib/box.ts";
import { call } from "../lib/model.ts";

const edit = (path, old_str = "old", new_str = "new") => ({ path, old_str, new_str });
const preview = (...edits) => call("patch_files", { action: "preview", edits });
const apply =
  (before = () => {}, more = {}) =>
  ({ results }) => {
    before();
    return call("patch_files", { action: "apply", preview_id: /patch-\w+/.exec(results[0])[0], ...more });
  };
const FILES = { "a.ts": "\ufeffold one\r\ntwo\r\n", "src/b.sh": "old\n" };
const unchanged = (box) => expect([box.read("a.ts"), box.read("src/b.sh")]).toEqual(Object.values(FILES));

test("a preview writes nothing, and its id applies every edit in order", async () => {
  const box = new Box({ files: FILES });
  chmodSync(box.path("src/b.sh"), 0o755);
  box.model.reply(
    preview(edit("a.ts"), edit("src/b.sh"), edit("./a.ts", "new one\ntwo", "1\n2")),
    apply(() => unchanged(box)),
  );
  await box.sui(["--mode", "edits", "Do it."]);
  const [shown, applied] = box.model.last.results;
  expect(shown).toMatch(/\+\+\+ b\/src\/b.sh\n.*-old\n\+new\n\[3 edits in 2 files, \+3 -3/s);
  expect(applied).toBe("Patched a.ts (+2 -2), src/b.sh (+1 -1).");
  expect([box.read("a.ts"), box.read("src/b.sh")]).toEqual(["\ufeff1\r\n2\r\n", "new\n"]);
  expect(statSync(box.path("src/b.sh")).mode & 0o777).toBe(0o755);
});

test("applying needs approval, and previewing does not", async () => {
  const box = new Box({ files: FILES });
  box.model.reply(preview(edit("a.ts"), edit("src/b.sh")), apply());
  expect((await box.sui(["Do it."])).exit).toBe(4);
  expect(box.model.last.results[1]).toContain("needs approval");
  unchanged(box);
});

test("it refuses a changed file, other edits and an unknown id", async () => {
  const box = new Box({ files: { ...FILES, c: "old" } });
  box.model.reply(
    preview(edit("a.ts"), edit("c")),
    apply(undefined, { edits: [edit("a.ts")] }),
    apply(undefined, { preview_id: "patch-0" }),
    apply(() => box.write("c", "old, and the user's")),
  );
  await box.sui(["--yolo", "Do it."]);
  const [, other, unknown, stale] = box.model.last.results;
  expect(other).toContain("not the ones that were previewed");
  expect(unknown).toContain("give the preview_id");
  expect(stale).toContain("c has changed since the preview");
  unchanged(box);
});

test("a bad edit is named, and gets no id", async () => {
  const box = new Box({ files: FILES, config: '[approval]\ndeny = ["read(src)"]' });
  box.sh("ln a.ts twin.ts");
  const patches = [
    [edit("a.ts"), edit("a.ts")],
    [edit("none")],
    [edit("a.ts"), edit("twin.ts")],
    [edit("src/b.sh")],
    [],
  ];
  const { results } = await box.tools(patches.map((edits) => ["patch_files", { action: "preview", edits }]));
  const causes = ["Edit 2, in a.ts: old_str is not", "none does not exist", "hard links", "deny rule", "needs edits"];
  expect(results).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test("a link is refused, with the real path to use", async () => {
  const box = new Box({ files: FILES });
  box.sh("ln -s a.ts link.ts; ln -s src linked; ln -s a.ts .env");
  const paths = ["link.ts", "linked/b.sh", `${box.cwd}/linked/../a.ts`, ".env"];
  const calls = paths.map((path) => ["patch_files", { action: "preview", edits: [edit(path)] }]);
  const { results } = await box.tools(calls, []);
  expect(results.slice(0, 3).map((text) => text.split("real path: ")[1])).toEqual(["a.ts", "src/b.sh", "a.ts"]);
  expect(results[3]).toContain("needs approval");
});

test("only a diff that is shown whole gets an id", async () => {
  const box = new Box({ files: { ...FILES, wide: `${"x".repeat(20_000)} old`, many: "old\n".repeat(2000) } });
  const patches = [edit("a.ts", "old", "é".repeat(6000)), { ...edit("many"), replace_all: true }, edit("wide")];
  const { results } = await box.tools(patches.map((one) => ["patch_files", { action: "preview", edits: [one] }]));
  expect(results[0]).toEndWith("so it gets no preview_id. Split the patch.");
  expect(results[1]).toMatch(
    /^@@ many, every match\n-old\n\+new\n\[1 edit in 1 file, \+2000 -2000.*preview_id: patch-/,
  );
  expect(results[2]).toMatch(/^@@ wide\n-old\n\+new\n\[1 edit in 1 file.*preview_id: patch-/);
});

test("the lines around an edit give away no part of a private key", async () => {
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
  const end = "-----END PRIVATE KEY-----";
  const box = new Box({
    files: { k: `-----BEGIN ${"PRIVATE"} KEY-----\n${`${body}\n`.repeat(5)}${end}\nold\nlast\n` },
  });
  box.model.reply(preview(edit("k")), apply(), preview(edit("k", `one\ntwo\n${end}`)));
  await box.sui(["--yolo", "Do it."]);
  const [diff, , miss] = box.model.last.results;
  expect(diff).toContain(`\n \n ${end}\n-old\n+new\n last\n`);
  expect(miss).toContain(`7\t${end}`);
  expect(JSON.stringify(box.journal())).not.toContain(body);
  expect(box.read("k")).toEndWith(`${body}\n${end}\nnew\nlast\n`);
});

const NAMES = Array.from({ length: 200 }, (_, i) => `f${i}`);
const states = (box) => new Set(NAMES.map(box.read));
const undoScripts = (box) => [...new Bun.Glob("workspaces/*/patch/undo").scanSync({ cwd: box.state, absolute: true })];

/** sui, frozen after it has written the first file of a patch and before the last. */
async function halfWay() {
  for (;;) {
    const box = new Box({ files: Object.fromEntries(NAMES.map((name) => [name, "old"])) });
    box.model.reply(preview(...NAMES.map((name) => edit(name))), apply());
    const sui = box.start(["--yolo", "Do it."]);
    while (box.read("f0") === "old" && sui.child.exitCode === null) await new Promise(setImmediate);
    sui.child.kill("SIGSTOP");
    if (sui.child.exitCode === null)
      await until(() => box.sh(`ps -o stat= -p ${sui.child.pid} || echo T`).includes("T"));
    expect(box.read("f0")).toBe("new");
    if (box.read("f190") === "old") return { box, ...sui };
  }
}

test("a write that fails takes back the ones before it", async () => {
  const { box, child, done } = await halfWay();
  box.sh("rm f199; mkdir f199");
  child.kill("SIGCONT");
  await done;
  const result = box.model.last.results[1];
  expect(result).toContain("The patch was not applied");
  expect(box.read(/before the patch is in (.*)\)/.exec(result)[1])).toBe("old");
  expect(new Set(NAMES.slice(0, -1).map(box.read))).toEqual(new Set(["old"]));
});

test("after kill -9 no file stays changed", async () => {
  const { box, child } = await halfWay();
  child.kill("SIGKILL");
  await until(() => undoScripts(box).length === 0);
  expect(states(box)).toEqual(new Set(["old"]));
  expect(readdirSync(box.cwd).sort()).toEqual(NAMES.toSorted());
});

test("a file that the guardian had to leave is named in the next turn", async () => {
  const { box, child } = await halfWay();
  box.write("f0", "the user's");
  child.kill("SIGKILL");
  await until(() => undoScripts(box).length === 0);
  await box.sui(["Look around."]);
  expect(box.model.last.text).toMatch(/left as they are: \S+f0 \(its text from before/);
});

test("if the guardian dies too, the next turn takes the patch back, and spares later work", async () => {
  const { box, child, done } = await halfWay();
  const [script] = undoScripts(box);
  process.kill(Number(box.sh(`pgrep -P ${child.pid} -f sui-guardian`)), "SIGKILL");
  child.kill("SIGKILL");
  await done;
  expect(states(box).size).toBe(2);
  box.write("f199", "the user's");
  await box.sui(["Look around."]);
  expect(box.model.last.text).toMatch(/A patch was cut by a crash.*f199/);
  expect(states(box)).toEqual(new Set(["old", "the user's"]));
  expect(existsSync(script)).toBe(false);
});
