import { messageOf, UsageError } from "../errors.ts";
import { apiKey, isSendable, keyFilePath, keyringEntry } from "../model/key.ts";
import type { ProfileSettings } from "../settings/profiles.ts";
import { writePrivate } from "../util/files.ts";
import { accountSetting, distinctLogins, loginOption, namedLogin } from "./choose-account.ts";
import type { Dialog, Option } from "./dialog.ts";
import type { Offer } from "./services.ts";

export const NO_KEY = { api_key: undefined, key_env: undefined, key_file: undefined, keyring: undefined };

export const ownKeyFile = (profile: string): string => `credentials/${profile}.key`;

interface KeyChoice {
  settings: Partial<ProfileSettings>;
  /** A new key, which `keep` stores once the service has accepted it. */
  typed?: string;
  keep?(): Promise<void>;
}

async function askKey(service: Offer, profile: string, place: string, dialog: Dialog): Promise<KeyChoice> {
  if (service.keyPage) dialog.visit({ text: "Get a key at", url: service.keyPage });
  const typed = (await dialog.ask({ message: "Paste the API key", secret: true })).trim();
  if (!typed) throw new UsageError("No key was given. Pipe one in, or name its variable with --key-env.");
  if (!isSendable(typed)) throw new UsageError("The key holds a line break or a non-ASCII character. Copy it again.");
  if (place === "run") {
    // The next start finds the variable unset, and asks again.
    const key_env = `SUI_${profile.toUpperCase().replace(/\W/g, "_")}_KEY`;
    return { settings: { key_env }, typed, keep: async () => void Object.assign(process.env, { [key_env]: typed }) };
  }
  if (place === "file") {
    const key_file = ownKeyFile(profile);
    return { settings: { key_file }, typed, keep: async () => writePrivate(keyFilePath(key_file), `${typed}\n`) };
  }
  const keep = (): Promise<void> =>
    Bun.secrets.set({ ...keyringEntry(profile), value: typed }).catch((error: unknown) => {
      throw new UsageError(`The OS keyring cannot be used (${messageOf(error)}). Keep the key in a file instead.`);
    });
  return { settings: { keyring: true }, typed, keep };
}

/** Where a profile's key comes from. What is at hand already is offered first. */
export async function chooseKey(
  service: Offer,
  request: { profile: string; keyEnv?: string; keyring?: boolean; account?: string; elsewhere: boolean },
  before: ProfileSettings | undefined,
  dialog: Dialog,
): Promise<KeyChoice> {
  const { account } = service.provider;
  if (request.keyEnv) return { settings: { key_env: request.keyEnv } };
  if (request.keyring) return askKey(service, request.profile, "keyring", dialog);
  if (account && request.account)
    return { settings: { account: accountSetting(account, namedLogin(account, request.account).tokens) } };

  const ready: (Option & KeyChoice)[] = [];
  const { api_key, key_env, key_file, keyring } = before ?? {};
  // `sui logout` deletes a key and leaves the profile.
  const stored = before && (key_file || keyring) && apiKey({ ...before, name: request.profile, base_url: "" });
  const isGone = stored && !(await stored.then(Boolean, () => false));
  if ((api_key || key_env || key_file || keyring) && !isGone)
    ready.push({ value: "kept", label: "Keep this profile's key", settings: { api_key, key_env, key_file, keyring } });
  // A vendor's key goes to another address only when the user names its variable.
  const usual = request.elsewhere ? undefined : service.settings?.key_env;
  if (usual && process.env[usual]) ready.push({ value: "env", label: `Use $${usual}`, settings: { key_env: usual } });
  for (const login of account && !request.elsewhere ? distinctLogins(account) : [])
    ready.push({ ...loginOption(login), settings: { account: account && accountSetting(account, login.tokens) } });
  if (service.key !== "required") ready.push({ value: "none", label: "No key", settings: {} });

  // A key that is piped in is meant to replace whatever is at hand.
  if (ready.length && (await dialog.piped?.()))
    return askKey(service, request.profile, keyring ? "keyring" : "file", dialog);

  const picked = await dialog.choose("Which key?", [
    ...ready.map(({ value, label, hint }) => ({ value, label, hint })),
    { value: "file", label: "Paste a key", hint: "kept in a file that only you can read" },
    { value: "keyring", label: "Paste a key for the OS keyring" },
    ...(dialog.staysOpen ? [{ value: "run", label: "Paste a key for this run only", hint: "never stored" }] : []),
    { value: "variable", label: "Name the variable that holds it" },
  ]);
  if (picked === "variable") {
    const name = (await dialog.ask({ message: "The variable's name", initial: usual })).trim().replace(/^\$/, "");
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new UsageError("Give the name of a variable, not the key itself.");
    return { settings: { key_env: name } };
  }
  return ready.find(({ value }) => value === picked) ?? askKey(service, request.profile, picked, dialog);
}
