import { expect, test } from "bun:test";
import { chmodSync, readlinkSync, statSync } from "node:fs";
import { Box, until } from "../lib/box.ts";
import { bash, call, type Script } from "../lib/model.ts";
import { KEYS, Tui } from "./lib.ts";

const edit = (path, old_str, new_str) => call("edit_file", { path, old_str, new_str });
const open = (box: Box, args: string[] = []) => Tui.open(box, { args: ["--yolo", ...args], cols: 110, rows: 46 });
let turns = 0;

async function turn(tui: Tui, box: Box, ...steps: Script[]) {
  const name = `task ${++turns}`;
  box.model.reply(...steps, `did ${name}`);
  tui.send(name);
  await tui.see(new RegExp(`did ${name}\\b.*Finished`, "s"));
}

test("edits are undone and redone unasked, outside git and with secrets in them, and the model is told", async () => {
  const secret = `ghp_${"a1".repeat(18)}`;
  const box = new Box({ files: { "a.txt": `\ufeffone\r\n${secret}\r\n` } });
  const before = box.bytes("a.txt");
  const tui = await open(box);
  await turn(tui, box, edit("a.txt", "one", "two"), call("write_file", { path: "new/deep/b.txt", content: "b" }));
  const after = box.bytes("a.txt");
  tui.send("/undo");
  await tui.see("Undid");
  expect([box.bytes("a.txt"), box.has("new")]).toEqual([before, false]);
  await turn(tui, box);
  expect(box.model.last.text).toMatch(/user undid the file changes.*a\.txt/);
  tui.send("/redo");
  await tui.see("Redid");
  expect([box.bytes("a.txt"), box.read("new/deep/b.txt")]).toEqual([after, "b"]);
  expect(JSON.stringify(box.journal())).not.toContain(secret);
  tui.send("/redo");
  await tui.see("nothing to redo");
});

test("what commands changed is listed first, and comes back without a write to the repository", async () => {
  const box = new Box({
    files: { "clean.txt": "clean\n", "dirty é.txt": "1\n", "run.sh": "x\n", "staged.txt": "1\n" },
  });
  chmodSync(box.path("run.sh"), 0o755);
  box.sh("ln -s clean.txt link");
  box
    .git()
    .sh(
      "echo s > clean.txt; git stash -q; echo mine > 'dirty é.txt'; echo 2 > staged.txt; git add staged.txt; printf '\\0\\1' > loose.bin",
    );
  const repository = () => box.sh("find .git -type f | sort | xargs cksum");
  const before = repository();
  const tui = await open(box);
  await turn(
    tui,
    box,
    bash("echo x > clean.txt; echo x > 'dirty é.txt'; rm run.sh loose.bin link; mkdir d; echo x > d/made"),
  );
  await tui.see(/Changed while commands ran: .*clean\.txt/);
  tui.send("/undo");
  await tui.see(/\? restore clean\.txt.*\? delete d\/made/s);
  tui.type(KEYS.enter);
  tui.type("n");
  await tui.gone("? delete");
  expect(box.read("clean.txt")).toBe("x\n");
  tui.send("/undo");
  await tui.see("Undo 6 files");
  tui.type("y");
  await tui.see("Undid");
  expect(["clean.txt", "dirty é.txt", "loose.bin", "staged.txt"].map(box.read)).toEqual([
    "clean\n",
    "mine\n",
    "\0\x01",
    "2\n",
  ]);
  expect([statSync(box.path("run.sh")).mode & 0o100, readlinkSync(box.path("link")), box.has("d")]).toEqual([
    0o100,
    "clean.txt",
    false,
  ]);
  expect(repository()).toBe(before);
});

