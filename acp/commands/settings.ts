/** Commands that change how the chat or the project is set up. */
import { UsageError } from "../../core/errors.ts";
import { STANDARD_SPEED, speedsOf } from "../../core/model/profile.ts";
import { WEB_ACCESS, webSettings } from "../../core/settings/web.ts";
import { suggest } from "../../core/util/suggest.ts";
import { commandFor, effortsOf, modelOptions } from "../options.ts";
import type { Slash, Talk } from "./talk.ts";

/** `typed` if it is one of `values`. With nothing typed, the user picks. */
async function oneOf(
  talk: Talk,
  title: string,
  values: readonly string[],
  typed: string,
  now?: string,
): Promise<string | undefined> {
  if (typed && !values.includes(typed)) throw new UsageError(`"${typed}" is not on offer. ${suggest(typed, values)}`);
  const options = values.map((value) => ({ value, label: value, hint: value === now ? "in use" : undefined }));
  return typed || talk.choose({ title }, options);
}

export const model: Slash = {
  summary: "Go on with another model",
  usage: "[PROFILE/MODEL]",
  async run(talk, args) {
    const { profile } = talk.session.agent;
    const listed = modelOptions(talk.session).flatMap(({ options }) => options.map(({ value }) => value));
    const picked = args || (await oneOf(talk, "Model", listed, "", `${profile.name}/${profile.model}`));
    if (!picked) return;
    talk.start(commandFor(talk.session, "model", picked));
    talk.say(`The chat goes on with ${picked}.`);
  },
};

export const effort: Slash = {
  summary: "Choose how hard the model thinks",
  usage: "[LEVEL]",
  async run(talk, args) {
    const { profile } = talk.session.agent;
    const levels = effortsOf(profile);
    if (!levels.length) throw new UsageError(`${profile.model} has no levels of effort.`);
    const picked = await oneOf(talk, `Effort of ${profile.model}`, levels, args.toLowerCase(), profile.effort);
    if (!picked) return;
    talk.start(commandFor(talk.session, "effort", picked));
    talk.say(`The effort is ${picked}.`);
  },
};

export const speed: Slash = {
  summary: "Choose the provider's speed tier; a faster one costs more",
  usage: "[TIER]",
  async run(talk, args) {
    const { profile } = talk.session.agent;
    const tiers = speedsOf(profile);
    if (tiers.length === 1) throw new UsageError(`${profile.model} has only one speed here.`);
    const now = profile.speed ?? STANDARD_SPEED;
    const picked = await oneOf(talk, `Speed of ${profile.model}`, tiers, args.toLowerCase(), now);
    if (!picked) return;
    talk.start({ type: "model", choice: { speed: picked } });
    talk.say(`The speed is ${picked}.`);
  },
};

export const web: Slash = {
  summary: "Set web research for every chat; queries and URLs are sent to Exa",
  usage: "[off|ask|auto]",
  async run(talk, args) {
    const { run, agent } = talk.session;
    const now = run.refreshConfig().get(webSettings).access;
    const picked = await oneOf(talk, "Web research, through Exa", WEB_ACCESS, args.toLowerCase(), now);
    if (!picked) return;
    (await import("../../core/config/save.ts")).saveSetting(["web", "access"], picked);
    agent.gate.revoke("web");
    talk.say(`Web research is set to ${picked}.`);
  },
};

export const trust: Slash = {
  summary: "Review this project's config and extensions, and let them take effect",
  idleOnly: true,
  run: async (talk) => (await import("../../core/flows/trust.ts")).reviewTrust(talk.session.agent.workspace.root, talk),
};
