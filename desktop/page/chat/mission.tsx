import { Check, FileText, Rocket, X } from "lucide-preact";
import type { VNode } from "preact";
import type { MissionView as View } from "../../../acp/protocol.ts";
import { Button, Spinner } from "../parts.tsx";
import type { Chat } from "../state/chat.ts";
import { Output } from "./code.tsx";
import { ItemView } from "./items.tsx";

const ENDINGS = { done: "Finished", failed: "Failed", stopped: "Stopped", unfinished: "Unfinished" };

const Gates = ({ gates }: { gates: string[] }): VNode => (
  <div class="gates">
    {gates.map((gate, i) => (
      <code key={i} class={gate.startsWith("✓") ? "ok" : "error"}>
        {gate}
      </code>
    ))}
  </div>
);

function Mark({ status, ended }: { status: string; ended: boolean }): VNode {
  if (status === "accepted") return <Check size={15} class="mark ok" />;
  if (status === "failed") return <X size={15} class="mark error" />;
  return ended || status === "waiting" ? <span class="ring" /> : <Spinner />;
}

export function MissionView({ chat, mission }: { chat: Chat; mission: View }): VNode {
  chat.version.value;
  const { task, phase, ended, tasks, gates, summary } = mission;
  const accepted = tasks.filter(({ status }) => status === "accepted").length;
  const notices = chat.transcript.items.filter(({ kind }) => kind === "notice");
  return (
    <div class="reader">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must take the focus to be scrolled by keys */}
      <div class="scroller" tabIndex={0}>
        <section class="column mission" aria-label="Mission">
          <article class="user">
            <p class="bubble">{task}</p>
          </article>
          <header>
            <Rocket size={17} />
            <h3>{ended ? ENDINGS[ended] : phase}</h3>
            {!ended && <Spinner />}
            <small>{tasks.length > 0 && `${accepted} of ${tasks.length} tasks accepted`}</small>
            <Button icon={FileText} label="Export a report" run={() => chat.command("export")} />
          </header>
          <progress value={accepted} max={tasks.length || 1} />
          {notices.map((item, i) => (
            <ItemView key={i} chat={chat} item={item} />
          ))}
          {summary && <Output text={summary} first={60} />}
          {tasks.map((one) => (
            <div key={one.id} class="task">
              <header>
                <Mark status={one.status} ended={ended !== undefined} />
                <b>{one.id}</b>
                <span class="cut" title={one.objective}>
                  {one.objective}
                </span>
                <small class={`tag ${one.status}`}>{one.statusText}</small>
              </header>
              <Gates gates={one.gates} />
            </div>
          ))}
          {gates.length > 0 && (
            <div class="task">
              <header>
                <b>Checks of the whole project</b>
              </header>
              <Gates gates={gates} />
            </div>
          )}
        </section>
      </div>
    </div>
  );
}