test("an edit of the user's is never overwritten unasked, and redo brings it back", async () => {
  const box = new Box({ files: { "a.txt": "a\n", "b.txt": "b\n" } });
  const tui = await open(box);
  await turn(tui, box, edit("a.txt", "a", "A"), edit("b.txt", "b", "B"));
  box.write("a.txt", "mine\n");
  tui.send("/undo");
  await tui.see("? restore a.txt (changed since the turn)");
  tui.type("o");
  await tui.see("Undid");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["mine\n", "b\n"]);
  tui.send("/redo");
  await tui.see("changed since the undo");
  tui.type("o");
  await tui.see("Redid");
  tui.send("/undo");
  await tui.see("Undo 2 files");
  tui.type("y");
  await until(() => box.read("a.txt") === "a\n" && tui.screen.split("Undid").length === 3);
  tui.send("/redo");
  await until(() => box.read("a.txt") === "mine\n");
});

test.each(["no repository", "a repository that ignores it"])(
  "commands are undone in a folder with %s",
  async (kind) => {
    const box = new Box({
      files: { "a.txt": "a\n", "src/b.txt": "b\n", ".ignore": "data/\n", "data/x": "precious", "lib/l.txt": "l\n" },
    });
    box.sh(
      "mkdir empty; cd lib; git init -q; git add -A; git -c user.name=T -c user.email=t@example.invalid commit -qm L",
    );
    if (kind !== "no repository") box.sh("git init -q ..; echo '*' > ../.gitignore");
    const tree = () => box.sh("find . -type f | sort | xargs cksum");
    const before = tree();
    const tui = await open(box);
    await turn(tui, box, bash("echo x > a.txt; mv src moved; rm .ignore; echo x > empty/new; echo x > lib/l.txt"));
    tui.send("/undo");
    await tui.see("Undo 6 files");
    tui.type("y");
    await tui.see("Undid");
    expect(tree()).toBe(before);
  },
);

test.each(["true", "git init -q"])(
  "in the home folder, undo leaves sui's own state alone, after `%s`",
  async (setup) => {
    const box = new Box();
    box.sh(`cd ~; echo a > a.txt; ${setup}`);
    const tui = await Tui.open(box, { args: ["--yolo"], cwd: box.home });
    await turn(tui, box, bash("echo b > a.txt"));
    tui.send("/undo");
    await tui.see(/Undo \d+ file/);
    expect(tui.screen).toContain("Undo 1 file ");
  },
);

test("undo does not delete the files of an inner repository whose .git a command removed", async () => {
  const box = new Box({ files: { "a.txt": "a\n" } }).git();
  box.sh("git init -q lib; echo l > lib/l.txt; git -C lib add -A; git -C lib commit -qm L");
  const tui = await open(box);
  await turn(tui, box, bash("rm -rf lib/.git; echo b > a.txt"));
  tui.send("/undo");
  await tui.see("Undo 2 files");
  tui.type("y");
  await tui.see(/Undid.*lib\/.git was not restored/s);
  expect(["a.txt", "lib/l.txt"].map(box.read)).toEqual(["a\n", "l\n"]);
});

test("undo says that it leaves a repository that a command made, ignored or not", async () => {
  const box = new Box({ files: { "a.txt": "a\n", ".gitignore": "ext\n" } }).git();
  box.sh("git init -q ext/old");
  const tui = await open(box);
  await turn(tui, box, bash("git init -q lib; git init -q ext/new; echo l > lib/l.txt; echo b > a.txt"));
  tui.send("/undo");
  await tui.see("Undo 3 files");
  tui.type("y");
  await tui.see(/Undid.*lib was not deleted.*ext\/new was not deleted/s);
  expect(["a.txt", "lib/l.txt"].map(box.read)).toEqual(["a\n", "l\n"]);
});

test("undo looks into a repository that was added without .gitmodules", async () => {
  const box = new Box().git();
  box.sh(
    "git init -q lib; echo l > lib/l.txt; git -C lib add -A; git -C lib commit -qm L; git add lib; git commit -qm Lib",
  );
  const tui = await open(box);
  await turn(tui, box, bash("echo x > lib/l.txt"));
  tui.send("/undo");
  await tui.see("Undo 1 file ");
  tui.type("y");
  await tui.see("Undid");
  expect(box.read("lib/l.txt")).toBe("l\n");
});

