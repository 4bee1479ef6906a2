/** Spends a refresh token and stores the answer. It runs in a process of its own: see refresh.ts. */
import { messageOf } from "../errors.ts";
import { type FailureKind, isFailure, ProviderError } from "../model/failure.ts";
import { sha256 } from "../util/hash.ts";
import { type Account, hasExpired, type Login } from "./account.ts";
import { locked, take } from "./lock.ts";
import { allAccounts, allLogins, requireLogin } from "./logins.ts";

/** Other users can see a process's arguments, so the account and its stale access token are named by their hashes. */
export type Order = Record<"service" | "id" | "stale", string>;

/** Why it failed. Without a kind, the cause is on this machine. */
export interface Outcome {
  kind?: FailureKind;
  message: string;
}

/** Takes no signal: once the token is on its way, the answer must be stored. */
async function spend(account: Account, { tokens, replace }: Login): Promise<void> {
  const authority = await account.authority?.();
  if (!authority || !tokens.refresh) throw new ProviderError("auth", "it cannot be renewed");
  const changed = Object.entries(await authority.refresh(tokens)).filter(([, value]) => value !== undefined);
  replace({ ...tokens, expires: undefined, ...Object.fromEntries(changed), id: tokens.id });
}

async function renew(account: Account, id: string, order: Order, signal: AbortSignal): Promise<void> {
  const current = (): Login => requireLogin(account, id);
  const isRenewed = ({ tokens }: Login): boolean => sha256(tokens.access) !== order.stale && !hasExpired(tokens);
  const release = await take(() => {
    const login = current();
    return isRenewed(login) ? () => {} : login.reserve();
  }, signal);
  try {
    const login = current();
    if (!isRenewed(login)) await spend(account, login);
  } catch (error) {
    // The store's owner may have been first.
    const login = current();
    if (isRenewed(login)) return;
    if (!isFailure(error, "auth")) throw error;
    const ended = `The ${account.name} sign-in in ${login.path} has ended: ${error.message}`;
    throw new ProviderError("auth", `${ended}. Run \`sui auth ${account.name}\`.`);
  } finally {
    release();
  }
}

/** `signal` ends only the wait for a lock. */
export async function carryOut(order: Order, signal: AbortSignal): Promise<Outcome | undefined> {
  const account = allAccounts().find(({ name }) => name === order.service);
  if (!account) return { message: `No service is named ${order.service}.` };
  const login = allLogins(account).find(({ tokens }) => sha256(tokens.id) === order.id);
  // The caller finds that it has been signed out meanwhile.
  if (!login) return undefined;
  return locked(login.path, () => renew(account, login.tokens.id, order, signal), signal).then(
    () => undefined,
    (error) => ({ kind: error instanceof ProviderError ? error.kind : undefined, message: messageOf(error) }),
  );
}
