/** Valid tokens for a request. One refresh serves every worker and every process. */
import { EXIT, SuiError, UsageError } from "../errors.ts";
import { ProviderError } from "../model/failure.ts";
import type { Lookup } from "../model/provider.ts";
import { sha256 } from "../util/hash.ts";
import { within } from "../util/time.ts";
import { type Account, hasExpired, type Tokens } from "./account.ts";
import { addSecrets, requireLogin } from "./logins.ts";
import type { Order, Outcome } from "./renew.ts";

const MARGIN_MS = 5 * 60_000;

const isDue = (tokens: Tokens): boolean =>
  hasExpired(tokens, !tokens.refresh || Date.now() < (tokens.notBefore ?? 0) ? 0 : MARGIN_MS);

/**
 * A refresh token works once, so an exit between the service's answer and the write would sign the user out. The refresh
 * therefore runs in a process that outlives this one, which is why it does not go through the process runner.
 */
async function renewApart(order: string): Promise<void> {
  const child = Bun.spawn([process.execPath, "--renew", order], { detached: true, stdio: ["pipe", "pipe", "ignore"] });
  const [said, exit] = await Promise.all([child.stdout.text(), child.exited]);
  if (exit === EXIT.done) return;
  if (!said) throw new SuiError(`The process that refreshes the sign-in died (${child.signalCode ?? `exit ${exit}`}).`);
  const { kind, message } = JSON.parse(said) as Outcome;
  throw kind ? new ProviderError(kind, message) : new UsageError(message);
}

const underWay = new Map<string, Promise<void>>();

async function renewed(account: Account, stale: Tokens, signal: AbortSignal): Promise<Tokens> {
  const order = JSON.stringify({ service: account.name, id: sha256(stale.id), stale: sha256(stale.access) } as Order);
  const renewal = underWay.getOrInsertComputed(order, () => renewApart(order).finally(() => underWay.delete(order)));
  await within(renewal, Number.POSITIVE_INFINITY, signal);
  signal.throwIfAborted();
  return requireLogin(account, stale.id).tokens;
}

/** Runs `work` with valid tokens, and once more with new ones if the service turns them down ahead of their time. */
export async function withTokens<T>(
  account: Account,
  { profile, secrets, signal }: Omit<Lookup, "profile"> & { profile: { account?: string } },
  work: (tokens: Tokens) => Promise<T>,
): Promise<T> {
  const attempt = (tokens: Tokens): Promise<T> => {
    addSecrets(secrets, account, tokens);
    return work(tokens);
  };
  const stored = requireLogin(account, profile.account).tokens;
  addSecrets(secrets, account, stored);
  const tokens = isDue(stored)
    ? await renewed(account, stored, signal).catch((error) => (hasExpired(stored) ? Promise.reject(error) : stored))
    : stored;
  try {
    return await attempt(tokens);
  } catch (error) {
    if (!(error instanceof TokenRefused) || tokens !== stored) throw error;
    return attempt(await renewed(account, stored, signal));
  }
}

/** HTTP 401 to a sign-in's access token. */
export class TokenRefused extends ProviderError {
  constructor({ name }: Account) {
    super("auth", `The ${name} sign-in was refused (HTTP 401). Run \`sui auth ${name}\`.`);
  }
}
