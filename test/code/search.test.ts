import { expect, test } from "bun:test";
import fc from "fast-check";
import { globMatcher } from "../../tools/lib/code/glob.ts";
import { eachMatch, regexPattern } from "../../tools/lib/code/matcher.ts";
import { sift } from "../../tools/lib/code/sift.ts";
import { BINARY, Box, isRunning, KEY, until } from "../lib/box.ts";
import { call } from "../lib/model.ts";
import { detailsOf } from "./lib.ts";

const CART = `import { round } from "./money";

export class Cart {
  items = [];

  /** Adds up the items. */
  @cached
  checkout(): number {
    return round(this.items.length);
  }
}
`;
const FILES = {
  "src/cart.ts": CART,
  "src/app.ts": "cart.checkout();\ncart.checkout();\nexport function checkoutAll() {}\n",
  "test/cart.test.ts": "function checkout() {}\n",
  "README.md": "Call checkout.\n",
  ".gitignore": "out/\n",
  "out/cart.js": "function checkout() {}\n",
};

const code = (action, query, more = {}) => ["code_context", { action, query, ...more }];
const inventory = (action, query, more = {}) => ["inventory", { action, query, ...more }];
/** In the default mode, with nobody to ask. */
const ask = async (box, ...calls) => (await box.tools(calls, [])).results;

test("inventory lists files and symbols as they are now, best first, a page at a time", async () => {
  const box = new Box({ files: FILES }).git();
  box.write("src/new.py", "class Checkout:\n    pass\n");
  const [paged, globbed, symbols, member, inFile] = await ask(
    box,
    inventory("files", "", { limit: 2, offset: 1 }),
    inventory("files", "*.ts", { path: "src" }),
    inventory("symbols", "checkout"),
    inventory("symbols", "Cart.checkout"),
    inventory("symbols", undefined, { path: "src/cart.ts" }),
  );
  expect(paged).toBe("README.md\nsrc/app.ts\n[2 of 6 files. Go on with offset 3. By folder: src/ 3, test/ 1.]");
  expect(globbed).toBe("src/app.ts\nsrc/cart.ts\n[2 files.]");
  expect(symbols.split("\n")).toEqual([
    ...["src/cart.ts", "8-10 method Cart.checkout", "test/cart.test.ts", "1-1 function checkout"],
    ...["src/new.py", "1-2 class Checkout", "src/app.ts", "3-3 function checkoutAll"],
    "[4 symbols. Not covered: 2 in other languages.]",
  ]);
  expect(member).toStartWith("src/cart.ts\n8-10 method Cart.checkout\n[1 symbol.");
  expect(inFile).toBe("src/cart.ts\n3-11 class Cart\n8-10 method Cart.checkout\n[2 symbols.]");
});

test("a symbol is found by the qualified name that its language gives it", async () => {
  const files = {
    "a.rb": "module Shop\n  class Cart\n    def empty?\n    end\n  end\nend\n",
    "b.go": "package b\nfunc (s *Set) Parse() {}\nfunc (o *Other) Parse() {}\n",
    "util.ts": "export function clamp() {}\nclass Box {\n  #open() {}\n}\n",
    "other.ts": "function clamp() {}\n",
  };
  const rows = {
    "Cart#empty?": "a.rb\n3-4 method Cart.empty?",
    "Shop::Cart::empty?": "a.rb\n3-4 method Cart.empty?",
    "def empty?": "a.rb\n3-4 method Cart.empty?",
    "(*Set).Parse": "b.go\n2-2 method Set.Parse",
    "util.clamp()": "util.ts\n1-1 function clamp",
    "Box.#open": "util.ts\n3-3 method Box.#open",
  };
  const queries = [...Object.keys(rows), "pkg.Parse"];
  expect(await ask(new Box({ files }), ...queries.map((query) => inventory("symbols", query)))).toEqual([
    ...Object.values(rows).map((row) => `${row}\n[1 symbol.]`),
    "[0 symbols. Try Parse alone.]",
  ]);
});

