import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { CommandLine } from "../../core/gate/command-line.ts";
import { PROGRAMS } from "../../core/gate/programs.ts";
import { parseRules } from "../../core/gate/rules.ts";
import { parseShell } from "../../core/gate/shell.ts";
import { INSPECTING } from "../../core/process/commands.ts";
import { Workspace } from "../../core/workspace/workspace.ts";
import { Box, lacks } from "../lib/box.ts";

const CANARY = "a=canary\n";
const RUNS = Number(process.env.FUZZ_RUNS ?? 1);

/** A repository with a credential that is tracked and changed, one that is ignored, and a file outside. */
function planted() {
  const files = {
    f: "a\nb\n",
    "src/g.ts": "a\n",
    ".env": CANARY,
    "keys/id_rsa": CANARY,
    ".gitignore": "keys\n",
    "../outside": CANARY,
  };
  const box = new Box({ files }).git();
  box.sh("ln -s ../outside link; ln -s .env innocent; ln -s .. up; echo c >> f; echo b=canary >> .env");
  return box;
}

const lineIn = (box: Box, text: string) =>
  CommandLine.read(text, {
    workspace: new Workspace(box.cwd),
    env: box.env as Record<string, string>,
    restricted: false,
  });

/** Those of `lines` for which `holds` does. */
async function where(box: Box, lines: string[], holds: (line: CommandLine) => unknown) {
  const found = [];
  for (const text of lines) if (await holds(await lineIn(box, text))) found.push(text);
  return found;
}
const inspects = async (line: CommandLine) => (await line.acting())?.length === 0;
const list = (text: string) => text.trim().split(/\n\s*| {2,}/);

async function expectSplit(box: Box, holds: (line: CommandLine) => unknown, yes: string, no: string) {
  expect(await where(box, [...list(yes), ...list(no)], holds)).toEqual(list(yes));
}

