/** The user's deny rules. They were written for the user's checkout, and must hold in every copy of it. */
import { join } from "node:path";
import type { Config } from "../core/config/config.ts";
import { CommandLine } from "../core/gate/command-line.ts";
import { exactPath, parseRules, pathMatcher, pathsOf, type Rule } from "../core/gate/rules.ts";
import type { Run } from "../core/run.ts";
import { approvalSettings } from "../core/settings/approval.ts";
import { isWithin } from "../core/workspace/real-path.ts";
import { Workspace } from "../core/workspace/workspace.ts";

/** Gives all agents the rules of the top's config, now and as it changes, and of the folder and chat that start them. */
export function adoptBans(run: Run, local: Config, ofChat: string[] = []): void {
  run.onConfig = (config) => restate(run, config);
  restate(run, run.config);
  restate(run, local, ofChat);
}

/** With their paths counted from the repository's top. */
function restate(run: Run, config: Config, more: string[] = []): void {
  const top = new Workspace(run.config.root);
  const fromTop = (path: string): string => (isWithin(top.root, path) ? "." : `./${exactPath(top.locate(path))}`);
  const overlaps = (path: string): boolean => isWithin(path, top.root) || isWithin(top.root, path);
  const restated = ({ text, name, pattern = "" }: Rule): string[] => {
    if ((name !== "read" && name !== "edit") || !/\/.|^~/.test(pattern)) return [text];
    if (!/^(?:[/~]|\.\.\/)/.test(pattern)) return [`${name}(${fromTop(config.root)}/${pattern})`];
    const paths = pathsOf(pattern, config.root).filter(overlaps);
    return [text, ...paths.map((path) => `${name}(${fromTop(path)})`)];
  };
  const rules = parseRules([...config.get(approvalSettings).deny, ...more]);
  for (const text of rules.flatMap(restated)) run.denied.add(text);
}

/** Finds the rule of these kinds that covers a path of the repository. */
export function pathBans({ denied, config: { root } }: Run, kinds: string[]): (path: string) => Rule | undefined {
  const tests = parseRules(denied)
    .filter(({ name }) => kinds.includes(name))
    .map((rule) => ({ rule, covers: pathMatcher(rule.pattern, root, { anyDepth: true }) }));
  return (shown) => tests.find(({ covers }) => covers({ path: join(root, shown), shown, inside: true }))?.rule;
}

/** Deny rules hold in every mode, for the runtime's commands too. */
export async function bannedCommands({ denied, config, secrets }: Run, commands: string[]): Promise<string[]> {
  const deny = parseRules(denied);
  const scope = { workspace: new Workspace(config.root), env: secrets.environment, restricted: true };
  const problems: string[] = [];
  for (const command of deny.length ? commands : []) {
    const line = await CommandLine.read(command, scope);
    const ban = (await line.deniedBy(deny)) ?? (await line.doubtedBy(deny));
    if (ban) problems.push(`\`${command}\` may break the user's deny rule ${ban.text}`);
  }
  return problems;
}
