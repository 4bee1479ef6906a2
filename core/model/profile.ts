import type { Config } from "../config/config.ts";
import { UsageError } from "../errors.ts";
import { configFile } from "../paths.ts";
import { providers } from "../registry.ts";
import { offerSettings } from "../settings/offer.ts";
import {
  defaultProfileSettings,
  EFFORTS,
  type Effort,
  type Pricing,
  type ProfileSettings,
  profileSettings,
  type Role,
  roleSettings,
} from "../settings/profiles.ts";
import { isLoopback } from "../util/proxy.ts";
import { suggest } from "../util/suggest.ts";
import { effortFor, type ModelEntry, type ModelFacts, modelFacts, VENDOR_HOSTS } from "./catalog.ts";
import { listedModel, modelIdOf } from "./listing.ts";
import type { Lookup, Provider } from "./provider.ts";

/** Enough of a profile to tell its server and its account. */
export interface Connection extends ProfileSettings {
  name: string;
  base_url: string;
}

/** A profile's settings, completed from what is known of its provider and model. */
export interface Profile extends Connection {
  /** As they were before that. */
  settings: ProfileSettings;
  /** What the provider says of the model. */
  listed: ModelEntry;
  /** A subscription pays for its requests, so it has no `pricing`. */
  included: boolean;
  host: string;
  context_window: number;
  /** Nothing states the window, so it is a guess. */
  window_assumed: boolean;
  image_input: boolean;
  /** Tokens of the window that are kept free for the reply. */
  reply_tokens: number;
  facts?: ModelFacts;
}

/** What the user picked, by flag or in a front end. It outranks the config. */
export interface ModelChoice {
  profile?: string;
  model?: string;
  effort?: string;
  speed?: string;
}

export class NoProvider extends UsageError {
  constructor() {
    super(
      "No model is set up. Run `sui auth` to sign in, set ANTHROPIC_API_KEY or OPENAI_API_KEY, " +
        `or add a profile to ${configFile()}. \`sui demo\` needs no key.`,
    );
  }
}

const UNKNOWN_WINDOW = 128_000;
const USUAL_REPLY = 32_000;
export const STANDARD_SPEED = "standard";

/** What a profile says of its own model does not hold for another. */
export const NO_MODEL = {
  pricing: undefined,
  context_window: undefined,
  max_output_tokens: undefined,
  image_input: undefined,
  wire: undefined,
  speed: undefined,
};

export const byRank = (): Provider[] => providers.all().sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));

/** Whether `[offer]` lists the profile, by its own name or that of its service. */
export function isOffered(config: Config, name: string, { kind, base_url }: ProfileSettings): boolean {
  const { vendors } = config.get(offerSettings);
  if (!vendors.length || vendors.includes(name)) return true;
  const services = providers.get(kind)?.services ?? [];
  const origin = (url = ""): string | undefined => URL.parse(url)?.origin;
  const service = services.find(({ settings }) => origin(settings?.base_url) === origin(base_url)) ?? services.at(-1);
  return vendors.includes(service?.name ?? kind);
}

/** Configured profiles first, then those that providers find. Lazily, since reading other programs' logins costs time. */
function* eachProfile(config: Config): Generator<[name: string, settings: ProfileSettings]> {
  const configured = config.get(profileSettings);
  yield* Object.entries(configured);
  const taken = new Set(Object.keys(configured));
  for (const provider of byRank()) {
    for (const [name, found] of Object.entries(provider.discover?.(process.env) ?? {})) {
      if (taken.has(name) || !isOffered(config, name, found)) continue;
      taken.add(name);
      yield [name, found];
    }
  }
}

export const availableProfiles = (config: Config): Record<string, ProfileSettings> =>
  Object.fromEntries(eachProfile(config));

