/** Who is signed in where, and signing out. */
import { rmSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { messageOf } from "../errors.ts";
import { apiKey, keyFilePath, keyringEntry } from "../model/key.ts";
import { dropListing } from "../model/listing.ts";
import { availableProfiles, completeProfile, type Profile } from "../model/profile.ts";
import { providers } from "../registry.ts";
import { statOf } from "../util/files.ts";
import { duration } from "../util/time.ts";
import type { Account, Tokens } from "./account.ts";
import { ownKeyFile } from "./choose-key.ts";
import { locked } from "./lock.ts";
import { allLogins, findLogin, isAccount, loginLabel, requireLogin } from "./logins.ts";
import { changeOwn, ownFile, ownLogins } from "./own-store.ts";
import { findService, type Offer } from "./services.ts";

/** What is at hand for a service, in a few words. */
export function foundFor({ name, provider, settings }: Offer): string | undefined {
  const [login] = provider.account ? allLogins(provider.account) : [];
  if (login) return `${loginLabel(login.tokens)}, ${login.store === "sui" ? "signed in" : `from ${login.store}`}`;
  if (settings?.key_env && process.env[settings.key_env]) return `$${settings.key_env} is set`;
  return provider.discover?.(process.env)[name] && "found on this machine";
}

interface Standing {
  profile: string;
  kind: string;
  model: string;
  ready: boolean;
  /** Where its key or sign-in comes from, or what is wrong. Never a secret. */
  credentials: string;
}

function lifeOf({ expires, refresh }: Tokens): string {
  if (expires === undefined || expires > Date.now() + 365 * 86_400_000) return "";
  if (expires > Date.now()) return `, token good for ${duration(expires - Date.now())}`;
  return refresh ? ", to be refreshed" : ", expired";
}

/** Throws if the profile has none that can be used. */
export async function credentialsOf(profile: Profile): Promise<string> {
  const key = await apiKey(profile);
  if (profile.api_key) return "key in the config";
  if (profile.key_file) return `key in ${keyFilePath(profile.key_file)}`;
  if (profile.keyring) return "key in the OS keyring";
  if (profile.key_env) return `key in $${profile.key_env}`;
  const account = providers.get(profile.kind)?.account;
  if (!key || !account) return "no key";
  const { tokens, store } = requireLogin(account, profile.account);
  return `${loginLabel(tokens)}, signed in with ${store}${lifeOf(tokens)}`;
}

const profilesOf = (config: Config): Profile[] =>
  Object.entries(availableProfiles(config)).map(([name, settings]) => completeProfile(name, settings));

/** It sends no request. */
export const standings = (config: Config): Promise<Standing[]> =>
  Promise.all(
    profilesOf(config).map(async (profile) => ({
      profile: profile.name,
      kind: profile.kind,
      model: profile.model,
      ...(await credentialsOf(profile).then(
        (credentials) => ({ ready: true, credentials }),
        (error) => ({ ready: false, credentials: messageOf(error) }),
      )),
    })),
  );

async function forgetLogins(account: Account, users: Profile[], wanted: string | undefined): Promise<string[]> {
  const gone = await locked(ownFile(account.name), () => {
    const meant = ownLogins(account.name).filter(({ tokens }) => isAccount(tokens, wanted));
    for (const { tokens } of meant) for (const profile of users) dropListing({ ...profile, account: tokens.id });
    changeOwn(account.name, (all) => all.filter((tokens) => !isAccount(tokens, wanted)));
    return meant;
  });
  const authority = await account.authority?.();
  const lines: string[] = [];
  for (const { tokens } of gone) {
    const failure = await authority?.revoke?.(tokens).catch(messageOf);
    lines.push(`Signed ${loginLabel(tokens)} out of ${account.name}.`);
    if (failure) lines.push(`The service was not told (${failure}), so end the session in the account's settings.`);
  }
  for (const { tokens, store } of allLogins(account)) {
    const cure = store === "sui" ? `Add --account ${tokens.user ?? tokens.id}` : "Sign out there";
    const usable = store === "sui" ? "" : ", which sui can use";
    lines.push(`${store} is signed in as ${loginLabel(tokens)}${usable}. ${cure} to end that.`);
  }
  return lines;
}

async function forgetKey(profile: Profile): Promise<string[]> {
  const { name } = profile;
  const { key_file, keyring, api_key, key_env } = profile.settings;
  const path = keyFilePath(ownKeyFile(name));
  const lines: string[] = [];
  if (keyring || key_file) dropListing(profile);
  if (keyring && (await Bun.secrets.delete(keyringEntry(name))))
    lines.push(`Deleted ${name}'s key from the OS keyring.`);
  if (statOf(path)) lines.push(`Deleted ${path}.`);
  rmSync(path, { force: true });
  const theirs = api_key ? "the config" : key_file ? keyFilePath(key_file) : key_env && `$${key_env}`;
  if (theirs && theirs !== path) lines.push(`The key of ${name} is in ${theirs}, which is yours to remove.`);
  return lines;
}

/** Deletes what sui stored for a profile or a service, and says what it did. Other programs' logins are left alone. */
export async function signOut(config: Config, name: string, wanted?: string): Promise<string[]> {
  const profiles = profilesOf(config);
  const service = profiles.some((profile) => profile.name === name) ? undefined : findService(name);
  const profile = profiles.find((other) => other.name === (service?.name ?? name));
  const provider = service?.provider ?? providers.get(profile?.kind ?? "");
  const users = profiles.filter(({ kind }) => kind === provider?.id);
  // A service's name means all of its accounts, unless the profile of that name has one of its own.
  const isService = provider?.services?.some((other) => other.name === (service?.name ?? name));
  const own =
    profile?.account ?? (isService || !provider?.account ? undefined : findLogin(provider.account)?.tokens.id);
  const lines = [
    ...(profile ? await forgetKey(profile) : []),
    ...(provider?.account ? await forgetLogins(provider.account, users, wanted ?? own) : []),
  ];
  return lines.length ? lines : [`sui holds no key or sign-in for ${name}.`];
}