test("where there is no snapshot, undo says that what commands did stays", async () => {
  const box = new Box({ files: { "a.txt": "a\n" } });
  box.sh("touch {1..5000}");
  const tui = await open(box);
  await turn(tui, box, edit("a.txt", "a", "b"), bash("rm 1"));
  tui.send("/undo");
  await tui.see(/Undid.*what commands changed stays/s);
  expect([box.read("a.txt"), box.has("1")]).toEqual(["a\n", false]);
});

test("undo brings back the very bytes that an edit found, although a command ran after it", async () => {
  const box = new Box({ files: { ".gitattributes": "* text=auto\n", "crlf.txt": "a\r\n", "b.txt": "b\n" } }).git();
  const tui = await open(box);
  await turn(tui, box, edit("crlf.txt", "a", "A"), bash("touch ../ran"));
  tui.send("/undo");
  await tui.see("Undid");
  expect(box.read("crlf.txt")).toBe("a\r\n");
});

test("an edit can be undone in a file too large for the snapshot, after a command too", async () => {
  const box = new Box().git();
  const text = `first\n${`${"x".repeat(1023)}\n`.repeat(17 << 10)}`;
  box.write("big.txt", text);
  const tui = await open(box);
  await turn(tui, box, bash("touch ../ran"), edit("big.txt", "first", "second"));
  tui.send("/undo");
  await tui.see("Undid");
  expect(box.read("big.txt") === text).toBe(true);
});

test("words typed after /undo confirm nothing, and are kept as the draft", async () => {
  const box = new Box({ files: { "a.txt": "a\n" } }).git();
  const tui = await open(box);
  await turn(tui, box, bash("echo b > a.txt"));
  tui.type("/undo\ryou may try");
  await tui.see("? restore a.txt");
  tui.type(KEYS.esc);
  await tui.see("│ ❯ you may try");
  expect(box.read("a.txt")).toBe("b\n");
});

test("ignored files survive an undo, also when the turn removed their rule", async () => {
  const box = new Box({ files: { "a.txt": "a\n" } }).git();
  box.write(".gitignore", "data/\n");
  box.write("data/x", "precious");
  box.write("data/y", "y");
  const tui = await open(box);
  await turn(tui, box, bash("rm .gitignore; echo b >> a.txt"), edit("data/y", "y", "z"), edit("a.txt", "a", "c"));
  tui.send("/undo");
  await tui.see("Undo 3 files");
  tui.type("y");
  await tui.see("Undid");
  expect([".gitignore", "data/x", "data/y", "a.txt"].map(box.read)).toEqual(["data/\n", "precious", "y", "a\n"]);
});

test("ignored files that a command destroyed come back, and undo says what does not", async () => {
  const files = { ".gitignore": ".env\nlocal*\ndata\nnode_modules\n", "private.txt": "denied-text\n" };
  const box = new Box({ files, config: '[approval]\ndeny = ["read(private.txt)"]' }).git();
  box.sh(
    "echo A=mine > .env; mkdir -p local/a data node_modules; echo unshared > local/a/n.md; touch node_modules/x data/{1..600}",
  );
  const tui = await open(box);
  await turn(tui, box, bash("git clean -qfdx; echo A= > .env; echo new | tee p*.txt local.db"));
  tui.send("/undo");
  await tui.see("Undo 5 files");
  tui.type("y");
  await tui.see(/Undid.*build\s+output.*data was not restored/s);
  expect([".env", "local/a/n.md", "private.txt"].map(box.read)).toEqual(["A=mine\n", "unshared\n", "denied-text\n"]);
  expect(["local.db", "node_modules"].map(box.has)).toEqual([false, false]);
  expect(JSON.stringify(box.journal())).not.toMatch(/A=mine|unshared|denied-text/);
});

