/** A command line as rules see it: which ones it meets, and which would allow it. */
import { shellQuote } from "../util/text.ts";
import { DESTRUCTIVE_GIT, destroys } from "./destructive.ts";
import { inspections, MAX_MOVES } from "./inspection.ts";
import { readBan, readPattern } from "./patterns.ts";
import type { Scope } from "./probe.ts";
import { matchesPath, type Rule } from "./rules.ts";
import { parseShell, type Script, type Simple, spelt, type Word } from "./shell.ts";
import { everyCommand } from "./wrappers.ts";

/** A pattern for exactly this text, whatever is in it. */
const exactText = (command: string): string => command.trim().replaceAll("*", "\\*");

export class CommandLine {
  private constructor(
    private readonly text: string,
    private readonly script: Script,
    private readonly all: Simple[],
    private readonly scope: Scope,
  ) {}

  static async read(text: string, scope: Scope): Promise<CommandLine> {
    const script = await parseShell(text);
    return new CommandLine(text, script, await everyCommand(script), scope);
  }

  /** A deny rule that cannot be shown not to apply, since a program or its subcommand is known only when it runs. */
  async doubtedBy(rules: Rule[]): Promise<Rule | undefined> {
    const opaque = this.all.some(({ words }) => words[0] === undefined);
    for (const rule of rules.filter(({ name }) => name === "bash"))
      if (opaque || this.all.some((await readBan(rule.pattern ?? "*")).mayCover)) return rule;
    return undefined;
  }

  /** Every folder that its `cd`s may lead to. */
  private get folders(): string[] {
    const { workspace } = this.scope;
    const folders = [workspace.root];
    for (const { words } of this.all.filter(({ words }) => words[0] === "cd").slice(0, MAX_MOVES))
      folders.push(...folders.map((from) => workspace.locate(words.slice(1).at(-1) ?? ".", from).path));
    return folders;
  }

  async deniedBy(rules: Rule[]): Promise<Rule | undefined> {
    const { reads, writes } = this.script;
    // A word with an expansion counts as it was typed, which catches `cat private/*`.
    const operands = this.all.flatMap((command) => spelt(command).slice(1));
    const { workspace } = this.scope;
    const { folders } = this;
    const touches = (pattern: string | undefined, paths: Word[]): boolean =>
      paths.some(
        (path) =>
          path &&
          path.length < 1024 &&
          folders.some((from) => matchesPath(pattern, workspace.locate(path, from), { anyDepth: true })),
      );
    for (const rule of rules) {
      const { name, pattern } = rule;
      if (name === "edit" && touches(pattern, writes)) return rule;
      if (name === "read" && pattern && touches(pattern, [...reads, ...operands])) return rule;
      if (name !== "bash") continue;
      if (pattern === undefined || pattern === exactText(this.text)) return rule;
      if (this.all.some((await readBan(pattern)).covers)) return rule;
    }
    return undefined;
  }

  /** The commands that do more than look; undefined if the line is not simple enough to be taken apart. */
  async acting(): Promise<Simple[] | undefined> {
    const { plain, globbed, writes, commands, reads } = this.script;
    if (!(plain || globbed) || writes.length) return undefined;
    const looks = await inspections(this.script, this.scope);
    // A command that acts may change what a glob finds.
    return (reads.length || globbed) && looks.includes(false) ? undefined : commands.filter((_, i) => !looks[i]);
  }

  /** Allow rules are read strictly: the whole line, or each of its acting commands word for word. */
  async allowedBy(rules: Rule[], acting: Simple[] | undefined): Promise<boolean> {
    const texts = rules.filter(({ name }) => name === "bash").map(({ pattern }) => pattern);
    if (texts.some((text) => text === undefined || text === "*" || text === exactText(this.text))) return true;
    const patterns = await Promise.all(texts.map((text) => readPattern(text ?? "")));
    const covers = ({ words }: Simple): boolean =>
      patterns.some(
        (pattern) =>
          pattern &&
          (pattern.open || pattern.words.length === words.length) &&
          pattern.words.every((w, i) => w === words[i]),
      );
    return acting?.every(covers) ?? false;
  }

  /** Rules that allow this line and nothing more. */
  exactRules(acting: Simple[] | undefined): string[] {
    const patterns = acting?.map(({ words }) => words.map((word) => shellQuote(word ?? "")).join(" "));
    return [...new Set(patterns ?? [exactText(this.text)])].map((pattern) => `bash(${pattern})`);
  }

  /** Rules for this kind of command: the same subcommand, such as `npm test`, with any arguments. */
  kindRules(acting: Simple[] | undefined): string[] {
    if (!acting || this.destructive) return this.exactRules(acting);
    const kinds = acting.flatMap((command) => {
      const [program = "", ...args] = command.words;
      const length = args[0] === "run" ? 2 : 1;
      const named = args.length >= length && args.slice(0, length).every((word) => /^[a-z][\w:-]*$/.test(word ?? ""));
      // `git checkout *` would also cover the form that discards changes.
      const risky = program === "git" && DESTRUCTIVE_GIT.has(args[0] ?? "");
      const general =
        named && !risky && /^(?:npm|pnpm|yarn|bun|cargo|go|git|make|just|mvn|gradle|dotnet|mix|uv)$/.test(program);
      return general ? `bash(${[program, ...args.slice(0, length)].join(" ")} *)` : this.exactRules([command]);
    });
    return [...new Set(kinds)];
  }

  /** It plainly throws away work that a sandbox would not protect. */
  get destructive(): boolean {
    // As in `dir=$(mktemp -d); …; rm -rf "$dir"`.
    const made = [...this.text.matchAll(/\b(\w+)="?\$\(mktemp\b/g)].map(([, name]) => `"$${name}"`);
    const cleansUp = ({ words, typed }: Simple): boolean =>
      words[0] === "rm" && typed.length === 3 && /^-/.test(typed[1] ?? "") && made.includes(typed[2] ?? "");
    const risky = this.all.filter((command) => !cleansUp(command));
    return this.folders.some((from) => risky.some((command) => destroys(command, this.scope.workspace, from)));
  }
}
