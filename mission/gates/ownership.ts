import { dirname, isAbsolute, join } from "node:path";
import { isCredential } from "../../core/workspace/credentials.ts";
import { SUI_FILES } from "../../core/workspace/workspace.ts";
import { pathBans } from "../bans.ts";
import type { Context } from "../context.ts";
import { type Change, FILE_MODES } from "../git/clone.ts";
import type { Filtered } from "../git/repository.ts";
import { covers, coversInAnyCase, repositoryPath } from "../paths.ts";
import { gainingSecrets } from "./secrets.ts";

/** Why whoever owns `owned` may not change `path`, if so. Edits are refused by it, and commits judged. */
export function objection({ request, run }: Context, owned: string[], path: string): string | undefined {
  if (coversInAnyCase(request.trusted, path)) return `${path} is a trusted path, which never changes`;
  if (!covers(owned, path)) return `${path} is outside the owned paths`;
  const credential = isCredential(join(request.root, path), request.root);
  const control = path.split("/").some((part) => SUI_FILES.includes(part.toLowerCase()));
  if ((credential || control) && !owned.includes(path)) {
    return `${path} ${credential ? "is a credential file" : "configures sui"}, and the plan does not name it`;
  }
  const ban = pathBans(run, ["edit", "read"])(path);
  return ban && `${path} is under the deny rule ${ban.text}`;
}

/** All that is wrong with the changes from `start` to `commit`. */
export async function trespasses(mission: Context, owned: string[], start: string, commit: string): Promise<string[]> {
  const { clone } = mission.checkouts;
  const [changes, files] = await Promise.all([clone.changes(start, commit), clone.patches(start, commit)]);
  if (!changes.length) return ["no file was changed"];
  const found: string[] = [];
  for (const change of changes) {
    const why = objection(mission, owned, change.path) ?? (await leadsOut(mission, change));
    if (why) found.push(why);
  }
  for (const { path, filter } of await unfiltered(mission, changes))
    found.push(`${path} needs the git filter ${filter}, which a mission cannot run`);
  const leaking = gainingSecrets(files, (text) => mission.run.secrets.maskKnown(text));
  return [...found, ...leaking.map((path) => `${path} holds the value of one of the user's secrets`)];
}

/** A filter that only the user's repository defines may encrypt, as git-crypt's does. These would ship without it. */
async function unfiltered({ repository, checkouts }: Context, changes: Change[]): Promise<Filtered[]> {
  const filtered = await repository.filtered(changes.filter(({ after }) => after.mode !== FILE_MODES.absent));
  const lacking = new Set<string>();
  for (const filter of new Set(filtered.map((one) => one.filter))) {
    const [theirs, ours] = await Promise.all(
      [repository.git, checkouts.clone.git].map((git) => git.ask(["config", `filter.${filter}.clean`])),
    );
    if (theirs && !ours) lacking.add(filter);
  }
  return filtered.filter(({ filter }) => lacking.has(filter));
}

async function leadsOut({ checkouts }: Context, { path, after }: Change): Promise<string | undefined> {
  if (after.mode === FILE_MODES.submodule) return `${path} is a nested repository`;
  if (after.mode !== FILE_MODES.link) return undefined;
  const target = await checkouts.clone.text(after.hash);
  const reached = isAbsolute(target) ? undefined : repositoryPath(join(dirname(path), target));
  // A `..` after a name could pass through another link, and end anywhere.
  const inside = reached && !coversInAnyCase([".git"], reached) && !/[^./][^/]*\/(?:\.?\/)*\.\.(?:\/|$)/.test(target);
  return inside ? undefined : `${path} is a link to ${target}, which may lead out of the repository`;
}