test("search puts the definition first, and read gives it with its comment, class and imports", async () => {
  const [found, read, prose, past] = await ask(
    new Box({ files: FILES }),
    code("search", "checkout"),
    code("read", undefined, { path: "src/cart.ts", line: 9 }),
    code("read", undefined, { path: "README.md" }),
    code("read", undefined, { path: "README.md", line: 9 }),
  );
  expect(found).toMatch(/^src\/cart.ts:6-10 method Cart.checkout \(has checkout; sha256 \w{12}\)\n3\texport class/);
  expect(found).toEndWith("[4 of 4 matching files, of 5 searched.]");
  expect(read.split("\n").slice(1)).toEqual([1, 3, 6, 7, 8, 9, 10].map((n) => `${n}\t${CART.split("\n")[n - 1]}`));
  expect(prose).toContain("1\tCall checkout.\n[No definition holds this line");
  expect(past).toBe("README.md has only 1 line.");
});

test("search takes a question, a qualified name or a path", async () => {
  const queries = ["where is the checkout of a cart", "Cart::checkout()", "app.ts"];
  const results = await ask(new Box({ files: FILES }), ...queries.map((query) => code("search", query)));
  const firsts = results.map((text) => text.split(" (")[0]);
  expect(firsts).toEqual([
    "src/cart.ts:6-10 method Cart.checkout",
    "src/cart.ts:6-10 method Cart.checkout",
    "src/app.ts:1-3",
  ]);
});

test("exact and regex give every line, however the file was saved", async () => {
  const text = "one\ncafé(x)\nthree\n";
  const files = {
    bom: `\ufeff${text}`,
    crlf: text.replaceAll("\n", "\r\n"),
    nfd: text.normalize("NFD"),
    utf16: Buffer.from(`\ufeff${text}`, "utf16le"),
  };
  const [exact, lines, regex, narrow, bad] = await ask(
    new Box({ files }),
    code("exact", "café(x"),
    code("exact", "(x)\nthree", { glob: "crlf" }),
    code("regex", "(?i)^ON[[:alpha:]]$"),
    code("exact", "three", { glob: "!{bom,nfd}", context: 1, limit: 1 }),
    code("regex", "café(x"),
  );
  const each = (row) => `${Object.keys(files).join(`\n${row}\n`)}\n${row}\n[4 lines in 4 files of 4.]`;
  expect(exact.normalize()).toBe(each("2:café(x)"));
  expect(lines).toStartWith("crlf\n2:café(x)\n3-three\n[1 line");
  expect(regex).toBe(each("1:one"));
  expect(narrow).toStartWith("crlf\n2-café(x)\n3:three\n[2 lines in 2 files of 2. Shown: 1 in 1;");
  expect(bad).toContain('use action "exact"');
});

test("the probe that spares decoding a file never hides a match", () => {
  const atom = fc.constantFrom(
    ...String.raw`a b ab ba . \. \x61 \u0062 \b [ab] [|(] \( (a|b) (?:ab) (?!a) (?<n>b) | (ab|) (?:a(b|\.)) (?<=a|b)a`.split(
      " ",
    ),
  );
  const piece = fc.tuple(atom, fc.constantFrom("", "", "?", "*", "+", "{0,2}", "+?")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), fc.stringMatching(/^[ab.(]{0,6}$/), (pieces, text) => {
      fc.pre(!/(^|\||\\b)[?*+{]|<n>.*<n>/.test(pieces.join("")));
      const { regex, probes } = regexPattern(pieces.join(""));
      if (regex.test(text)) expect(probes.filter((probe) => text.includes(probe))).not.toBeEmpty();
    }),
    { seed: 2, numRuns: 5000 },
  );
});

