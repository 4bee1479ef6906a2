/** The window's layout. */
import { AppWindow, CircleAlert, FolderOpen, Redo2, Server, Undo2, X } from "lucide-preact";
import type { VNode } from "preact";
import { Approval } from "./chat/approval.tsx";
import { MissionView } from "./chat/mission.tsx";
import { Progress } from "./chat/progress.tsx";
import { TranscriptView } from "./chat/transcript.tsx";
import { Composer } from "./composer/composer.tsx";
import { Dialogs } from "./dialogs/dialogs.tsx";
import { Button, Spinner } from "./parts.tsx";
import { Preview, togglePreview } from "./preview/preview.tsx";
import { Problem } from "./problem.tsx";
import { Sidebar } from "./sidebar.tsx";
import { Slime } from "./slime.tsx";
import { nameOf, openFolder, workspace } from "./state/projects.ts";
import { dialog, previewOpen, toast } from "./state/ui.ts";
import type { Workspace } from "./state/workspace.ts";

const Welcome = (): VNode => (
  <section class="centred">
    <Slime size={132} />
    <h1>Welcome to sui</h1>
    <p>Pick a project. The agent runs on the machine that has the files.</p>
    <div class="cards">
      <Button look="card" icon={FolderOpen} run={openFolder}>
        <b>Open a folder</b>
        <small>On this computer</small>
      </Button>
      <Button look="card" icon={Server} run={() => (dialog.value = "ssh")}>
        <b>Connect to a host</b>
        <small>With your own SSH set-up</small>
      </Button>
    </div>
  </section>
);

function Body({ open }: { open: Workspace }): VNode {
  const { current, problem, status, place } = open;
  const chat = current.value;
  const state = chat?.state.value;
  if (problem.value && status.value !== "reconnecting") return <Problem open={open} problem={problem.value} />;
  if (chat && state?.mission) return <MissionView chat={chat} mission={state.mission} />;
  if (chat) return <TranscriptView key={chat} chat={chat} project={nameOf(place)} />;
  return (
    <section class="centred">
      <p class="late">{place.host ? `Connecting to ${place.host}…` : `Opening ${nameOf(place)}…`}</p>
    </section>
  );
}

function Main({ open }: { open: Workspace }): VNode {
  const { current, status, place, problem } = open;
  const chat = current.value;
  const lost = status.value === "reconnecting";
  const { steps, busy } = chat?.state.value ?? {};
  return (
    <>
      <header class="bar">
        <b class="cut">{chat?.state.value?.title || (chat ? "New chat" : "")}</b>
        <span class="where cut" title={place.path}>
          {place.host && <span class={`host ${status.value}`}>{place.host}</span>}
          {nameOf(place)}
        </span>
        {steps && (steps.undo || steps.redo) && (
          <>
            <Button
              icon={Undo2}
              label="Undo the last turn's changes"
              disabled={!steps.undo || busy || lost}
              run={() => chat?.command("undo")}
            />
            <Button
              icon={Redo2}
              label="Redo them"
              disabled={!steps.redo || busy || lost}
              run={() => chat?.command("redo")}
            />
          </>
        )}
        <Button icon={AppWindow} disabled={status.value !== "up"} pressed={previewOpen.value} run={togglePreview}>
          Preview
        </Button>
      </header>
      {lost && (
        <output class="banner">
          <Spinner /> The link dropped. Reconnecting; nothing will be run again.
        </output>
      )}
      <Body open={open} />
      <footer class="dock">
        {chat && !lost && <Progress key={chat} chat={chat} />}
        {chat && !lost && <Approval chat={chat} />}
        {(!problem.value || problem.value.why === "locked" || lost) && <Composer open={open} />}
      </footer>
    </>
  );
}

const Toast = (): VNode | null =>
  toast.value ? (
    <div class="toast" role="alert">
      <CircleAlert size={16} />
      <span>{toast.value}</span>
      <Button icon={X} label="Dismiss" run={() => (toast.value = undefined)} />
    </div>
  ) : null;

export function App(): VNode {
  const open = workspace.value;
  return (
    <div class="app">
      <Sidebar />
      <main>
        {open ? <Main key={open} open={open} /> : <Welcome />}
        <Toast />
      </main>
      {open && previewOpen.value && /^(up|reconnecting)$/.test(open.status.value) && <Preview key={open} open={open} />}
      <Dialogs />
    </div>
  );
}
