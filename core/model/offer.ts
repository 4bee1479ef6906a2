/** The models that a profile can run, for pickers and `sui models`. */
import * as v from "valibot";
import type { Config } from "../config/config.ts";
import { messageOf, UsageError } from "../errors.ts";
import { providers } from "../registry.ts";
import { secretsOf } from "../run.ts";
import { offerSettings } from "../settings/offer.ts";
import { EFFORTS, pricingSchema, WIRES } from "../settings/profiles.ts";
import { oneLine } from "../util/text.ts";
import { duration } from "../util/time.ts";
import { MODELS, type ModelEntry, VENDOR_HOSTS } from "./catalog.ts";
import { isFailure } from "./failure.ts";
import { MODEL_ID, readListing, writeListing } from "./listing.ts";
import { availableProfiles, isOffered, type Profile, resolveProfile, STANDARD_SPEED, withModel } from "./profile.ts";
import { formatTokens } from "./usage-text.ts";

const FRESH_MS = 15 * 60_000;

export interface Catalogue {
  /** Each is the profile as it would be with that model. `model` is the exact ID; `listed.label` is only for show. */
  models: Profile[];
  /** When the provider listed them. Absent if it never has: they are then the ones that sui knows of. */
  at?: number;
  /** Why the provider could not be asked. With `at`, the list is stale. */
  problem?: string;
  /** The problem is with the key or sign-in. */
  refused?: boolean;
  /** The server answered, with something else than a list. */
  unlisted?: boolean;
}

const maybe = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
const tokens = maybe(v.pipe(v.number(), v.safeInteger(), v.minValue(1)));
const line = maybe(
  v.pipe(
    v.string(),
    v.transform((text) => oneLine(text.replace(/\p{C}/gu, " "), 100)),
  ),
);
const names = (keep: (name: string) => boolean) => maybe(v.pipe(v.array(v.string()), v.filterItems(keep)));
const isWord = (name: string): boolean => /^[\w-]{1,30}$/.test(name);
const isEffort = (name: string): boolean => (EFFORTS as readonly string[]).includes(name);

/** A server's word is taken only where it has the right form. */
const entrySchema = v.object({
  id: v.pipe(v.string(), v.regex(MODEL_ID)),
  label: line,
  note: line,
  context_window: tokens,
  max_output_tokens: tokens,
  image_input: maybe(v.boolean()),
  efforts: names(isEffort),
  other_efforts: names((effort) => isWord(effort) && !isEffort(effort)),
  default_effort: maybe(v.picklist(EFFORTS)),
  speeds: names(isWord),
  wire: maybe(v.picklist(WIRES)),
  pricing: maybe(pricingSchema),
});

function cleaned(entries: ModelEntry[]): ModelEntry[] {
  const valid = entries.flatMap((entry) => {
    const { success, output } = v.safeParse(entrySchema, { ...entry, other_efforts: entry.efforts });
    return success ? [[output.id, JSON.parse(JSON.stringify(output)) as ModelEntry] as const] : [];
  });
  return [...new Map(valid).values()];
}

/** The profiles that pickers show. */
export const offeredProfiles = (config: Config): string[] =>
  Object.entries(availableProfiles(config)).flatMap(([name, settings]) =>
    isOffered(config, name, settings) ? name : [],
  );

/** For listing its models. Its speed is left out, since only that list can confirm it. */
export const listable = (config: Config, profile: string): Profile =>
  resolveProfile(config, "solo", { profile, speed: STANDARD_SPEED });

function catalogueOf(config: Config, profile: Profile, listing?: { at: number; models: ModelEntry[] }): Catalogue {
  const vendor = (VENDOR_HOSTS[profile.host] ?? MODELS[profile.model])?.vendor;
  const known = Object.keys(MODELS).filter((id) => MODELS[id]?.vendor === vendor && !profile.included);
  const entries: ModelEntry[] = listing?.models ?? [...new Set([profile.model, ...known])].map((id) => ({ id }));
  const patterns = config
    .get(offerSettings)
    .models.map((pattern) => new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`, "i"));
  const offered = entries.filter(({ id }) => id && (!patterns.length || patterns.some((pattern) => pattern.test(id))));
  return { at: listing?.at, models: offered.map((entry) => withModel(profile, entry.id, entry)) };
}

/** What can be shown at once, without the network. */
export const cachedCatalogue = (config: Config, profile: Profile): Catalogue =>
  catalogueOf(config, profile, readListing(profile));

/** Asks the provider, unless it was asked in the last 15 minutes. It throws only if `signal` aborts. */
export async function catalogue(
  config: Config,
  profile: Profile,
  { refresh = false, signal = new AbortController().signal }: { refresh?: boolean; signal?: AbortSignal } = {},
): Promise<Catalogue> {
  const listing = readListing(profile);
  const provider = providers.get(profile.kind);
  const isFresh = listing && Math.abs(Date.now() - listing.at) < FRESH_MS;
  if (!provider?.listModels || (isFresh && !refresh)) return catalogueOf(config, profile, listing);
  const secrets = secretsOf(config);
  try {
    const models = cleaned(await provider.listModels({ profile, secrets, signal }));
    writeListing(profile, models);
    return catalogueOf(config, profile, { at: Date.now(), models });
  } catch (error) {
    signal.throwIfAborted();
    const refused = error instanceof UsageError || isFailure(error, "auth");
    const problem = oneLine(secrets.mask(messageOf(error)), 400);
    return { ...catalogueOf(config, profile, listing), problem, refused, unlisted: isFailure(error, "invalid") };
  }
}

const rounded = (count: number): string => formatTokens(count).replace(/\.0+(?=\D)/, "");

/** USD per million tokens, in and out, then the same for each long-context tier. */
export function priceText({ included, pricing }: Profile): string {
  if (included) return "included";
  if (!pricing) return "unknown";
  if (!pricing.input && !pricing.output) return "free";
  const pair = ({ input, output }: { input: number; output: number }): string => `$${input}/$${output}`;
  const tiers = (pricing.tiers ?? []).map((tier) => `${pair(tier)} over ${rounded(tier.above)}`);
  return [pair(pricing), ...tiers].join(", ");
}

export const windowText = (profile: Profile): string =>
  profile.window_assumed ? "unknown" : rounded(profile.context_window);

export function catalogueWarning({ at, problem }: Catalogue): string | undefined {
  if (!problem) return undefined;
  return `${at === undefined ? "not listed" : `stale, from ${duration(Date.now() - at)} ago`}. ${problem}`;
}

/** A provider's list may lack the model that a profile names. */
export const including = (own: Profile, models: Profile[]): Profile[] =>
  models.some(({ model }) => model === own.model) ? models : [own, ...models];
