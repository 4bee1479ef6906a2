/** From a service's name to a saved profile. The CLI and the TUI both run this, each with its own Dialog. */
import * as v from "valibot";
import { Config } from "../config/config.ts";
import { saveSetting } from "../config/save.ts";
import { UsageError } from "../errors.ts";
import { dropListing, modelIdOf } from "../model/listing.ts";
import { type Catalogue, catalogue, priceText, windowText } from "../model/offer.ts";
import { completeProfile, isOffered, NO_MODEL, type Profile } from "../model/profile.ts";
import { offerSettings } from "../settings/offer.ts";
import { type ProfileSettings, profileSchema, profileSettings } from "../settings/profiles.ts";
import type { Method } from "./account.ts";
import { chooseAccount } from "./choose-account.ts";
import { chooseKey, NO_KEY } from "./choose-key.ts";
import type { Dialog } from "./dialog.ts";
import { findService, type Offer, offeredServices } from "./services.ts";
import { foundFor } from "./status.ts";

/** What the user has said already. The rest is asked. */
export interface SignInRequest {
  service?: string;
  /** The service's name by default. */
  profile?: string;
  method?: Method;
  /** A login that exists, in place of a new one. */
  account?: string;
  model?: string;
  baseUrl?: string;
  keyEnv?: string;
  keyring?: boolean;
  /** A plan starts on its usual model unasked, since the front end has a picker beside the chat. */
  picksLater?: boolean;
}

async function chooseService(config: Config, name: string | undefined, dialog: Dialog): Promise<Offer> {
  if (name) return findService(name);
  const options = offeredServices(config).map((service) => ({
    value: service.name,
    label: service.title,
    hint: foundFor(service),
  }));
  const found = options.toSorted((a, b) => Number(!a.hint) - Number(!b.hint));
  if (!options.length) throw config.error(["offer", "vendors"], "names no provider that `sui auth` knows.");
  return findService(await dialog.choose("Which provider?", dialog.interactive ? found : options));
}

function checked<Key extends "base_url" | "key_env">(key: Key, what: string, value?: string): string | undefined {
  const { issues, output } = v.safeParse(profileSchema.entries[key], value);
  if (issues) throw new UsageError(`${what} ${issues[0].message}.`);
  return output as string | undefined;
}

async function chooseAddress(service: Offer, usual: string | undefined, dialog: Dialog): Promise<string | undefined> {
  if (!service.selfHosted) return usual;
  if (dialog.interactive)
    return dialog.ask({ message: "The server's address, such as http://host:8000/v1", initial: usual });
  if (usual) return usual;
  throw new UsageError(`Give the server's address: sui auth ${service.name} --base-url URL.`);
}

async function chooseModel(
  { models, at }: Catalogue,
  usual: string | undefined,
  dialog: Dialog,
  unasked = false,
): Promise<string> {
  const listed = at === undefined ? [] : models;
  if (!listed.length && !dialog.interactive) {
    if (usual) return usual;
    throw new UsageError("No model is listed there. Name one with --model ID.");
  }
  const options = listed
    .toSorted((a, b) => Number(b.model === usual) - Number(a.model === usual))
    .map((model) => ({
      value: model.model,
      label: model.model,
      hint: [model.listed.label, windowText(model), priceText(model), model.listed.note]
        .filter((part) => part && part !== "unknown")
        .join(" · "),
    }));
  if (unasked && options[0]) return options[0].value;
  const picked =
    listed.length && (await dialog.choose("Which model?", [...options, { value: "", label: "Type an ID" }]));
  return picked || dialog.ask({ message: "The model's exact ID", initial: usual });
}