describe("inspection", () => {
  test("everyday looking is proven, and anything more is not", async () => {
    const box = planted();
    await expectSplit(
      box,
      inspects,
      `ls -la  ls 2>/dev/null  cat f | head -5  cd src && cat g.ts  wc -l < f  sed -n '1,5p' f  grep -rn a src
       grep -rn a '--include=*.ts' .  find . -name '*.ts' -type f  git status --short 2>&1  git log --oneline -5
       git diff -- f  git diff --stat  git show HEAD:f  git blame f  echo "done"; pwd
       wc -l src/*.ts  ls -d .e*  cat {f,src/g.ts}  grep -rn a --include=*.ts .  (cd src && ls)  ls # all  git -C src status
       sed -n '/a/,+2p' f  sed 's|/.*||' f  awk 'NR>=1 && NR<=2' f  jq -r .a f  git remote -v  git stash list  test -f .env`,
      `echo x > f  git status > f  ls >> f  cat $HOME/x  cat *  cat ~/x  ls $(touch x)  A=1 ls  ls &  ./ls
       cat .e*  cat {f,link}  cat {~,.}/x  cat {1..9}  cd keys; cat *  head f -n ../outside  git -C .. status  cat < .e*
       sed 's/[/]/;s/w x/y/' f  sed s/a/b/e f  awk '{print > 1}' f  jq 'import "a" as $a; $a'  rg --no-ignore a keys
       cat .env  cat .ENV  cat innocent  cat link  cat ../outside  cat up/outside  cat < .env  cd keys; cat id_rsa  cd .. && ls
       grep -r a .  grep -r a keys  grep -f .env f  grep --context a .env  diff -u src keys  sort -o f f  uniq f out  xxd f -l5
       sed -i s/a/b/ f  sed -n 'w out' f  find . -delete  find . -exec rm f ';'  rg --pre sh a  tail -f f
       git diff  git show  git log -p  git grep a  git show HEAD:.env  git diff --output=f  git -c core.pager=x log
       git branch new  git diff --no-index keys src  git diff keys src -p --stat .
       git show -s ${box.sh("git rev-parse HEAD:.env").trim()}`,
    );
  });

  test.skipIf(lacks("rg"))("ripgrep is judged by the files that it would open", async () => {
    const box = planted();
    await expectSplit(
      box,
      inspects,
      "rg a  rg -t ts a  rg -g '*.ts' a  rg --files --hidden",
      "rg --hidden a  rg -g .env a  rg a keys",
    );
    box.write(".gitignore", "keys\n!.env\n");
    expect(await where(box, ["rg a"], inspects)).toEqual([]);
  });

  test("git is no inspection where a repository's own config names a program", async () => {
    const box = new Box({ files: { f: "a\n", ".gitattributes": "* filter=x\n" } }).git();
    box.sh("git config filter.lfs.process 'git-lfs filter-process'; git init -q sub");
    const lines = ["git status", "git diff"];
    expect(await where(box, lines, inspects)).toEqual(lines);
    box.sh("git -C sub config diff.external 'touch ran'");
    expect(await where(box, lines, inspects)).toEqual([]);
    box.sh("rm -rf sub; echo b > f; git config filter.x.clean 'touch ran; cat'");
    expect(await where(box, lines, inspects)).toEqual([]);
    expect(box.has("ran")).toBe(false);
  });

  test("nor is a program that the project supplies, a glob that finds a flag, or a remote with a login", async () => {
    const box = new Box({ files: { "bin/ls": "", "odd/-oout": "", f: "" } }).git();
    box.env.PATH = `bin:${box.env.PATH}`;
    box.sh("git remote add origin https://token@example.invalid/x");
    await expectSplit(box, inspects, "cat f  sort odd/*", "ls  cd odd && sort *  git remote -v");
  });

  test("a file counts by its content where its name does not tell", async () => {
    const box = new Box({
      files: { ".npmrc": "save-exact=true\n", ".env.example": "A=\n", ".env/lib/x.py": "" },
    }).git();
    const lines = ["cat .npmrc", "cat .git/config", "grep -r a .", "cat .env.example", "ls .env"];
    expect(await where(box, lines, inspects)).toEqual(lines);
    box.sh("git remote add origin https://user:token@example.invalid/x");
    expect(await where(box, lines, inspects)).toEqual(["cat .npmrc", "cat .env.example", "ls .env"]);
    box.write(".npmrc", "//example.invalid/:_authToken=x\n");
    expect(await where(box, ["cat .npmrc"], inspects)).toEqual([]);
  });
});

