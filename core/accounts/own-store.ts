/** sui's own sign-ins: one owner-only file for each service. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { UsageError } from "../errors.ts";
import { configDir } from "../paths.ts";
import { statOf, writePrivate } from "../util/files.ts";
import type { Login, Tokens } from "./account.ts";
import { readCredentials, reserveFile, rewriteCredentials } from "./file.ts";
import { locked } from "./lock.ts";

const FORMAT = 1;

export const credentialsDir = (): string => join(configDir(), "credentials");

export const ownFile = (service: string): string => join(credentialsDir(), `${service}.json`);

function read(service: string): Tokens[] {
  const [text, time] = [v.optional(v.string()), v.optional(v.number())];
  const labels = { user: text, plan: text, workspace: text, clientId: text, issuer: text, endpoint: text };
  const tokens = { access: v.string(), refresh: text, idToken: text, expires: time, notBefore: time };
  const account = v.looseObject({ id: v.string(), ...tokens, ...labels });
  const schema = v.object({ format: v.number(), accounts: v.optional(v.array(account), []) });
  const file = readCredentials(ownFile(service), schema, `Repair it, or delete it and run \`sui auth ${service}\`.`);
  if (file && file.format > FORMAT) throw new UsageError(`A newer sui wrote ${ownFile(service)}. Run \`sui update\`.`);
  return file?.accounts ?? [];
}

/** Call it under the file's lock. */
export function changeOwn(service: string, change: (accounts: Tokens[]) => Tokens[]): void {
  const accounts = change(read(service));
  const path = ownFile(service);
  const json = `${JSON.stringify({ format: FORMAT, accounts }, null, 2)}\n`;
  if (!accounts.length) rmSync(path, { force: true });
  else if (statOf(path)) rewriteCredentials(path, json, { mode: 0o600, uid: -1, gid: -1 });
  else writePrivate(path, json);
}

/** Adds a sign-in, or puts it in the place of the same account's last one. */
export function saveOwn(service: string, tokens: Tokens): Promise<void> {
  const put = (all: Tokens[]): Tokens[] => {
    const at = all.findIndex(({ id }) => id === tokens.id);
    return at < 0 ? [...all, tokens] : all.with(at, tokens);
  };
  return locked(ownFile(service), () => changeOwn(service, put));
}

/** Oldest first, so that a second account never takes over the profiles of the first. */
export const ownLogins = (service: string): Login[] =>
  read(service).map((tokens) => ({
    store: "sui",
    path: ownFile(service),
    tokens,
    reserve: () => reserveFile(ownFile(service)),
    replace: (next) => changeOwn(service, (all) => all.map((other) => (other.id === tokens.id ? next : other))),
  }));
