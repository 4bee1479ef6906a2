/** The chats and missions that one connection has open. */
import { isAbsolute } from "node:path";
import type { McpServer } from "@agentclientprotocol/sdk";
import { ResumeRefused, UsageError } from "../core/errors.ts";
import { type RunInfo, readInfo, removeRun } from "../core/journal/runs.ts";
import { statOf } from "../core/util/files.ts";
import { Workspace } from "../core/workspace/workspace.ts";
import { Chat, type ChatOptions, type Work } from "./chat.ts";
import { EditorView } from "./editor/view.ts";
import { causeOf, notFound } from "./errors.ts";
import type { MissionWork } from "./extension/mission.ts";
import { ExtensionView } from "./extension/view.ts";
import type { Peer } from "./peer.ts";
import type { OpenOptions } from "./protocol.ts";
import type { MissionRequest } from "./view.ts";

/** From the command line, for every chat. */
export type Defaults = Pick<ChatOptions, "mode" | "allow" | "passEnv" | "maxCost" | "choice" | "carry">;

interface OpenRequest {
  cwd: string;
  sessionId?: string;
  mcpServers?: McpServer[];
  _meta?: { sui?: unknown } | null;
}

export function rootOf(cwd: string): string {
  if (!isAbsolute(cwd) || !statOf(cwd)?.isDirectory())
    throw new UsageError(`"${cwd}" is not the absolute path of a folder.`);
  return new Workspace(cwd).root;
}

/** Only by its whole id: a client never means a run that merely matches. */
const runNamed = (id: string): RunInfo | undefined => (/^[\w-]+$/.test(id) ? readInfo(id) : undefined);

/** In the form of `.mcp.json`. */
function serversOf(servers: McpServer[] = []): Record<string, unknown> {
  const table = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((one) => [
      one.name,
      "url" in one ? { ...one, headers: table(one.headers) } : { ...one, env: table(one.env) },
    ]),
  );
}

export class Sessions {
  private readonly open = new Map<string, Work>();
  private readonly steps = new Map<string, Promise<void>>();

  constructor(
    readonly peer: Peer,
    private readonly defaults: Defaults,
  ) {}

  get chats(): Chat[] {
    return [...this.open.values()].filter((work) => work instanceof Chat);
  }

  get(id: string): Work {
    const work = this.open.get(id);
    if (!work) throw new UsageError(`Session "${id}" is not open. Load it first.`);
    return work;
  }

  chat(id: string): Chat {
    const work = this.get(id);
    if (!(work instanceof Chat)) throw new UsageError("That is a mission, and this needs a chat.");
    return work;
  }

  openChat(request: OpenRequest, fork = false): Promise<Work> {
    const open = (): Promise<Work> => this.openNow(request, fork);
    return request.sessionId === undefined ? open() : this.inOrder(request.sessionId, open);
  }

  /** Else a chat that is being opened or closed would be found locked, by this very process. */
  private inOrder<T>(id: string, step: () => Promise<T>): Promise<T> {
    const done = (this.steps.get(id) ?? Promise.resolve()).then(step);
    const over = (): void => {};
    this.steps.set(id, done.then(over, over));
    return done;
  }

  private async openNow({ cwd, sessionId, mcpServers, _meta }: OpenRequest, fork: boolean): Promise<Work> {
    const { peer, defaults } = this;
    const root = rootOf(cwd);
    const earlier = sessionId === undefined ? undefined : runNamed(sessionId);
    if (sessionId !== undefined && !earlier) throw notFound(sessionId);
    const known = earlier && !fork && this.open.get(earlier.id);
    if (known) return this.add(known);
    if (earlier?.kind === "mission" && peer.speaksSui)
      return this.add((await this.mission({ ...defaults, cwd: root, carry: true, canAsk: true })).read(earlier.id));
    const { carry = defaults.carry, choice = defaults.choice } = (_meta?.sui ?? {}) as OpenOptions;
    const options = {
      ...defaults,
      cwd: root,
      resume: earlier?.id,
      fork,
      carry,
      choice,
      servers: serversOf(mcpServers),
    };
    return this.add(await (peer.speaksSui ? this.openForExtension(options) : this.openForEditor(options)));
  }

  private openForExtension(options: ChatOptions): Promise<Chat> {
    const start = async (request: MissionRequest): Promise<string> =>
      this.add(await (await this.mission(request)).start()).id;
    return Chat.open(options, (chat) => new ExtensionView(this.peer, chat, start));
  }

  /** An editor cannot be asked anything until its chat is open, and cannot add a flag. */
  private async openForEditor(options: ChatOptions): Promise<Chat> {
    try {
      return await Chat.open(options, ({ session }) => new EditorView(this.peer, session));
    } catch (error) {
      if (!(error instanceof ResumeRefused) || error.why === "format") throw error;
      if (error.why === "locked") {
        const cure = `Close it there, or send "/fork ${options.resume}" in a new chat for a copy.`;
        throw new ResumeRefused("locked", `This chat is open in another sui. ${cure}`);
      }
      const chat = await this.openForEditor({ ...options, carry: true });
      chat.warn(`${causeOf(error)} If you go on, its recent messages carry over as text.`);
      return chat;
    }
  }

  close(id: string, reason = "The chat was closed."): Promise<void> {
    return this.inOrder(id, async () => {
      const work = this.open.get(id);
      this.open.delete(id);
      await work?.close(reason);
    });
  }

  /** One that is gone already is no error. */
  async delete(id: string): Promise<void> {
    await this.close(id);
    if (runNamed(id)) removeRun(id);
  }

  async closeAll(reason: string): Promise<void> {
    await Promise.allSettled([...this.open.keys(), ...this.steps.keys()].map((id) => this.close(id, reason)));
  }

  private async mission(request: MissionRequest): Promise<MissionWork> {
    return new (await import("./extension/mission.ts")).MissionWork(this.peer, request);
  }

  private add(work: Work): Work {
    this.open.set(work.id, work);
    if (this.peer.speaksSui) work.refresh();
    return work;
  }
}