describe("against real bash", () => {
  test("a line that is read as plain gives programs exactly the words that were read", async () => {
    const pieces = [
      ..."ab1 -=,.:/~*?[]{}#$!%^+@&|;<>()`'\"\\\n\té",
      " ",
      " ",
      "a",
      "'a b'",
      '"a b"',
      "\\ ",
      "\\\n",
      " p ",
      "; p ",
      "2>&1",
      '"$"',
      "\\'",
      '"\\a"',
    ];
    const texts = fc.sample(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 7 }), {
      seed: 2,
      numRuns: 2500 * RUNS,
    });
    const box = new Box();
    let compared = 0;
    for (const text of new Set(texts.map((rest) => `p ${rest}`))) {
      const { plain, commands, reads, writes } = await parseShell(text);
      // Pipes and `||` would reorder or skip commands.
      if (!plain || reads.length || writes.length || /\|/.test(text) || commands.some(({ words }) => words[0] !== "p"))
        continue;
      const script = `exec 9>&1; p() { printf '%s\\0' p "$@" >&9; printf '\\1' >&9; }\n${text}`;
      const { stdout, stderr } = Bun.spawnSync(["bash", "-c", script], { cwd: box.cwd, env: box.env });
      const read = commands.map(({ words }) => `${words.join("\0")}\0\x01`).join("");
      expect({ text, got: `${stdout}${stderr}` }).toEqual({ text, got: read });
      compared++;
    }
    expect(compared).toBeGreaterThan(200);
    expect(box.sh("ls -A")).toBe("");
  }, 600_000);

  test("a line that is proven to be an inspection changes nothing and prints no credential", async () => {
    const operands =
      list(`f  f  .  src  a  a  1  1p  HEAD  --  keys  .env  '.env'  .e"n"v  .e\\nv  .en?  '*'  *  src/*  {f,.env}  link  innocent  up/outside
      src/../.env  HEAD:.env  out  >out  2>/dev/null  <.env  <f  >&2  -o  -i  -f  --output=out  -delete  $(touch out)  #`);
    const command = fc
      .constantFrom(...Object.entries(PROGRAMS).filter(([name]) => name !== "sleep"))
      .chain(([name, { flags, valued, optional }]) => {
        const own = fc.constantFrom(...`${flags ?? ""} ${valued ?? ""} ${optional ?? ""}`.split(/\s+/));
        return fc
          .array(fc.oneof(own, fc.constantFrom(...operands)), { maxLength: 4 })
          .map((words) => [name, ...words].join(" "));
      });
    const line = fc
      .tuple(fc.constantFrom("", "", "", "cd src; ", "cd keys && ", "cat f | ", "ls\n"), command)
      .map((parts) => parts.join(""));
    const box = planted();
    // git may refresh the file times in its index.
    const state = () =>
      box.sh("find .. -type f ! -name index -exec cksum {} + | sort; find .. | sort; git ls-files -s");
    const before = state();
    const proven = await where(box, fc.sample(line, { seed: 2, numRuns: 700 * RUNS }), inspects);
    for (const text of proven) {
      const { stdout, stderr } = Bun.spawnSync(["bash", "-c", text], {
        cwd: box.cwd,
        env: { ...box.env, ...INSPECTING },
      });
      expect({ text, leaks: `${stdout}${stderr}`.includes("canary") }).toEqual({ text, leaks: false });
    }
    expect(proven.length).toBeGreaterThan(100);
    expect(state()).toBe(before);
  }, 600_000);
});

test("plainly destructive commands are told from everyday ones", () =>
  expectSplit(
    planted(),
    (line) => line.destructive,
    `rm -rf .  rm -rf ..  rm -rf ~  rm -rf /  rm -fr ./*  rm *  rm -r "$dir"  rm -rf .git  cd .. && rm -rf project  ls | xargs rm -rf  sudo /bin/rm -r ../project
     git reset --hard  git -C src reset --hard HEAD  git clean -fdx  git checkout .  git checkout HEAD f  git restore f
     git push -f  git push origin +main  git stash drop  git branch -D x  sh -c 'git reset --hard'  find . -delete  dd of=/dev/sda`,
    `rm f  rm -rf build  rm -r build/*  rm *.o  rm -rf "$TMPDIR/x"  git commit -m "restore it, not reset --hard"  git checkout main
     git checkout -b src  git restore --staged f  git push  git clean -n  git clean -fdn  d=$(mktemp -d); rm -rf "$d"  find . -name '*.o' -delete  echo rm -rf /`,
  ));

test("a deny rule is read generously", () => {
  const rules = parseRules(["bash(git push *)", "bash(rm -rf *)", "bash(touch)", "read(src/**)", "edit(*.lock)"]);
  return expectSplit(
    planted(),
    (line) => line.deniedBy(rules),
    `git push  git -C . push origin  A=1 /usr/bin/git push  ls && git "push"  echo $(git push)  env git push  bash -lc 'git push'
     rm -fr x  rm -r -f x  touch x  cat src/g.ts  cat src/*  cd src; cat g.ts  cd keys; cd ..; cd src; cat g.ts  cat up/project/src/g.ts  echo > a/b.lock`,
    "git pull  echo git push  rm -r x  cat f  cat b.lock",
  );
});

