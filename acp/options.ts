/** Modes, models and efforts, as the protocol offers them. */
import type { SessionConfigOption, SessionConfigSelectGroup, SessionModeState } from "@agentclientprotocol/sdk";
import type { Config } from "../core/config/config.ts";
import { UsageError } from "../core/errors.ts";
import { effortsOf } from "../core/flows/pick.ts";
import { MODES, type Mode } from "../core/gate/access.ts";
import { MODE_MEANINGS } from "../core/gate/mode-text.ts";
import {
  cachedCatalogue,
  catalogue,
  catalogueWarning,
  including,
  listable,
  offeredProfiles,
  priceText,
  windowText,
} from "../core/model/offer.ts";
import { type ModelChoice, type Profile, STANDARD_SPEED } from "../core/model/profile.ts";
import type { Command, Session } from "../core/session.ts";
import { suggest } from "../core/util/suggest.ts";
import type { ModelGroup } from "./protocol.ts";

const USUAL_EFFORT = "default";

const profilesOf = (config: Config): Profile[] => offeredProfiles(config).map((profile) => listable(config, profile));

export const modelGroups = (config: Config, refresh = false): Promise<ModelGroup[]> =>
  Promise.all(
    profilesOf(config).map(async (own) => {
      const listed = await catalogue(config, own, { refresh });
      const models = including(own, listed.models).map((one) => ({
        model: one.model,
        label: one.listed.label,
        window: windowText(one),
        price: priceText(one),
        images: one.image_input,
      }));
      return { profile: own.name, warning: catalogueWarning(listed), models };
    }),
  );

export function modeNamed(name: unknown): Mode {
  const mode = MODES.find((one) => one === name);
  if (!mode) throw new UsageError(`"${name}" is not a mode. ${suggest(String(name), MODES)}`);
  return mode;
}

export const modesOf = ({ agent }: Session): SessionModeState => ({
  currentModeId: agent.gate.mode,
  availableModes: MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id] })),
});

/** It asks no provider: the lists are those that were last fetched. */
export function modelOptions({ run, agent: { profile: now } }: Session): SessionConfigSelectGroup[] {
  const config = run.refreshConfig();
  const offered = profilesOf(config);
  return (offered.some(({ name }) => name === now.name) ? offered : [now, ...offered]).map((own) => ({
    group: own.name,
    name: own.name,
    options: including(own.name === now.name ? now : own, cachedCatalogue(config, own).models).map((one) => ({
      value: `${own.name}/${one.model}`,
      name: one.listed.label ?? one.model,
    })),
  }));
}

export function configOptions(session: Session): SessionConfigOption[] {
  const { profile: now, gate } = session.agent;
  const groups = modelOptions(session);
  const efforts = new Set([USUAL_EFFORT, ...effortsOf(now), now.effort ?? USUAL_EFFORT]);
  const modes = MODES.map((value) => ({ value, name: value, description: MODE_MEANINGS[value] }));
  const type = "select";
  return [
    { type, id: "mode", category: "mode", name: "Mode", currentValue: gate.mode, options: modes },
    { type, id: "model", category: "model", name: "Model", currentValue: `${now.name}/${now.model}`, options: groups },
    {
      type,
      id: "effort",
      category: "thought_level",
      name: "Effort",
      currentValue: now.effort ?? USUAL_EFFORT,
      options: [...efforts].map((value) => ({ value, name: value })),
    },
  ];
}

/** Naming the profile drops all that was picked before. The speed tier stays, as long as the model does. */
export function switchTo({ agent: { profile: now } }: Session, choice: ModelChoice): Command {
  const same = choice.profile === now.name && choice.model === now.model;
  return { type: "model", choice: { ...choice, speed: same ? (now.speed ?? STANDARD_SPEED) : undefined } };
}

export function commandFor(session: Session, id: string, value: string | boolean): Command {
  if (id === "effort") {
    const { name, model } = session.agent.profile;
    return switchTo(session, { profile: name, model, effort: value === USUAL_EFFORT ? undefined : String(value) });
  }
  if (id !== "model") throw new UsageError(`There is no option "${id}". There are mode, model and effort.`);
  const [, profile, model] = /^([^/]+)\/(.+)$/.exec(String(value)) ?? [];
  if (!model) throw new UsageError(`A model is named PROFILE/MODEL, and "${value}" is not.`);
  return switchTo(session, { profile, model });
}
