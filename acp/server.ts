/** sui as an agent of the Agent Client Protocol, on standard input and output. */
import {
  type AgentApp,
  agent,
  type InitializeRequest,
  type InitializeResponse,
  type LoadSessionResponse,
  MessageTooLargeError,
  ndJsonStream,
  PROTOCOL_VERSION,
  type PromptResponse,
} from "@agentclientprotocol/sdk";
import { Config } from "../core/config/config.ts";
import { SuiError } from "../core/errors.ts";
import type { Outcome } from "../core/events.ts";
import { resolveProfile } from "../core/model/profile.ts";
import { version } from "../package.json";
import { Chat, type Work } from "./chat.ts";
import { EditorView } from "./editor/view.ts";
import { explained, failure } from "./errors.ts";
import { addExtensions } from "./extension/requests.ts";
import { RunList } from "./list.ts";
import { commandFor, configOptions, modeNamed, modesOf } from "./options.ts";
import { Peer } from "./peer.ts";
import { EXTENSION_VERSION, MAX_LINE_BYTES, SILENCE_MS } from "./protocol.ts";
import { type Defaults, Sessions } from "./sessions.ts";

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

function appFor(current: () => Sessions): AgentApp {
  const runs = new RunList();
  return agent({ name: "sui" })
    .onRequest("initialize", ({ params }) => initialize(current().peer, params))
    .onRequest(
      "authenticate",
      explained(() => void resolveProfile(new Config(process.cwd()), "solo")),
    )
    .onRequest(
      "session/new",
      explained(async ({ params }) => {
        const work = await current().openChat(params);
        return { sessionId: work.id, ...opened(work) };
      }),
    )
    .onRequest(
      "session/load",
      explained(async ({ params }) => {
        const work = await current().openChat(params);
        if (work instanceof Chat && work.view instanceof EditorView) await work.view.replay();
        return opened(work);
      }),
    )
    .onRequest(
      "session/resume",
      explained(async ({ params }) => opened(await current().openChat(params))),
    )
    .onRequest(
      "session/list",
      explained(({ params }) => runs.page(params, current().peer.speaksSui)),
    )
    .onRequest(
      "session/close",
      explained(({ params }) => current().close(params.sessionId)),
    )
    .onRequest(
      "session/delete",
      explained(({ params }) => current().delete(params.sessionId)),
    )
    .onRequest(
      "session/set_mode",
      explained(({ params }) => current().get(params.sessionId).setMode(modeNamed(params.modeId))),
    )
    .onRequest(
      "session/set_config_option",
      explained(({ params }) => {
        const { session } = current().chat(params.sessionId);
        session.dispatch(commandFor(session, params.configId, params.value));
        return { configOptions: configOptions(session) };
      }),
    )
    .onRequest(
      "session/prompt",
      explained(async ({ params }) => {
        const { done } = await current().chat(params.sessionId).send(params.prompt);
        return responseTo(await done);
      }),
    )
    .onNotification("session/cancel", ({ params }) => current().get(params.sessionId).stop());
}

/** Serves until the client goes away, and then stops and closes what it had open. */
export async function serve(defaults: Defaults): Promise<void> {
  // Standard output is the protocol's, whatever a plugin prints.
  console.log = console.info = console.debug = console.error;
  const stdout = Bun.stdout.writer();
  const output = new WritableStream<Uint8Array>({
    async write(bytes) {
      stdout.write(bytes);
      await stdout.flush();
    },
  });
  let watchdog: Timer | undefined;
  const input = Bun.stdin.stream().pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        watchdog?.refresh();
        next.enqueue(bytes);
      },
    }),
  );
  const app = appFor(() => sessions).onNotification("_sui/alive", Object, () => {
    watchdog ??= setTimeout(() => connection.close(), SILENCE_MS);
  });
  addExtensions(app, () => sessions);
  const connection = app.connect(ndJsonStream(output, input, { maxMessageBytes: MAX_LINE_BYTES }));
  const sessions: Sessions = new Sessions(new Peer(connection.client), defaults);
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.once(signal, () => connection.close());
  await connection.closed;
  await sessions.closeAll("The connection closed.");
  if (connection.signal.reason instanceof MessageTooLargeError)
    throw new SuiError(`The client sent a message of over ${MAX_LINE_BYTES >> 20} MiB, so sui hung up.`);
}
