/** What sits above the message box: the goal, the todo list, a retry, waiting messages, and work to take up. */

import { useSignal } from "@preact/signals";
import { Check, CornerDownRight, ListChecks, Play, ShieldQuestion, Target, X } from "lucide-preact";
import type { VNode } from "preact";
import { Button, Spinner } from "../parts.tsx";
import type { Chat } from "../state/chat.ts";

export function Progress({ chat }: { chat: Chat }): VNode {
  chat.version.value;
  const { retry, queued } = chat.transcript;
  const { todo = [], unfinished, mission, goal, untrusted, busy } = chat.state.value ?? {};
  const dismissed = useSignal(false);
  const next = todo.find(({ status }) => status === "in_progress") ?? todo.find(({ status }) => status !== "done");
  return (
    <>
      {untrusted && !busy && !dismissed.value && (
        <p class="strip">
          <ShieldQuestion size={15} />{" "}
          <span class="cut">This project's config and extensions are off until you trust them.</span>
          <Button look="outline" run={() => chat.command("trust")}>
            Review
          </Button>
          <Button icon={X} label="Not now" run={() => (dismissed.value = true)} />
        </p>
      )}
      {goal && (
        <p class="strip">
          <Target size={15} /> <span class="cut">Goal: {goal.slice(0, 300)}</span>
          <Button
            look="outline"
            label="Drop the goal; the turn at hand runs to its end"
            run={() => chat.command("halt")}
          >
            Halt
          </Button>
        </p>
      )}
      {next && (
        <details class="strip todo">
          <summary>
            <ListChecks size={15} />
            <span class="cut">{next.text}</span>
            <small>
              {todo.filter(({ status }) => status === "done").length} of {todo.length} done
            </small>
          </summary>
          {todo.map(({ text, status }, i) => (
            <p key={i} class={status}>
              {status === "done" ? <Check size={14} class="mark ok" /> : <span class="ring" />}
              {text}
            </p>
          ))}
        </details>
      )}
      {retry && busy && (
        <p class="strip">
          <Spinner /> {retry.reason}. Retry {retry.attempt} at {new Date(retry.until).toLocaleTimeString()}
        </p>
      )}
      {queued.map((text, i) => (
        <p key={i} class="strip">
          <CornerDownRight size={14} /> <span class="cut">{text.slice(0, 300)}</span> <small>queued</small>
        </p>
      ))}
      {unfinished && (
        <p class="strip">
          <span class="cut">The {mission ? "mission" : "last turn"} did not finish.</span>
          <Button look="outline" icon={Play} run={() => chat.command("continue")}>
            Continue
          </Button>
        </p>
      )}
    </>
  );
}
