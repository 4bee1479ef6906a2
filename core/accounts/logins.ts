/** Finds the account that a profile uses: in sui's own store, else the Codex CLI's, else oh-my-pi's. */
import { UsageError } from "../errors.ts";
import { providers } from "../registry.ts";
import type { Secrets } from "../secrets.ts";
import type { Account, Login, Tokens } from "./account.ts";
import { codexCliLogins } from "./codex-cli.ts";
import { mcpAccount } from "./mcp.ts";
import { ompLogins } from "./omp.ts";
import { ownLogins } from "./own-store.ts";

export const allAccounts = (): Account[] => [...providers.all().flatMap(({ account }) => account ?? []), mcpAccount];

const storesOf = ({ name, codexCli, omp }: Account): (() => Login[])[] => [
  () => ownLogins(name),
  () => (codexCli ? codexCliLogins() : []),
  () => (omp ? ompLogins(omp) : []),
];

/** Where none is named, any account will do. */
export const isAccount = ({ id, user }: Tokens, wanted: string | undefined): boolean =>
  wanted === undefined || [id, user].some((name) => name?.toLowerCase() === wanted.toLowerCase());

/** A damaged store throws and is not skipped, since the next one may bill another account. */
export function findLogin(account: Account, wanted?: string): Login | undefined {
  for (const read of storesOf(account)) {
    const login = read().find(({ tokens }) => isAccount(tokens, wanted));
    if (login) return login;
  }
  return undefined;
}

export function requireLogin(account: Account, wanted?: string): Login {
  const login = findLogin(account, wanted);
  if (login) return login;
  const as = wanted === undefined ? "" : ` as ${wanted}`;
  throw new UsageError(`You are not signed in to ${account.name}${as}. Run \`sui auth ${account.name}\`.`);
}

/** Every login in every store that can be read. */
export const allLogins = (account: Account): Login[] =>
  storesOf(account).flatMap((read) => {
    try {
      return read();
    } catch {
      return [];
    }
  });

/** For `discover`. A damaged store counts, so that a run says what is wrong with it and does not bill the next provider. */
export function hasLogin(account: Account): boolean {
  try {
    return findLogin(account) !== undefined;
  } catch {
    return true;
  }
}

export function addSecrets(
  secrets: Secrets,
  { name }: Account,
  { access, refresh, idToken, clientSecret }: Tokens,
): void {
  for (const token of [access, refresh, idToken, clientSecret])
    if (typeof token === "string") secrets.add(token, `${name}-token`);
}

/** For example `ada@example.com (plus)`. */
export const loginLabel = ({ user, id, plan }: Tokens): string => `${user ?? id}${plan ? ` (${plan})` : ""}`;
