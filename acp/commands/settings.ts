/** Commands that change how the chat or the project is set up. */
import { pickEffort, pickSpeed, pickWord } from "../../core/flows/pick.ts";
import { WEB_ACCESS, webSettings } from "../../core/settings/web.ts";
import { commandFor, modelOptions } from "../options.ts";
import type { Slash } from "./talk.ts";

export const model: Slash = {
  summary: "Go on with another model",
  usage: "[PROFILE/MODEL]",
  async run(talk, args) {
    const { profile } = talk.session.agent;
    const listed = modelOptions(talk.session).flatMap(({ options }) => options.map(({ value }) => value));
    const picked =
      args || (await pickWord(talk, { title: "Model", words: listed, now: `${profile.name}/${profile.model}` }));
    if (!picked) return;
    talk.start(commandFor(talk.session, "model", picked));
    talk.say(`The chat goes on with ${picked}.`);
  },
};

export const effort: Slash = {
  summary: "Choose how hard the model thinks",
  usage: "[LEVEL]",
  async run(talk, args) {
    const picked = await pickEffort(talk, talk.session.agent.profile, args);
    if (!picked) return;
    talk.start(commandFor(talk.session, "effort", picked));
    talk.say(`The effort is ${picked}.`);
  },
};

export const speed: Slash = {
  summary: "Choose the provider's speed tier; a faster one costs more",
  usage: "[TIER]",
  async run(talk, args) {
    const picked = await pickSpeed(talk, talk.session.agent.profile, args);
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
    const picked = await pickWord(talk, { title: "Web research, through Exa", words: WEB_ACCESS, now }, args);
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