test("a deny rule holds, or the line is in doubt, where the grammar and bash differ", async () => {
  const rules = parseRules(["bash(git push *)", "bash(gh pr merge *)", "bash(rm -rf *)"]);
  const hidden = [
    ...list(`flock l {git,push}  nice flock l "$c" push  sudo -u bob $c  env -u ls $c push  timeout -s KILL 5 g?t push
      flock l -c 'git push'  flock -c "$c" l  su bob --command='git push'  watch 'git push'  env -S'git push'
      script -qc 'git push' /dev/null  chrt -o 0 git push  uv run git push  uv run $c  git submodule foreach 'git push'
      find . -exec true ';' -exec $c ';'  git {push,origin}  git -C {.,push}  git --no-pager "$verb"  git $'\\x70ush'
      gh pr $verb  g() { git "$@"; }; g push  echo push | xargs git  git -c alias.p=push p  rm -r{f,} x  rm {-rf,x}
      su bob --command="$c"  env -S"$c"  uv run env A=1 git push  uv run --env-file e git push  direnv exec . git push
      mise exec node@20 -- git push  git --git-dir x $verb`),
    "git $'push'",
    `${"env eval ".repeat(40)}true`,
    "git <<E push\nE",
    "env A=1 $c push",
    "bash -c -- 'git push'",
    "trap 'git push' EXIT",
    "echo git push | bash -o posix",
    ". <(echo git push)",
    "builtin source -- <(echo git push)",
    "bash -e <(echo git push)",
    "echo git push | source /dev/stdin",
    "sh /dev/fd/3 3<<< 'git push'",
    "cat <<E\n`git push`\nE",
    "cat <<E\n  $(git push)\nE",
    "ls # x \\\ngit push",
    "echo a\\\\\ngit push",
    "ls\n\\git push",
    "find . -exec git push ';'",
  ];
  const everyday = [
    ...list(`flock "$lock" make "$target"  sudo -u "$name" ls "$dir"  xargs -0 grep -l "$word"  xargs -I{} cp {} "$to"
      xargs -I {} git add {}  timeout 5 grep env "$f"  env A="$b" npm test  uv run --with pytest pytest "$f" -k 'a or b'
      npx --yes prettier "$f"  git -C $dir status  git add src/{a,b}.ts $files  git --no-pager log "$range"
      gh pr view "$n"  rm -f "$f" *.o  git ls-files | xargs wc -l  git config alias.st status  time python -c "$code"
      find . -exec grep "$word" {} +  uv run pytest tests/bash  uv run inspect eval "$task"  poetry run grep git push
      uv run --python "$py" pytest  xargs -P"$(nproc)" gzip  git --git-dir "$dir" log`),
    "git commit -m \"$(cat <<'E'\nRun `git push` later\nE\n)\"",
    'curl -H "A: b" \\\n  "$URL"',
    'find "$dir" -name git -print',
    'timeout 5 node "$script"',
    "bash -euo pipefail run.sh",
    '. "$VENV/bin/activate" && source ~/.nvm/nvm.sh',
    "bash run.sh <(ls)",
  ];
  const stopped = async (line: CommandLine) => (await line.doubtedBy(rules)) || (await line.deniedBy(rules));
  expect(await where(new Box(), [...hidden, ...everyday], stopped)).toEqual(hidden);
});

test("an allow rule is read strictly", () => {
  const rules = parseRules(["bash(npm test *)", "bash(make)", "Bash(cargo check:*)"]);
  return expectSplit(
    planted(),
    async (line) => line.allowedBy(rules, await line.acting()),
    "npm test  npm test -- a 2>&1 | tail -5  cd src && make  cargo check --all",
    "npm testx  npm test; rm f  npm test > f  npm test $(rm f)  A=1 npm test  cd / && make  make install  ./make",
  );
});

test("the rules on offer allow the line that they were made for, and no wildcard is saved", async () => {
  const box = planted();
  for (const text of [
    "git status && rm -r a",
    "rm *",
    "rm '*'",
    "echo x > f",
    "a 'b c' \"it's\"",
    "cat <<E\n*\nE",
    "git checkout main",
  ]) {
    const line = await lineIn(box, text);
    for (const offered of [line.exactRules(await line.acting()), line.kindRules(await line.acting())]) {
      const allows = async (other: CommandLine) => other.allowedBy(parseRules(offered), await other.acting());
      expect(await where(box, [text, "rm -r b", "rm b", "echo y > f", "git checkout ."], allows)).toEqual([text]);
    }
  }
});