/** Returns the profile that it saved. A sign-in is kept as soon as it succeeds; a key only once it is accepted. */
export async function signIn(root: string, request: SignInRequest, dialog: Dialog): Promise<Profile> {
  const config = new Config(root);
  const service = await chooseService(config, request.service, dialog);
  const { id: kind, account } = service.provider;
  const name = request.profile ?? service.name;
  if (!/^\w[\w.-]{0,63}$/.test(name)) throw new UsageError("A profile's name has letters, digits, dots and dashes.");
  const profiles = config.get(profileSettings);
  const before = Object.hasOwn(profiles, name) ? profiles[name] : undefined;
  if (before && before.kind !== kind)
    throw new UsageError(`Profile "${name}" is of kind ${before.kind}. Name another with --profile.`);
  const keyEnv = checked("key_env", "--key-env", request.keyEnv);
  if (account?.authority && (keyEnv || request.keyring)) throw new UsageError(`${service.name} takes no key.`);
  if (!account && request.account) throw new UsageError(`${service.name} has no logins for --account to pick from.`);
  if (!account?.authority && request.method)
    throw new UsageError(`${service.name} has no sign-in to choose a way for.`);

  const { key_env, ...usual } = service.settings ?? {};
  // The environment may point the vendor's variable at a gateway, and another program may have picked a model.
  const found = service.provider.discover?.(process.env)[service.name];
  const keyAddress = found?.base_url ?? usual.base_url;
  const given =
    request.baseUrl ??
    (await chooseAddress(service, before ? (before.base_url ?? usual.base_url) : keyAddress, dialog));
  // Servers' docs often show the address of the endpoint, not its base.
  const base_url = checked("base_url", "The address", given)?.replace(
    /\/(?:chat\/completions|responses|messages)\/?$/,
    "",
  );
  // They also often leave out the /v1 under which it serves.
  const versioned = base_url && base_url !== usual.base_url ? `${base_url.replace(/(?:\/v1)?\/?$/, "")}/v1` : base_url;
  // A key, and what was said of a model, belong to the server that they were given for.
  const kept = [base_url, versioned].includes(before?.base_url) ? before : undefined;
  let settings: ProfileSettings = { model: found?.model ?? usual.model ?? "", ...kept, kind, base_url };
  let keepKey: (() => Promise<void>) | undefined;
  if (account?.authority)
    settings.account = await chooseAccount(config, account, { ...request, profile: name }, kept, dialog);
  else if (service.key || keyEnv || request.keyring) {
    const key = await chooseKey(
      service,
      { ...request, profile: name, keyEnv, elsewhere: base_url !== keyAddress },
      kept,
      dialog,
    );
    settings = { ...settings, ...NO_KEY, ...key.settings };
    keepKey = key.keep;
    if (key.typed) settings.api_key = key.typed;
  }

  const listAt = (base_url: string | undefined): Promise<Catalogue> => {
    const tried = completeProfile(name, { ...settings, base_url });
    // The keyring's entry has the same name for the old key and the new.
    if (keepKey) dropListing(tried);
    return catalogue(config, tried, { refresh: true, signal: dialog.signal });
  };
  let listed = await listAt(base_url);
  if (listed.unlisted && versioned !== base_url) {
    const there = await listAt(versioned);
    if (!there.problem || there.refused) [listed, settings.base_url] = [there, versioned];
  }
  const draft = completeProfile(name, settings);
  // A variable may be set later, or only where sui will run.
  const unset = settings.key_env !== undefined && !process.env[settings.key_env];
  if (listed.refused && !unset) {
    const hasKey = account || draft.api_key || draft.key_env || draft.key_file || draft.keyring;
    const why = hasKey ? listed.problem : `${draft.host} wants a key. Paste or pipe one in, or use --key-env.`;
    throw new UsageError(`${why} Profile "${name}" was not saved.`);
  }
  if (listed.problem) dialog.say(`The models could not be listed. ${listed.problem}`);
  const unasked = request.picksLater && account?.authority !== undefined;
  const typed = request.model ?? (await chooseModel(listed, settings.model || undefined, dialog, unasked));
  const model = modelIdOf(typed, draft);
  if (listed.at !== undefined && !listed.models.some((other) => other.model === model))
    dialog.say(`${model} is not in the list of models, so it may be refused.`);
  if (kept && kept.model !== model) settings = { ...settings, ...NO_MODEL };

  dialog.signal.throwIfAborted();
  await keepKey?.();
  const dropped = Object.fromEntries(Object.keys(before ?? {}).map((key) => [key, undefined]));
  const saved = { ...dropped, ...settings, model, ...(keepKey && { api_key: undefined }) };
  const changed = Object.entries(saved).filter(([key, value]) => value !== before?.[key as keyof ProfileSettings]);
  saveSetting(["profiles", name], { kind, ...Object.fromEntries(changed) });
  if (!isOffered(config, name, saved)) {
    saveSetting(["offer", "vendors"], [...config.get(offerSettings).vendors, name]);
    dialog.say(`Added "${name}" to vendors under [offer].`);
  }
  return completeProfile(name, saved);
}
