/** The protocol's own requests. */
import {
  type AgentApp,
  type AgentRequestHandlersByMethod,
  type AgentRequestMethod,
  type InitializeRequest,
  type InitializeResponse,
  type LoadSessionResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
} from "@agentclientprotocol/sdk";
import { Config } from "../core/config/config.ts";
import type { Outcome } from "../core/events.ts";
import { resolveProfile } from "../core/model/profile.ts";
import { version } from "../package.json";
import { Chat, type Work } from "./chat.ts";
import { EditorView } from "./editor/view.ts";
import { explained, failure } from "./errors.ts";
import { RunList } from "./list.ts";
import { commandFor, configOptions, modeNamed, modesOf } from "./options.ts";
import type { Peer } from "./peer.ts";
import { EXTENSION_VERSION } from "./protocol.ts";
import type { Sessions } from "./sessions.ts";

function initialize(peer: Peer, { clientCapabilities: can, _meta }: InitializeRequest): InitializeResponse {
  peer.speaksSui = _meta?.sui === EXTENSION_VERSION;
  peer.showsNotices = Boolean(can?.session?.notices);
  const method = { id: "sign-in", name: "Sign in", description: "Run `sui auth` in a terminal." };
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: "sui", version },
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
    },
    authMethods: [can?.auth?.terminal ? { ...method, type: "terminal", args: ["--sign-in"] } : method],
    _meta: { sui: EXTENSION_VERSION },
  };
}

function opened(work: Work): LoadSessionResponse {
  if (!(work instanceof Chat)) return {};
  // After the response: an editor drops updates for a session that it has not heard of.
  setImmediate(() => work.greet());
  return work.view instanceof EditorView
    ? { modes: modesOf(work.session), configOptions: configOptions(work.session) }
    : {};
}

function responseTo({ status, reason }: Outcome = { status: "done" }): PromptResponse {
  if (status === "failed") throw failure(reason ?? "The turn failed.");
  const reasons = { done: "end_turn", stopped: "cancelled", unfinished: "max_turn_requests" } as const;
  return { stopReason: reasons[status], ...(reason && { _meta: { reason } }) };
}

export function addRequests(app: AgentApp, sessions: Sessions): void {
  const { peer } = sessions;
  const runs = new RunList();
  const on = <Method extends AgentRequestMethod>(method: Method, handle: AgentRequestHandlersByMethod[Method]): void =>
    void app.onRequest(method, explained<never, unknown>(handle) as typeof handle);

  on("initialize", ({ params }) => initialize(peer, params));
  on("authenticate", () => void resolveProfile(new Config(process.cwd()), "solo"));
  on("session/new", async ({ params }) => {
    const work = await sessions.openChat(params);
    return { sessionId: work.id, ...opened(work) };
  });
  on("session/load", async ({ params }) => {
    const work = await sessions.openChat(params);
    if (work instanceof Chat && work.view instanceof EditorView) await work.view.replay();
    return opened(work);
  });
  on("session/resume", async ({ params }) => opened(await sessions.openChat(params)));
  on("session/list", ({ params }) => runs.page(params, peer.speaksSui));
  on("session/close", ({ params }) => sessions.close(params.sessionId));
  on("session/delete", ({ params }) => sessions.delete(params.sessionId));
  on("session/set_mode", ({ params }) => sessions.get(params.sessionId).setMode(modeNamed(params.modeId)));
  on("session/set_config_option", ({ params }) => {
    const chat = sessions.chat(params.sessionId);
    const { session } = chat;
    if (params.configId === "mode") chat.setMode(modeNamed(params.value));
    else session.dispatch(commandFor(session, params.configId, params.value));
    return { configOptions: configOptions(session) };
  });
  on("session/prompt", async ({ params }) => {
    const { done } = await sessions.chat(params.sessionId).send(params.prompt);
    return responseTo(await done);
  });
  app.onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId).stop());
}
