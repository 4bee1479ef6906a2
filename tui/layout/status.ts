import type { Mode } from "../../core/gate/access.ts";
import { cacheRate } from "../../core/model/usage.ts";
import { formatCost } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { percent, plural, sum } from "../../core/util/text.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { buttons, type Row } from "../style/rows.ts";
import { cut, safeLine, shortPath, spaces, widthOf } from "../style/text.ts";
import { ink } from "../style/theme.ts";

const MODE_COLORS: Record<Mode, keyof typeof ink> = {
  ask: "accent",
  edits: "good",
  auto: "warn",
  yolo: "bad",
  plan: "violet",
};

/** The chat's figures. A dash is a figure that the provider has not reported. */
export function figuresOf({ session, transcript, usage }: Chat): { context: number; cache: string; cost: string } {
  const total = totalOf(usage);
  const rate = cacheRate(total.first, total.later);
  return {
    context: (transcript.contextTokens ?? 0) / session.agent.profile.context_window,
    cache: rate === undefined ? "—" : percent(rate),
    cost: total.cost.reported || total.included ? formatCost(total) : "$—",
  };
}

/** Mode, model, effort, context, cache rate, cost, directory and branch. A narrow terminal drops them from the end. */
export function statusRow(app: App, width: number): Row {
  const { chat, driver } = app;
  if (!chat) return ` ${ink.dim(shortPath(app.root))}`;
  const { profile } = chat.session.agent;
  const { context, cache, cost } = figuresOf(chat);
  const run = (name: string) => () => app.attempt(() => app.command(name));
  const usage = (): unknown => app.attempt(() => app.showView("usage"));
  const jobs = chat.jobs.length;
  const used = chat.usage.length > 0;
  const all: [text: string | false | undefined, action?: () => void][] = [
    [driver && ink.bold(ink.violet(safeLine(driver.label)))],
    [ink.bold(ink[MODE_COLORS[chat.mode]](chat.mode)), run("mode")],
    [ink.text(safeLine(profile.model)), run("model")],
    [jobs > 0 && ink.warn(plural(jobs, "job")), run("jobs")],
    [profile.effort && ink.dim(profile.effort), run("effort")],
    [profile.speed && ink.dim(safeLine(profile.speed)), run("speed")],
    [
      (context > 0.8 ? ink.warn : ink.dim)(
        `ctx ${chat.session.run.usage.length && !context ? "—" : `${Math.ceil(context * 100)}%`}`,
      ),
      usage,
    ],
    [used && ink.dim(`cache ${cache}`), usage],
    [used && ink.dim(cost), usage],
  ];
  const parts = all.filter((part): part is [string, (() => void)?] => Boolean(part[0]));
  const room = (): number => width + 1 - sum(parts.map(([text]) => widthOf(text) + 3));
  while (parts.length > 2 && room() < 0) parts.pop();
  const path = shortPath(app.root);
  const name = path.slice(path.lastIndexOf("/") + 1);
  const branch = chat.branch && ` (${safeLine(chat.branch)})`;
  const place =
    [path + branch, name + branch, path].find((text) => widthOf(text) < room() - 1) ?? cut(name, room() - 2);
  const dot: [string] = [ink.faint(" · ")];
  const spaced = parts.flatMap((part, index) => (index ? [dot, part] : [part]));
  return buttons([[" "], ...spaced, [spaces(room() - widthOf(place)) + ink.dim(place)]], "");
}
