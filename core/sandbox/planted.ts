/** A mount cannot guard a path that does not exist, so one that appears is renamed to where it has no effect. */
import { lstatSync, renameSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "../errors.ts";
import type { Shell } from "../process/runner.ts";
import { randomHex } from "../util/hash.ts";
import { SUI_FILES } from "../workspace/workspace.ts";
import type { Policy } from "./policy.ts";

/** Exit statuses from here on say that a signal ended the command. */
const KILLED = 128;

function exists(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch {
    return false;
  }
}

export const absentOf = ({ readOnly }: Policy): string[] => readOnly.filter((path) => !exists(path));

/** For each command that may still be running, the read-only paths that did not exist when it began. */
export type Absent = Map<{ alive: boolean; exit?: number }, string[]>;

export function setAsidePlanted(absent: Absent, ended?: Shell): void {
  const report = (text: string): void => ended?.output.add(Buffer.from(`\n[${text}]\n`));
  for (const [shell, paths] of absent) {
    // sui's own files do nothing until they are trusted, and one that appears beside a server is likely the user's.
    const endedByItself = shell === ended && (shell.exit ?? 0) < KILLED;
    for (const path of paths.filter(exists)) {
      if (!endedByItself && SUI_FILES.includes(basename(path))) continue;
      const aside = `${path}.blocked-${randomHex(2)}`;
      try {
        renameSync(path, aside);
        report(`The sandbox may not create ${path}; it is now ${aside}.`);
      } catch (error) {
        report(`${path} appeared; tell the user to check it. ${messageOf(error)}`);
      }
    }
    if (shell.exit !== undefined && !shell.alive) absent.delete(shell);
  }
}
