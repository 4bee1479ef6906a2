import { EFFORTS, type Effort, type Pricing, type Wire } from "../settings/profiles.ts";
import { table } from "../util/table.ts";
import models from "./models.json";

/** What is known of a model without asking its provider. */
export interface ModelFacts {
  vendor: string;
  context_window: number;
  max_output_tokens: number;
  image_input: boolean;
  /** How its thinking is steered: by a named effort, or by a token budget. */
  reasoning?: "effort" | "budget";
  /** Empty if the provider says that it takes none. */
  efforts?: string[];
  /** Whether it takes OpenAI's explicit cache breakpoints. */
  cache_marks?: boolean;
  pricing?: Pricing;
}

/** What a provider says of one of its models. It outranks the snapshot. */
export interface ModelEntry extends Partial<ModelFacts> {
  id: string;
  /** For show only. */
  label?: string;
  note?: string;
  /** Efforts that it lists and sui cannot send. */
  other_efforts?: string[];
  /** The effort for a user who has named none. */
  default_effort?: Effort;
  /** Its tiers besides `standard`. */
  speeds?: string[];
  /** For a provider that serves its models on several wires. */
  wire?: Wire;
}

/** A snapshot, written by scripts/update-models.ts. */
export const MODELS = table(models as Record<string, ModelFacts>);

/** Also finds `vendor/model`, as gateways spell it, and a dated release. */
export function modelFacts(id: string): ModelFacts | undefined {
  const bare = id.slice(id.lastIndexOf("/") + 1).replace(/-\d{4}-?\d\d-?\d\d$/, "");
  const name = [id, bare, bare.replaceAll(".", "-")].find((name) => name in MODELS);
  return name ? MODELS[name] : undefined;
}

/** Servers refuse an effort that a model lacks, so this is the next higher one that it has, else its highest. */
export function effortFor(facts: ModelFacts | undefined, asked: Effort | undefined): Effort | undefined {
  if (!facts || !asked || facts.reasoning === "budget") return asked;
  const offered = EFFORTS.filter((effort) => facts.efforts?.includes(effort));
  if (!offered.length) return facts.reasoning && asked;
  return offered.find((effort) => EFFORTS.indexOf(effort) >= EFFORTS.indexOf(asked)) ?? offered.at(-1);
}

/** The vendors' own hosts: the usual key variable, and the model that writes summaries. */
export const VENDOR_HOSTS = table<{ vendor: string; key_env: string; cheap_model: string }>({
  "api.anthropic.com": { vendor: "anthropic", key_env: "ANTHROPIC_API_KEY", cheap_model: "claude-haiku-5-5" },
  "api.openai.com": { vendor: "openai", key_env: "OPENAI_API_KEY", cheap_model: "gpt-6-luna" },
  "api.deepseek.com": { vendor: "deepseek", key_env: "DEEPSEEK_API_KEY", cheap_model: "deepseek-flash" },
  "generativelanguage.googleapis.com": {
    vendor: "google",
    key_env: "GEMINI_API_KEY",
    cheap_model: "gemini-flash-lite-latest",
  },
});
