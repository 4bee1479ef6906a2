import { readdirSync } from "node:fs";
import { join } from "node:path";
import { writtenKey } from "../model/key.ts";
import type { Secrets } from "../secrets.ts";
import { statOf } from "../util/files.ts";
import { codexAuthFile } from "./codex-cli.ts";
import { addSecrets, allAccounts, allLogins } from "./logins.ts";
import { ompFile } from "./omp.ts";
import { credentialsDir } from "./own-store.ts";

const stamps = new WeakMap<Secrets, string>();

/** Masks the tokens of every store, not only those in use: outside the sandbox a command can print any of them. */
export function maskStoredTokens(secrets: Secrets): void {
  const places = [credentialsDir(), codexAuthFile(), ompFile(), `${ompFile()}-wal`];
  const stamp = places.map((path) => statOf(path)?.mtimeMs ?? "").join("");
  if (stamp === (stamps.get(secrets) ?? "")) return;
  stamps.set(secrets, stamp);
  for (const name of statOf(credentialsDir()) ? readdirSync(credentialsDir()) : []) {
    if (name.endsWith(".key")) secrets.add(writtenKey({ key_file: join(credentialsDir(), name) }) ?? "", "key");
  }
  for (const account of allAccounts()) {
    for (const { tokens } of allLogins(account)) addSecrets(secrets, account, tokens);
  }
}