export function resolveProfile(config: Config, role: Role, choice: ModelChoice = {}): Profile {
  const forRole = config.get(roleSettings)[role];
  const named = choice.profile ?? forRole ?? config.get(defaultProfileSettings);
  const [name = named, settings] = eachProfile(config).find(([other]) => other === (named ?? other)) ?? [];
  if (name === undefined) throw new NoProvider();
  if (!settings) {
    const problem = `no profile is named "${name}". ${suggest(name, Object.keys(availableProfiles(config)))}`;
    if (choice.profile) throw new UsageError(`--profile or SUI_PROFILE: ${problem}`);
    throw config.error(forRole ? ["roles", role] : ["default_profile"], problem);
  }
  if (!providers.get(settings.kind)) {
    throw config.error(["profiles", name, "kind"], `unknown kind. ${suggest(settings.kind, providers.names())}`);
  }
  // The config's addresses have been checked, so this one is from the environment.
  if (settings.base_url && !/^https?:\/\//i.test(settings.base_url))
    throw new UsageError(`${name.toUpperCase()}_BASE_URL must be a URL like https://host/v1.`);
  const effort = choice.effort ?? settings.effort;
  if (effort !== undefined && !EFFORTS.includes(effort as Effort)) {
    throw new UsageError(`--effort or SUI_EFFORT: "${effort}" is not an effort. ${suggest(effort, EFFORTS)}`);
  }
  const own = completeProfile(name, { ...settings, effort: effort as Effort | undefined });
  const { model = own.model } = choice;
  const profile = withModel(own, /\s/.test(model) ? modelIdOf(model, own) : model);
  const speed = choice.speed ?? profile.speed ?? STANDARD_SPEED;
  const speeds = speedsOf(profile);
  if (!speeds.includes(speed)) {
    const unlisted = providers.get(profile.kind)?.account && !listedModel(profile, profile.model);
    const cure = `${suggest(speed, speeds)}${unlisted ? " `sui models` looks up the plan's tiers." : ""}`;
    const problem = `${profile.model} has no speed "${speed}" here. ${cure}`;
    throw choice.speed ? new UsageError(`--speed: ${problem}`) : config.error(["profiles", name, "speed"], problem);
  }
  const tier = speed === STANDARD_SPEED ? undefined : speed;
  return { ...profile, speed: tier, settings: { ...profile.settings, speed: tier } };
}

export const speedsOf = (profile: Profile): string[] => [STANDARD_SPEED, ...(profile.listed.speeds ?? [])];

/** The same connection with another model. `entry` stands in for the cached catalogue's. */
export function withModel(profile: Profile, model: string, entry?: ModelEntry): Profile {
  const { name, settings } = profile;
  if (model === profile.model) return entry ? completeProfile(name, settings, entry) : profile;
  const other = completeProfile(name, { ...settings, ...NO_MODEL, model }, entry);
  if (!other.window_assumed || !settings.context_window) return other;
  // A window that was stated for this server is a better guess than the general one.
  return completeProfile(name, { ...other.settings, context_window: settings.context_window }, entry);
}

/** The snapshot's facts as the provider corrects them. A list of efforts is enough to know that a model reasons. */
function factsOf({ id, label, note, speeds, wire, ...listed }: ModelEntry): ModelFacts | undefined {
  const snapshot = modelFacts(id);
  if (snapshot) return { ...snapshot, ...listed };
  if (!listed.efforts?.length) return undefined;
  const usual = { context_window: UNKNOWN_WINDOW, max_output_tokens: USUAL_REPLY, image_input: false };
  return { vendor: "", reasoning: "effort", ...usual, ...listed };
}

export function completeProfile(name: string, settings: ProfileSettings, entry?: ModelEntry): Profile {
  const { model } = settings;
  const provider = providers.get(settings.kind);
  const base_url = (settings.base_url ?? provider?.baseUrl ?? "").replace(/\/+$/, "");
  const host = URL.parse(base_url)?.host ?? base_url;
  // A vendor's key goes to another host only when the profile names it.
  const vendor = provider?.account ? undefined : VENDOR_HOSTS[host];
  const connection = { ...settings, name, base_url, key_env: settings.key_env ?? vendor?.key_env };
  const listed = { ...provider?.assume?.(model), ...(entry ?? listedModel(connection, model)), id: model };
  const facts = factsOf(listed);
  const known = { ...modelFacts(model), ...listed };
  const stated = settings.context_window ?? known.context_window;
  const context_window = stated ?? UNKNOWN_WINDOW;
  const usualReply = Math.min(known.max_output_tokens ?? USUAL_REPLY, 64_000, Math.floor(context_window / 4));
  const wire = settings.wire ?? listed.wire;
  const cachesAnHour = settings.cache_ttl === "1h" && (wire ?? settings.kind) === "anthropic";
  const listedPrices = known.pricing && cachesAnHour ? pricedForAnHour(known.pricing) : known.pricing;
  const included = provider?.account !== undefined && !settings.pricing;
  return {
    ...connection,
    cheap_model: settings.cheap_model ?? vendor?.cheap_model,
    host,
    settings,
    listed,
    facts,
    effort: listed.efforts?.length === 0 ? undefined : effortFor(facts, settings.effort ?? listed.default_effort),
    included,
    context_window,
    window_assumed: stated === undefined,
    wire,
    reply_tokens: settings.max_output_tokens ?? usualReply,
    image_input: settings.image_input ?? known.image_input ?? false,
    pricing: included ? undefined : (settings.pricing ?? listedPrices),
  };
}

/** Listed prices are for the 5-minute cache. A write that lasts an hour costs twice the input price. */
function pricedForAnHour(pricing: Pricing): Pricing {
  const dearer = <T extends { input: number }>(prices: T): T => ({ ...prices, cache_write: 2 * prices.input });
  return { ...dearer(pricing), tiers: pricing.tiers?.map(dearer) };
}

/** Below this, the tools and system text leave no room to work, so `prepare` refuses it. */
export const LEAST_WINDOW = 8192;

/** The windows that `prepare` has found, by server and model. */
const realWindows = new Map<string, number>();
const windowKey = ({ base_url, model }: Profile): string => `${base_url} ${model}`;

function limitedTo(window: number, { name, settings, effort }: Profile, entry: ModelEntry): Profile {
  const own = { ...settings, model: entry.id, effort };
  const context_window = Math.min(window, settings.context_window ?? window);
  return { ...completeProfile(name, { ...own, context_window }, entry), settings: own };
}

/** The profile as its server will run it now. A window that the server does not have is never used. */
export async function prepareProfile(lookup: Lookup): Promise<Profile> {
  const { profile } = lookup;
  const entry = await providers.get(profile.kind)?.prepare?.(lookup);
  if (!entry) return profile;
  const { context_window = UNKNOWN_WINDOW } = entry;
  const prepared = limitedTo(context_window, profile, entry);
  for (const key of [profile, prepared].map(windowKey)) realWindows.set(key, context_window);
  return prepared;
}

/** For a request that is sized before `prepare` can run. */
const surelyFitting = (profile: Profile): Profile =>
  providers.get(profile.kind)?.prepare
    ? limitedTo(realWindows.get(windowKey(profile)) ?? LEAST_WINDOW, profile, profile.listed)
    : profile;

/** The configured compactor, else the cheap model of the chat's own provider, else the chat's model. */
export function compactorProfile(config: Config, chat: Profile): Profile {
  if (config.get(roleSettings).compactor) return surelyFitting(resolveProfile(config, "compactor"));
  const usual = providers.get(chat.kind)?.cheapModel?.(chat.model);
  const cheap = surelyFitting(
    withModel(chat, chat.cheap_model ?? (usual && listedModel(chat, usual)?.id) ?? chat.model),
  );
  return { ...cheap, speed: undefined, effort: cheap.facts?.efforts?.includes("low") ? "low" : undefined };
}

/** How long its server may be silent. OpenAI's sends nothing while a model thinks, nor a local one while it reads. */
export const idleSeconds = ({ idle_seconds, facts, model, kind, base_url }: Profile): number =>
  idle_seconds ??
  (facts?.vendor === "openai" || model.startsWith("gpt-") || kind === "ollama" || isLoopback(base_url) ? 1200 : 300);

/** Identifies whose opaque reasoning a message carries. */
export const replaySource = ({ kind, host, model, wire }: Profile): string =>
  `${kind} ${host} ${model}${wire ? ` ${wire}` : ""}`;
