/** Tests that live inside source files, and lines that can switch tests off. */
import { oneLine } from "../../core/util/text.ts";
import type { FilePatch } from "../git/patch.ts";

/** As rustfmt lays one out: it ends at the first brace in the margin, or with the file. */
const RUST_MODULE =
  /^(?:#\[.*\r?\n(?:(?:\/\/.*)?\r?\n)*){0,9}(?:#\[.*\] )?(?:pub(?:\(\w+\))? )?mod (\w+) \{\r?\n[\s\S]*?(?:^\}|(?![\s\S]))/gm;

/** A Rust file as it is `now`, with the test modules of its `old` text. */
export function withOldTestModules(old: string, now: string): string {
  const modules = [...old.matchAll(RUST_MODULE)].filter(([text]) => /^#\[cfg\((?:all\()?test\b/m.test(text));
  const missing = new Map(modules.map(([text, name]) => [name, text]));
  const kept = now.replace(RUST_MODULE, (text, name: string) => {
    const before = missing.get(name);
    missing.delete(name);
    return before ?? text;
  });
  return [kept, ...missing.values()].join("\n");
}

/** Each can turn off tests in other files too, or marks one that checks nothing. */
const SILENCER =
  /\b(?:it|test|describe|suite|context)\.(?:only|skip|todo)\b|^\s*[fx](?:it|describe)\(|\b(?:pytest\.(?:mark\.)?|unittest\.)(?:skip|xfail|exit)|\bos\._exit\(|^func TestMain\(|\bt\.Skip|#\[ignore\b|@(?:Disabled|Ignore)\b|doctest: *\+SKIP|\b(?:skipTests|maven\.test\.skip|passWithNoTests)\b|^\s*(?:auto|doc)?tests? *= *false|^\s*"(?:(?:pre|post)?install|prepare)":/;
/** These also choose the tests, but cannot be put back, since the build needs their new text. */
const BUILD_FILE = /(?:^|\/)(?:vite\.config\.\w+|pom\.xml|build\.gradle(?:\.kts)?|deno\.jsonc?)$/;
const CHECK = /^\s*(?:#\[(?:\w+::)?test\b|>>> |test ".*" \{)|^\s*(?:assert[\w.]*!?|expect)[ (]/;

/** For each file, the first line that adds a silencer or takes a check away. No gate can judge these. */
export function doubtfulLines(files: FilePatch[], mask = (text: string): string => text): string[] {
  const quoted = (line: string): string => oneLine(mask(line), 80);
  return files.flatMap((file) => {
    const added = new Set(file.added.map((line) => line.trim()));
    const kept = new Set(file.whole ? file.removed.map((line) => line.trim()) : []);
    const silencer = [...added.difference(kept)].find(
      (line) => SILENCER.test(line) || (BUILD_FILE.test(file.path) && /exclude/i.test(line)),
    );
    const check = file.removed.find((line) => CHECK.test(line) && !added.has(line.trim()));
    const what = silencer ? `adds ${quoted(silencer)}` : check && `drops ${quoted(check)}`;
    return what ? `${file.path} ${what}` : [];
  });
}
