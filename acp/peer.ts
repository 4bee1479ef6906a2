import type { AgentContext, SessionUpdate } from "@agentclientprotocol/sdk";
import type { Notifications, Question } from "./protocol.ts";

/** The other side. A message that cannot be sent is dropped, since the connection's end closes everything. */
export class Peer {
  /** It takes sui's own events in place of the protocol's updates. */
  speaksSui = false;
  showsNotices = false;

  /** The connection is made once its handlers are there, and they need this. */
  constructor(private readonly client: () => AgentContext) {}

  update(sessionId: string, update: SessionUpdate): Promise<void> {
    return this.client()
      .notify("session/update", { sessionId, update })
      .catch(() => {});
  }

  /** Undefined if it fails, or as soon as `signal` withdraws it: a client need not answer then. */
  ask<Reply, Params>(method: string, params: Params, signal: AbortSignal): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(undefined);
      if (signal.aborted) return giveUp();
      signal.addEventListener("abort", giveUp);
      this.client()
        .request<Reply, Params>(method, params, { cancellationSignal: signal })
        .then(resolve, giveUp)
        .finally(() => signal.removeEventListener("abort", giveUp));
    });
  }

  /** Undefined if the user gives no answer. */
  async question(question: Question, signal: AbortSignal): Promise<string | undefined> {
    const reply = await this.ask<{ answer?: unknown }, Question>("_sui/ask", question, signal);
    return typeof reply?.answer === "string" ? reply.answer : undefined;
  }

  tell<Method extends keyof Notifications>(method: Method, params: Notifications[Method]): void {
    this.client()
      .notify(method, params)
      .catch(() => {});
  }
}
