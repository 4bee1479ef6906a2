/** The oldest waiting question. Its detail scrolls, so its buttons never leave the window. */
import { type Signal, signal } from "@preact/signals";
import { ShieldQuestion } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { MAIN } from "../../../core/events.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../../core/gate/access.ts";
import { printable } from "../../../core/util/text.ts";
import { Button } from "../parts.tsx";
import type { Chat } from "../state/chat.ts";
import { chat as shown } from "../state/projects.ts";
import { attempt, MOD } from "../state/ui.ts";
import { Diff, Output } from "./code.tsx";

/** A click or key that was meant for the card before must not answer this one. */
const SETTLE_MS = 400;
const LINES = 300;

/** The question that has been on screen long enough to be answered. */
const armed = signal<string | undefined>();

/** What is typed for a question outlives a look at another chat. */
const reasons = new WeakMap<ApprovalRequest, Signal<string>>();

export async function answerFirst(answer: ApprovalAnswer): Promise<void> {
  const id = shown.value?.transcript.approvals[0]?.id;
  if (id && id === armed.value) await shown.value?.ask("_sui/approve", { id, answer });
}

function Card({ request, more }: { request: ApprovalRequest & { agent: string }; more: number }): VNode {
  const { id, agent, title, kind, detail, sessionRules, alwaysRules } = request;
  const reason = reasons.get(request) ?? signal("");
  reasons.set(request, reason);
  useEffect(() => {
    const timer = setTimeout(() => (armed.value = id), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [id]);
  const disabled = armed.value !== id;
  const deny = (): Promise<void> => answerFirst({ choice: "deny", reason: reason.value.trim() || undefined });
  const standing = [
    { choice: "always", name: "Always", rules: alwaysRules },
    { choice: "session", name: "For this chat", rules: sessionRules },
  ] as const;
  return (
    <section class="approval" aria-label="Approval" aria-live="assertive">
      <header>
        <ShieldQuestion size={17} />
        <b>{printable(agent === MAIN ? title : `${agent}: ${title}`)}</b>
        {more > 0 && <small>{more} more waiting</small>}
      </header>
      <div class="detail">
        {kind === "write" ? <Diff diff={detail} first={LINES} /> : <Output text={detail} first={LINES} />}
      </div>
      <div class="actions">
        <input
          placeholder="Say what to do instead"
          aria-label="Say what to do instead"
          value={reason.value}
          onInput={(event) => (reason.value = event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && attempt(deny)}
        />
        <Button look="outline" label={`${MOD}+Shift+Backspace`} disabled={disabled} run={deny}>
          Deny
        </Button>
        {standing.map(
          ({ choice, name, rules }) =>
            rules.length > 0 && (
              <Button
                key={choice}
                look="outline"
                label={`Allow ${rules.join(", ")}`}
                disabled={disabled}
                run={() => answerFirst({ choice })}
              >
                {name}
              </Button>
            ),
        )}
        <Button
          look="primary"
          label={`${MOD}+Shift+Enter`}
          disabled={disabled}
          run={() => answerFirst({ choice: "once" })}
        >
          Allow
        </Button>
      </div>
      {sessionRules.length + alwaysRules.length > 0 && (
        <small class="rules">
          {standing
            .flatMap(({ name, rules }) => (rules.length ? `${name} allows ${printable(rules.join(", "))}` : []))
            .join(" · ")}
        </small>
      )}
    </section>
  );
}

export function Approval({ chat }: { chat: Chat }): VNode | null {
  chat.version.value;
  const [request, ...rest] = chat.transcript.approvals;
  return request ? <Card key={request.id} request={request} more={rest.length} /> : null;
}