test("a file that is decoded only around its probes counts as it does whole", () => {
  const box = new Box();
  const line = fc.constantFrom("", "ab", "AB cd", "é cd\r", "x".repeat(700), `${"y".repeat(1100)}ab`, "\x7fab_");
  const query = fc.constantFrom("ab", "(?i)ab", "^ab$", "ab|cd$", "(ab|é) ", "b_", "^$", String.raw`\bcd`);
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: "max" }), query, (lines, source) => {
      box.write("f", lines.map((one) => `${one}\n`).join(""));
      const pattern = regexPattern(source);
      const { hits } = sift(box.cwd, { paths: ["f"], patterns: [pattern] });
      const matching = lines.filter((one) => one.replace("\r", "").search(pattern.regex) !== -1);
      expect(hits[0]?.counts[0] ?? 0).toBe(matching.length);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("a pattern finds the lines that it would find one at a time, whatever their endings", () => {
  const atom = fc.constantFrom(...String.raw`a b \s \s* \s+ [^a] [^-b]* [\sb]+ \W . .* ^ $ | b? \b`.split(" "));
  const lines = fc.array(fc.stringMatching(/^[ab -]{0,3}$/), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(
      fc.array(atom, { minLength: 1, maxLength: 4 }),
      lines,
      fc.constantFrom("\n", "\r\n"),
      (atoms, all, end) => {
        const text = all.join(end) + end;
        const found = [];
        eachMatch(
          text,
          regexPattern(atoms.join("")),
          true,
          (at) => found.push(text.slice(0, at).split("\n").length) > 0,
        );
        expect(found).toEqual(all.flatMap((line, i) => (new RegExp(atoms.join("")).test(line) ? i + 1 : [])));
      },
    ),
    { seed: 3, numRuns: 5000 },
  );
});

test("a pattern spans lines only if it asks to, and one in grep's dialect gets a hint", async () => {
  const queries = ["^\\s*def ", "\\):\\n\\s+pass", "(?s)os.*def", "def\\|class"];
  const box = new Box({ files: { m: "import os\r\n\r\ndef f():\n  pass\n" } });
  const [indented, broken, dotAll, dialect] = await ask(box, ...queries.map((query) => code("regex", query)));
  expect(indented).toStartWith("m\n3:def f():\n[1 line");
  expect(broken).toStartWith("m\n3:def f():\n4-  pass\n[1 line");
  expect(dotAll).toStartWith("m\n1:import os\n2-\n3-def f():\n[1 line");
  expect(dialect).toContain("are plain characters");
});

test("context gives way to the match, and an empty result is no proof", async () => {
  const filler = `${"x".repeat(60)}\n`.repeat(60);
  const box = new Box({ files: { ...FILES, long: `${filler}needle\n${filler}` } });
  const [tight, none] = await ask(box, code("exact", "needle", { context: 50, max_bytes: 1024 }), code("exact", "zz"));
  expect(tight).toMatch(/\n60-x+\n61:needle\n62-x+\n.*\[1 line in 1 file of 6\.\]$/s);
  expect(none).toContain("Ignored files count only where path names them.");
});

test("read keeps decorators and attributes of several lines, and is silent on errors elsewhere", async () => {
  const files = {
    "a.py": "@route(\n  '/',\n)\ndef f():\n  pass\n\n\nx = 1\ndef (((\n",
    "a.rs": "#[derive(\n  Debug,\n)]\nstruct A {\n}\n",
    "a.ts": "@Component({\n  a: 1,\n})\nexport class A {\n}\n",
  };
  const reads = Object.keys(files).map((path) => code("read", undefined, { path, line: 2 }));
  for (const text of await ask(new Box({ files }), ...reads))
    expect(text).toMatch(/^a\.\w+:1-5 \w+ [fA] .*\n5\t[^\n]+$/s);
});

test("a glob may be a folder, a list or anchored, and one that matches no file says so", async () => {
  const box = new Box({ files: { "src/a.ts": "x", "lib/src/b.py": "x", "C.MD": "x" } });
  const globs = ["src", "/src/*", "*.ts, *.{py,go}", "!src", "*.rs"];
  const results = await ask(box, ...globs.map((glob) => code("exact", "x", { glob })), inventory("files", "*.md"));
  expect(results.map((text) => text.replace(/\n1:x|\n?\[.*/g, ""))).toEqual([
    "lib/src/b.py\nsrc/a.ts",
    "src/a.ts",
    "lib/src/b.py\nsrc/a.ts",
    "C.MD",
    "No file matches glob, so nothing was searched.",
    "C.MD",
  ]);
});

test.each([
  ["app/[id]/*", "app/[id]/page.tsx"],
  ["*.[ch]", "a.c"],
  ["/top/src/*.ts", "src/a.ts"],
  ["src/**.ts", "src/a.ts src/x/a.test.ts"],
  ["*.ts,!*.test.ts", "src/a.ts"],
  ["!*.ts, !*.tsx", "a.c"],
  ["*.c *.tsx", "a.c app/[id]/page.tsx"],
  [".c|.tsx", "a.c app/[id]/page.tsx"],
])("the glob %s means what its writer does", (glob, meant) => {
  const paths = ["a.c", "app/[id]/page.tsx", "src/a.ts", "src/x/a.test.ts"];
  expect(paths.filter(globMatcher(glob, "/top")).join(" ")).toBe(meant);
});

test("a name in place of a line, stars around a name, and a pattern for a path are understood or explained", async () => {
  const box = new Box({ files: FILES });
  const results = await ask(
    box,
    code("read", "checkout", { path: box.path("src/cart.ts") }),
    inventory("symbols", "*outAll*"),
    inventory("symbols", "check.*All"),
    inventory("files", box.path("src/cart")),
    code("exact", "x", { path: "src/*.ts" }),
  );
  const wanted = ["method Cart.checkout", "function checkoutAll", 'action "regex"', "src/cart.ts\n[1", "not a pattern"];
  expect(results).toEqual(wanted.map((text) => expect.stringContaining(text)));
});

test.skipIf(process.platform !== "linux")("a file whose name is not UTF-8 is not passed over in silence", async () => {
  const box = new Box();
  box.sh("echo needle > $'caf\\xe9'");
  expect((await ask(box, code("exact", "needle")))[0]).toContain("Not covered: 1 unreadable (caf");
});

test("no search shows a credential file, a denied file or a secret", async () => {
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
  const key = `-----BEGIN ${"PRIVATE"} KEY-----\n${body}\n${body}\n-----END PRIVATE KEY-----`;
  const box = new Box({
    config: '[approval]\ndeny = ["read(customers)"]',
    files: {
      ".env": "needle=hidden",
      "../outside.py": "def needle(): hidden",
      ".git/config": "[http]\nextraheader = needle hidden",
      "customers/list.py": "def needle(): hidden",
      "keys.py": `PEM = """${key}"""\ndef needle(): return "${KEY}"\n`,
    },
  });
  box.sh("ln -s ../outside.py link.py");
  const results = await ask(
    box,
    code("regex", "needle|MIIE"),
    code("search", "needle PEM"),
    inventory("symbols", "needle"),
    inventory("files"),
    ...[".env", ".git", "customers", "link.py"].map((path) => code("exact", "needle", { path })),
  );
  expect(results[0]).toStartWith('keys.py\n2:[masked:private-key]\n3:\n5:def needle(): return "[masked:');
  expect(results[3]).toBe("keys.py\n[1 file. Not covered: 1 link; 1 credential file; 1 denied by a rule.]");
  expect(results.join()).not.toMatch(new RegExp(`hidden|list.py|${body}|${KEY}`));
});

test("bad files give a bounded result that says what was left out", async () => {
  const box = new Box({
    files: {
      "binary.js": "needle\0",
      "broken.py": "def needle():\n    pass\n\ndef (((\n",
      "min.js": `${"a();".repeat(250_000)}function needle(){}${"b();".repeat(250_000)}`,
      "huge.txt": "needle\n".repeat(2000),
      "long.go": `package a\nfunc needle() {\n${"\tstep()\n".repeat(5000)}}\n`,
    },
  });
  box.sh("ln -s loop loop; truncate -s 257M huge.txt");
  const [lines, symbols, found, read] = await ask(
    box,
    code("exact", "needle"),
    inventory("symbols", "needle"),
    code("search", "needle", { max_bytes: 1024 }),
    code("read", undefined, { path: "long.go", line: 2500, max_bytes: 1024 }),
  );
  expect(lines).toMatch(/function needle\(\)\{\}.{200,400}\[from column 999910 of 2000019;/);
  expect(lines).toEndWith("Not covered: 1 over 256 MiB (huge.txt); 1 binary; 1 link.]");
  expect(symbols).toStartWith("broken.py\n1-2 function needle\nlong.go\n2-5003 function needle\n");
  expect(symbols).toContain("1 minified, so not parsed (min.js); 1 parsed with syntax errors (broken.py)");
  expect(found).toEndWith("1 binary; 1 link.]");
  expect(read).toMatch(/\n2\tfunc needle\(\) \{\n\[lines 3-\d+ omitted\].*\n2500\t.*\[lines \d+-5003 omitted\]$/s);
  for (const text of [found, read]) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1024);
});

test("the details count what was read, skipped and left out", async () => {
  const files = {
    "a.py": `def needle():\n${"    step()\n".repeat(500)}`,
    "b.py": "def needle(): pass\ndef (((\n",
    "c.md": "needle",
    "d.js": "\0",
  };
  const box = new Box({ files });
  const read = code("read", undefined, { path: "a.py", line: 1, max_bytes: 1024 });
  const [, , first] = await ask(
    box,
    inventory("symbols", "needle", { limit: 1 }),
    code("search", "needle", { limit: 1 }),
    read,
  );
  const [symbols, search, region] = detailsOf(box);
  expect(symbols).toMatchObject({
    bytes_read: 2 * (files["a.py"].length + files["b.py"].length) + 1,
    skipped_files: 1,
    syntax_errors: 1,
    unsupported_files: 1,
    truncated: true,
    scan_complete: true,
    parse_cache_misses: 2,
  });
  expect(search).toMatchObject({ omitted: 2, omitted_source_lines: 0 });
  expect(region).toMatchObject({
    omitted_source_lines: 501 - first.match(/^\d+\t/gm).length,
    source_hashes: { "a.py": Bun.SHA256.hash(files["a.py"], "hex") },
  });
});

test("a name in a comment, a member or a sort key costs no parsing, and hides no definition", async () => {
  const files = {
    "comment.c": "/*\n * needle\n   holds the needle\n */",
    "member.c": "struct a {\n\tunion { int b;\n\t} needle;\n};",
    "sort.py": "needle.sort(key=lambda one: one)",
    "glob.c": 'char q = \'"\', *glob = "src/*.c"; // or /*\nint needle(void) {}\n/* end */',
    "raw.cc": 'auto glob = R"--(\n/*.c\n)--";\nint needle() {}\n/* end */',
    "type.c": "typedef struct\n  {\n  int a;\n  } needle;",
  };
  const box = new Box({ files });
  const [found] = await ask(box, inventory("symbols", "needle"));
  expect(found).toBe("glob.c\n2-2 function needle\nraw.cc\n4-4 function needle\ntype.c\n1-4 type needle\n[3 symbols.]");
  expect(detailsOf(box)[0].parse_cache_misses).toBe(3);
});

test("a page has 200 rows at most, and a long name or line is no reason to miss a symbol", async () => {
  const name = "n".repeat(400);
  const box = new Box({ files: { "a.js": `${"function f(){}".repeat(2000)}function ${name}(){}` } });
  const [page, long] = await ask(box, inventory("symbols", "f", { limit: 1000 }), inventory("symbols", "nnn"));
  expect(page).toEndWith("[200 of 2000 symbols. Go on with offset 200.]");
  expect(long).toBe(`a.js\n1-1 function ${name}\n[1 symbol.]`);
});

test("a folder that cannot be read is named", async () => {
  const box = new Box({ files: { "locked/a": "needle", sealed: "needle", open: "needle" } });
  box.sh("chmod 0 locked sealed");
  // Root reads everything until it gives up these capabilities.
  const command = process.getuid() ? [BINARY] : ["setpriv", "--bounding-set=-dac_override,-dac_read_search", BINARY];
  const { results } = await box.tools([code("exact", "needle")], [], { command });
  box.sh("chmod 700 locked");
  expect(results[0]).toEndWith("Not covered: 2 unreadable (locked/, sealed).]");
});

test("a file that is larger than the usual buffer is searched to its end", async () => {
  const box = new Box({ files: { a: `${`${"x".repeat(1023)}\n`.repeat(33 << 10)}Needle`, b: "needle" } });
  expect((await ask(box, code("regex", "(?i)needle")))[0]).toStartWith("a\n33793:Needle\nb\n1:needle\n[2 lines");
});

test("a long run of blank lines stalls no search", async () => {
  const box = new Box({ files: { "a.h": `${"\n".repeat(500_000)}int needle(void);\n` } });
  const [symbols, lines] = await ask(box, inventory("symbols", "needle"), code("regex", "^\\s*needle|^\\s*int"));
  expect(symbols).toBe("a.h\n500001-500001 signature needle\n[1 symbol.]");
  expect(lines).toBe("a.h\n500001:int needle(void);\n[1 line in 1 file of 1.]");
});

const RUNAWAY = code("regex", "(a*)a*a*a*a*a*a*\\1$");

test("a runaway pattern is stopped and reported, not taken for no match", async () => {
  const box = new Box({ files: { a: `${"a".repeat(900)}!\nax\n`, b: "bb\n" } });
  const [gaveUp, endless, after] = await ask(box, code("regex", "^([ab]+)+\\1$"), RUNAWAY, code("regex", "^b+$"));
  expect(gaveUp).toMatch(/^b\n1:bb\n\[Partial: .* 1 not finished, because the pattern ran away.*\(a\)/);
  expect(endless).toMatch(/^\[Partial: .* 2 not finished/);
  expect(after).toStartWith("b\n1:bb\n[1 line");
});

test("an interrupt ends a scan, and a worker that is stuck in a pattern", async () => {
  const box = new Box({ files: { a: `${"a".repeat(900)}!` } });
  box.model.reply(call(...RUNAWAY));
  const { child, done } = box.start(["Search."]);
  const worker = await until(() => Number(box.sh(`pgrep -P ${child.pid} -f scan-worker || true`)));
  let seenBusy = 0;
  await until(() => box.sh(`ps -o stat= -p ${worker}`).includes("R") && ++seenBusy > 10);
  child.kill("SIGINT");
  await until(() => !isRunning(worker));
  expect((await done).exit).toBe(130);
  expect(box.journal().findLast(({ message }) => message).message.text).toBe(
    "The scan was stopped. It changed nothing.",
  );
});

test("the declarations stay within their share of every request", async () => {
  const box = new Box();
  await box.sui(["Say hello."]);
  const sizes = new Map(box.model.last.body.tools.map(({ function: fn }) => [fn.name, JSON.stringify(fn).length]));
  const budgets = { inventory: 520, code_context: 750, patch_files: 650, code_intel: 600 };
  for (const [name, bytes] of Object.entries(budgets)) expect(sizes.get(name)).toBeLessThanOrEqual(bytes);
});
