import type { Config } from "../config/config.ts";
import { saveSetting } from "../config/save.ts";
import { UsageError } from "../errors.ts";
import { availableProfiles } from "../model/profile.ts";
import { providers } from "../registry.ts";
import { type ProfileSettings, profileSettings } from "../settings/profiles.ts";
import type { Account, Login, Method, Tokens } from "./account.ts";
import { isRemote } from "./browser.ts";
import type { Dialog, Option } from "./dialog.ts";
import { allLogins, findLogin, isAccount, loginLabel } from "./logins.ts";
import { ownLogins, saveOwn } from "./own-store.ts";

const METHODS: Record<Method, string> = {
  browser: "Sign in with the browser",
  manual: "Sign in with any browser, and paste the address back",
  device: "Sign in with a device code",
};

/** Each account once, in the store that a profile would take it from. */
export function distinctLogins(account: Account): Login[] {
  const logins = allLogins(account);
  return logins.filter((login) => logins.find(({ tokens }) => tokens.id === login.tokens.id) === login);
}

export const loginOption = ({ tokens, store }: Login): Option => ({
  value: `use ${tokens.id}`,
  label: `Use ${loginLabel(tokens)}`,
  hint: store === "sui" ? "signed in" : `from ${store}`,
});

/** What a profile's `account` must say to get this one. Nothing, if it is the only one. */
export function accountSetting(account: Account, { id, user }: Tokens): string | undefined {
  const logins = distinctLogins(account);
  if (logins.length < 2) return undefined;
  return user && logins.filter(({ tokens }) => isAccount(tokens, user)).length === 1 ? user : id;
}

export function namedLogin(account: Account, wanted: string): Login {
  const login = findLogin(account, wanted);
  if (login) return login;
  const known = distinctLogins(account).map(({ tokens }) => tokens.user ?? tokens.id);
  throw new UsageError(`No ${account.name} login is for ${wanted}. Found: ${known.join(", ") || "none"}.`);
}

/**
 * A new sign-in must not take over other profiles, which would then bill it. So this notes whose login each has now, and
 * the function that it returns writes that into them.
 */
function pinner(config: Config, account: Account, except: string): () => void {
  const others = Object.entries(availableProfiles(config)).filter(
    ([name, { kind }]) => name !== except && providers.get(kind)?.account === account,
  );
  const logins = allLogins(account);
  return () => {
    for (const [name, settings] of others) {
      const held = logins.find(({ tokens }) => isAccount(tokens, settings.account));
      const setting = held && accountSetting(account, held.tokens);
      if (!setting || setting === settings.account) continue;
      const found = Object.hasOwn(config.get(profileSettings), name) ? {} : settings;
      saveSetting(["profiles", name], { ...found, account: setting });
    }
  };
}

/** Signs in, or takes a login that exists. Returns the profile's `account`. */
export async function chooseAccount(
  config: Config,
  account: Account,
  request: { profile: string; method?: Method; account?: string },
  before: ProfileSettings | undefined,
  dialog: Dialog,
): Promise<string | undefined> {
  // A damaged file must stop this before the user goes through the browser.
  const own = ownLogins(account.name);
  if (request.account) return accountSetting(account, namedLogin(account, request.account).tokens);
  const authority = await account.authority?.();
  if (!authority?.signIn) return undefined;
  if (request.method && !authority.methods.includes(request.method))
    throw new UsageError(`${account.name} has no ${request.method} sign-in. It has: ${authority.methods.join(", ")}.`);

  const methods = authority.methods.toSorted((a, b) =>
    isRemote() ? Number(a === "browser") - Number(b === "browser") : 0,
  );
  const logins = dialog.interactive ? distinctLogins(account) : [];
  const options = [...logins.map(loginOption), ...methods.map((value) => ({ value, label: METHODS[value] }))];
  const picked = request.method ?? (options.length > 1 ? await dialog.choose("How?", options) : methods[0]);
  const existing = logins.find((login) => loginOption(login).value === picked);
  if (existing) return accountSetting(account, existing.tokens);

  const previous = before && own.find(({ tokens }) => isAccount(tokens, before.account));
  const tokens = await authority.signIn(picked as Method, dialog, previous?.tokens);
  const pinOthers = pinner(config, account, request.profile);
  await saveOwn(account.name, tokens);
  pinOthers();
  dialog.say(`Signed in as ${loginLabel(tokens)}.`);
  return accountSetting(account, tokens);
}
