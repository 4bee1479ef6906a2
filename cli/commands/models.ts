import "../modules.ts";
import { Config } from "../../core/config/config.ts";
import { EXIT } from "../../core/errors.ts";
import {
  catalogue,
  catalogueWarning,
  listable,
  offeredProfiles,
  priceText,
  windowText,
} from "../../core/model/offer.ts";
import { NoProvider, type Profile, speedsOf } from "../../core/model/profile.ts";
import { defineCommand } from "../lib/command.ts";
import { printError, printJson } from "../lib/output.ts";
import { printTable } from "../lib/table.ts";

const HEADER = ["", "PROFILE", "MODEL", "WINDOW", "$/M IN/OUT", "IMAGES", "EFFORTS", "SPEEDS", ""];

const rowOf = (model: Profile, inUse: boolean): string[] => [
  inUse ? "*" : "",
  model.name,
  model.model,
  windowText(model),
  priceText(model),
  model.image_input ? "yes" : "no",
  model.facts?.efforts?.join(",") ?? "",
  model.listed.speeds?.join(",") ?? "",
  model.listed.note ?? "",
];

const recordOf = (model: Profile): object => ({
  profile: model.name,
  id: model.model,
  label: model.listed.label,
  context_window: model.window_assumed ? undefined : model.context_window,
  pricing: model.included ? "included" : model.pricing,
  image_input: model.image_input,
  efforts: model.facts?.efforts ?? [],
  speeds: speedsOf(model),
});

export default defineCommand({
  summary: "List the models of each profile's account",
  usage: ["[TEXT] [--profile NAME] [--refresh] [--json]"],
  flags: {
    profile: { value: "NAME", help: "only this profile's" },
    refresh: { help: "ask again, although the list is under 15 minutes old" },
    json: { help: "list as JSON Lines" },
  },
  examples: [["sui models sonnet", "Only those whose ID or label holds that text"]],
  async run({ profile: only, refresh, json }, words) {
    const config = new Config(process.cwd());
    const profiles = (only ? [only] : offeredProfiles(config)).map((profile) => listable(config, profile));
    if (!profiles.length) throw new NoProvider();
    const lists = await Promise.all(
      profiles.map(async (profile) => ({ profile, ...(await catalogue(config, profile, { refresh })) })),
    );
    const matches = ({ model, listed }: Profile): boolean =>
      words.every((word) => `${model} ${listed.label ?? ""}`.toLowerCase().includes(word.toLowerCase()));
    const found = lists.flatMap((list) => list.models.filter(matches).map((model) => ({ model, list })));
    if (json) for (const { model, list } of found) printJson({ ...recordOf(model), stale: list.problem !== undefined });
    else if (found.length)
      printTable([HEADER, ...found.map(({ model, list }) => rowOf(model, model.model === list.profile.model))]);
    if (!found.length) printError("No model is listed. An exact ID can still be given with --model.");
    for (const list of lists) if (list.problem) printError(`${list.profile.name}: ${catalogueWarning(list)}`);
    return lists.every(({ problem, at }) => problem && at === undefined) ? EXIT.failed : EXIT.done;
  },
});