test("a snapshot runs no filter of a repository's own, and restores no file in its stored form", async () => {
  const box = new Box({ files: { ".gitattributes": "*.x filter=x\n", "a.x": "abc\n", "b.txt": "b\n" } });
  const filter = `touch ${box.root}/ran; tr a-z n-za-m`;
  box.sh(`git init -q; git config filter.x.clean '${filter}'; git config filter.x.smudge '${filter}'`);
  box.git().sh("touch -d '1 hour ago' a.x; git update-index --refresh; rm ../ran");
  const tui = await open(box);
  await turn(tui, box, bash("echo xyz > a.x; echo c > b.txt"));
  tui.send("/undo");
  await tui.see("Undo 2 files");
  tui.type("y");
  await tui.see("Undid");
  expect([box.has("../ran"), box.read("b.txt")]).toEqual([false, "b\n"]);
  await tui.see("a.x was not restored");
  expect(box.read("a.x")).toBe("xyz\n");
});

test("after kill -9 in a turn, a submodule is intact and the turn can be undone", async () => {
  const box = new Box({ files: { "a.txt": "a\n" } }).git();
  box.sh("git init -q ../lib; echo lib > ../lib/l.txt; git -C ../lib add -A; git -C ../lib commit -qm L");
  box.sh("git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Lib");
  box.model.reply(bash("echo x > lib/l.txt; echo x > a.txt; git commit -qm Work a.txt; touch ../ran; sleep 60"));
  const first = await open(box);
  first.send("work");
  await until(() => box.has("../ran"));
  first.child.kill("SIGKILL");
  await first.child.exited;
  const tui = await open(box);
  await tui.see(/Going on with the turn.*Finished/s);
  tui.send("/undo");
  await tui.see("Undo 2 files");
  tui.type("y");
  await tui.see("Undid");
  expect([box.read("a.txt"), box.read("lib/l.txt")]).toEqual(["a\n", "lib\n"]);
  expect([box.sh("git -C lib status -s"), box.sh("git status -s"), box.sh("git log -1 --format=%s")]).toEqual([
    "",
    " M a.txt\n",
    "Work\n",
  ]);
});

test("rewind forks the chat before a message, takes the files along, and keeps the old chat", async () => {
  const box = new Box({ files: { "a.txt": "0\n" } });
  const tui = await open(box);
  const first = turns + 1;
  for (const n of [1, 2, 3]) await turn(tui, box, edit("a.txt", `${n - 1}`, `${n}`));
  tui.send("/rewind");
  await tui.see("Rewind to before");
  tui.type(KEYS.down + KEYS.enter);
  await tui.see("Files have changed since");
  tui.type(KEYS.enter);
  await tui.see(new RegExp(`This is a fork.*│ ❯ task ${first + 1}`, "s"));
  expect(box.read("a.txt")).toBe("1\n");
  tui.send(" again");
  await tui.see("Done.");
  expect(box.model.last.text).toContain(`did task ${first}`);
  expect(box.model.last.text).not.toContain(`did task ${first + 1}`);
  expect(box.model.last.text).toEndWith(`task ${first + 1} again`);
  expect(box.runs().filter((run) => JSON.stringify(box.journal(run)).includes(`did task ${first + 2}`))).toHaveLength(
    1,
  );
  await tui.see(/Done\..*Finished/s);
  tui.send("/undo");
  await until(() => box.read("a.txt") === "0\n");
});

test("rewind works from a message that has long been folded", async () => {
  const box = new Box({ config: "[memory]\ntail_tokens = 500" });
  const tui = await open(box);
  const first = turns + 1;
  for (let i = 0; i < 6; i++) await turn(tui, box, bash(`seq ${i}000 ${i}300`));
  expect(box.journal().findLast(({ type }) => type === "fold").upTo).toBeGreaterThan(8);
  tui.send("/rewind");
  await tui.see("Rewind to before");
  tui.type(KEYS.up + KEYS.up + KEYS.enter);
  await tui.see("This is a fork");
  tui.send("!");
  await tui.see("Done.");
  expect(box.model.last.text).toContain(`task ${first}`);
  expect(box.model.last.text).not.toMatch(new RegExp(`task ${first + 2}|summary of [4-9]`));
});

test("a headless run takes no snapshots", async () => {
  const box = new Box({ files: { "a.txt": "a" } }).git();
  box.write("dirty.txt", "x");
  await box.tools([["bash", { command: "echo b > a.txt" }]]);
  expect(box.sh(`ls ${box.state}/runs/*`)).not.toContain("snapshots");
});
