/** The `_sui/` requests: what Desktop needs beyond the protocol. */
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { AgentApp, ContentBlock } from "@agentclientprotocol/sdk";
import * as v from "valibot";
import { Config } from "../../core/config/config.ts";
import { UsageError } from "../../core/errors.ts";
import { expandHome, homeDir } from "../../core/paths.ts";
import { loadEarlier, Transcript } from "../../core/transcript.ts";
import { statOf } from "../../core/util/files.ts";
import { availableCommands } from "../commands/commands.ts";
import { explained } from "../errors.ts";
import { modelGroups, switchTo } from "../options.ts";
import type { Requests } from "../protocol.ts";
import { rootOf, type Sessions } from "../sessions.ts";

const [sessionId, cwd, text] = [v.string(), v.string(), v.string()];
const maybeText = v.optional(text);
const block = v.variant("type", [
  v.object({ type: v.literal("text"), text }),
  v.object({ type: v.literal("image"), data: text, mimeType: text }),
]) satisfies v.GenericSchema<ContentBlock>;
const answer = v.object({ choice: v.picklist(["once", "session", "always", "deny"]), reason: maybeText });

function foldersIn(typed: string): Requests["_sui/folders"][1] {
  const path = rootOf(resolve(homeDir(), expandHome(typed)));
  const folders = readdirSync(path, { withFileTypes: true })
    .filter((one) => one.isDirectory() || (one.isSymbolicLink() && statOf(join(path, one.name))?.isDirectory()))
    .map(({ name }) => name)
    .sort(new Intl.Collator().compare);
  return { path, parent: path === "/" ? undefined : dirname(path), folders };
}

export function addExtensions(app: AgentApp, sessions: Sessions): void {
  function on<Method extends keyof Requests, Entries extends v.ObjectEntries>(
    method: Method,
    entries: Entries,
    handle: (
      params: v.InferOutput<v.ObjectSchema<Entries, undefined>> & Requests[Method][0],
      signal: AbortSignal,
    ) => Promise<Requests[Method][1] | undefined> | Requests[Method][1] | void | Promise<void>,
  ): void {
    const run = async ({ params, signal }: { params: unknown; signal: AbortSignal }): Promise<object> => {
      const { issues, output } = v.safeParse(v.object(entries), params);
      if (issues) throw new UsageError(`${method}: ${v.summarize(issues)}`);
      return (await handle(output as Parameters<typeof handle>[0], signal)) ?? {};
    };
    app.onRequest(method, (params) => params, explained(run));
  }

  on("_sui/send", { sessionId, prompt: v.array(block) }, async (params) => {
    await sessions.get(params.sessionId).send(params.prompt);
  });
  on("_sui/commands", { cwd }, (params) => ({ commands: availableCommands(rootOf(params.cwd)) }));
  on("_sui/approve", { sessionId, id: text, answer }, (params) =>
    sessions.get(params.sessionId).approve(params.id, params.answer),
  );
  const choice = v.object({ profile: maybeText, model: maybeText, effort: maybeText });
  on("_sui/model", { sessionId, choice }, (params) => {
    const chat = sessions.chat(params.sessionId);
    chat.session.dispatch(switchTo(chat.session, params.choice));
    chat.refresh();
  });
  const before = v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0)));
  on("_sui/history", { sessionId, before }, (params) => {
    const { run, agent } = sessions.chat(params.sessionId).session;
    const page = new Transcript();
    const first = loadEarlier(page, run.journal, params.before ?? agent.memory.nextId);
    return { items: page.items, first };
  });
  on("_sui/image", { sessionId, hash: text }, (params) => ({
    data: sessions.chat(params.sessionId).session.run.journal.blob(params.hash)?.toString("base64") ?? "",
  }));
  on("_sui/fork", { sessionId, cwd }, async (params) => ({
    sessionId: (await sessions.openChat(params, true)).id,
  }));
  on("_sui/models", { cwd, refresh: v.optional(v.boolean()) }, async (params) => {
    const groups = await modelGroups(new Config(rootOf(params.cwd)), params.refresh);
    for (const chat of sessions.chats) chat.relist();
    return { groups };
  });
  on("_sui/sign_in", { cwd }, async (params, signal) => ({
    profile: await (await import("./sign-in.ts")).signInThrough(sessions.peer, rootOf(params.cwd), signal),
  }));
  on("_sui/folders", { path: text }, ({ path }) => foldersIn(path));
}
