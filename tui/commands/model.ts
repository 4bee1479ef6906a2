import { modelIdOf } from "../../core/model/listing.ts";
import {
  type Catalogue,
  cachedCatalogue,
  catalogue,
  catalogueWarning,
  including,
  listable,
  offeredProfiles,
  priceText,
  windowText,
} from "../../core/model/offer.ts";
import { availableProfiles, type Profile, speedsOf } from "../../core/model/profile.ts";
import { formatTokens } from "../../core/model/usage-text.ts";
import { plural } from "../../core/util/text.ts";
import { within } from "../../core/util/time.ts";
import type { App } from "../app.ts";
import type { Choice } from "../dialogs/select.ts";
import { defineSlash } from "../extend.ts";

/** A slow provider's earlier list is shown after this, and its answer is kept for the next time. */
const PATIENCE_MS = 1000;

type Listed = Catalogue & { own: Profile };
type Pick = { profile: string; model: string };

async function listsOf({ config, dialogs }: App, profiles: Profile[]): Promise<Listed[]> {
  const lists = profiles.map((own): Listed => ({ own, ...cachedCatalogue(config, own) }));
  const asked = Promise.all(lists.map(async (list) => Object.assign(list, await catalogue(config, list.own))));
  const inTime = await within(asked, PATIENCE_MS);
  if (!inTime && lists.some(({ at, problem }) => at === undefined && !problem))
    await dialogs.progress({ title: "Models", message: "Asking the providers. Esc shows what is known." }, () => asked);
  return lists;
}

function factsOf(model: Profile): string {
  const speeds = speedsOf(model);
  return [
    model.listed.label ?? model.model,
    `context ${windowText(model)}`,
    model.pricing ? `${priceText(model)} per M tokens in/out` : `price ${priceText(model)}`,
    model.image_input ? "images" : "text only",
    model.facts?.efforts?.length && `efforts ${model.facts.efforts.join(", ")}`,
    speeds.length > 1 && `speeds ${speeds.join(", ")}`,
    model.listed.note,
  ]
    .filter(Boolean)
    .join(" · ");
}

function choicesOf(list: Listed, now: Profile, used: number): Choice<Pick>[] {
  const inUse = list.own.name === now.name ? now : list.own;
  const models = including(inUse, list.models);
  const outgrown = `This chat, at ${formatTokens(used)} tokens, is over that window. More of it would be folded.`;
  return models.map((model) => ({
    value: { profile: model.name, model: model.model },
    label: model.model,
    group: model.name + (list.problem && list.at !== undefined ? " (stale)" : ""),
    current: model.name === now.name && model.model === now.model,
    cells: [windowText(model), priceText(model).replace(/,.*/, "+")].map((cell) => cell.replace("unknown", "—")),
    facts: factsOf(model),
    warning: used > model.context_window ? outgrown : catalogueWarning(list),
  }));
}

export default defineSlash({
  summary: "Switch the model; the chat goes on",
  usage: "[ID or PROFILE]",
  async run(app, args) {
    const { session, config } = app;
    const now = session.agent.profile;
    if (args && args !== now.model && Object.hasOwn(availableProfiles(config), args))
      return session.dispatch({ type: "model", choice: { profile: args } });
    if (args) return session.dispatch({ type: "model", choice: { model: modelIdOf(args, now) } });
    const profiles = offeredProfiles(config).map((profile) => listable(config, profile));
    const used = app.chat?.transcript.contextTokens ?? 0;
    const choices = (await listsOf(app, profiles)).flatMap((list) => choicesOf(list, now, used));
    const choice = await app.dialogs.select<Pick>({
      title: `${plural(choices.length, "model")} from ${plural(profiles.length, "vendor")}`,
      choices,
      columns: ["Ctx", "$/M"],
      other: (model) =>
        /\s/.test(model)
          ? undefined
          : { value: { profile: now.name, model }, label: `Use "${model}" with ${now.name}` },
    });
    return choice && session.dispatch({ type: "model", choice });
  },
});
