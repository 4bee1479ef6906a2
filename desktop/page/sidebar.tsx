import { useComputed } from "@preact/signals";
import { Folder, FolderOpen, PanelLeft, Rocket, Search, Server, Settings, SquarePen, Trash2, X } from "lucide-preact";
import type { VNode } from "preact";
import { keyOf, type Place } from "../bridge.ts";
import { Button, Spinner } from "./parts.tsx";
import { type Mood, moodNow, Slime, slime } from "./slime.tsx";
import { connected, forget, nameOf, openFolder, openPlace, projects, workspace } from "./state/projects.ts";
import { dialog, doomed, MOD, sidebarOpen } from "./state/ui.ts";
import type { Workspace } from "./state/workspace.ts";

const RECENT_CHATS = 20;
const SAYS: Record<Mood, string> = { idle: "", working: "On it…", asking: "May I?", sad: "Oh no." };

export function age(since: string | null | undefined): string {
  const minutes = Math.floor((Date.now() - Date.parse(since ?? "")) / 60_000);
  if (!(minutes >= 1)) return "now";
  return minutes < 60
    ? `${minutes}m`
    : minutes < 1440
      ? `${Math.floor(minutes / 60)}h`
      : `${Math.floor(minutes / 1440)}d`;
}

/** What a chat that is out of sight is doing. */
function Activity({ open, id }: { open: Workspace; id?: string }): VNode | null {
  // `chats` is no signal, and a new link replaces all of them.
  open.status.value;
  open.current.value;
  const chats = [...open.chats.values()].filter((chat) => (id ?? chat.id) === chat.id && chat.state.value?.busy);
  const asks = chats.some((chat) => chat.version.value && chat.transcript.approvals.length);
  return asks ? <span class="dot" role="img" aria-label="Waiting for you" /> : chats.length ? <Spinner /> : null;
}

const Chats = ({ open }: { open: Workspace }): VNode => (
  <div class="chats">
    {open.recent.value.slice(0, RECENT_CHATS).map((chat) => (
      <div key={chat.sessionId} class="entry">
        <Button look="row" pressed={chat.sessionId === open.lastChat.value} run={() => open.show(chat.sessionId)}>
          {chat._meta?.kind === "mission" && <Rocket size={13} />}
          <span class="cut">{chat.title}</span>
          <Activity open={open} id={chat.sessionId} />
          <small>{age(chat.updatedAt)}</small>
        </Button>
        <Button icon={Trash2} label="Delete this chat" run={() => (doomed.value = chat)} />
      </div>
    ))}
  </div>
);

function Project({ place }: { place: Place }): VNode {
  const shown = workspace.value?.key === keyOf(place);
  const open = connected.get(keyOf(place));
  return (
    <li>
      <div class={`entry ${shown ? "shown" : ""}`}>
        <Button look="row" icon={place.host ? Server : Folder} label={place.path} run={() => openPlace(place)}>
          <span class="cut">{nameOf(place)}</span>
          {open && !shown && <Activity open={open} />}
          <small>{place.host}</small>
        </Button>
        <Button icon={X} label={`Remove ${nameOf(place)} from the list`} run={() => forget(place)} />
      </div>
      {shown && open && <Chats open={open} />}
    </li>
  );
}

function Companion({ wide }: { wide: boolean }): VNode {
  const mood = useComputed(moodNow).value;
  return (
    <div class="companion">
      <Slime mood={mood} size={wide ? 52 : 34} />
      {wide && SAYS[mood] && slime.motion.value !== "Hidden" && <span class="says">{SAYS[mood]}</span>}
      <Button icon={Settings} label={`Settings (${MOD}+,)`} run={() => (dialog.value = "settings")} />
    </div>
  );
}

export function Sidebar(): VNode {
  const wide = sidebarOpen.value;
  const up = workspace.value?.status.value === "up";
  const actions = [
    { icon: SquarePen, name: "New chat", disabled: !up, run: () => workspace.value?.show("") },
    { icon: Search, name: "Search", run: () => (dialog.value = "switch") },
    { icon: FolderOpen, name: "Open folder", run: openFolder },
    { icon: Server, name: "Connect over SSH", run: () => (dialog.value = "ssh") },
  ];
  return (
    <nav class={`sidebar ${wide ? "" : "narrow"}`}>
      <header>
        {wide && <b class="brand">sui</b>}
        <Button
          icon={PanelLeft}
          label={`${wide ? "Hide" : "Show"} the sidebar`}
          run={() => (sidebarOpen.value = !wide)}
        />
      </header>
      {actions.map(({ name, ...action }) => (
        <Button key={name} {...action} label={name} look={wide ? "row" : ""}>
          {wide && name}
        </Button>
      ))}
      {wide && projects.value.length > 0 && <h2>Projects</h2>}
      <ul>{wide && projects.value.map((place) => <Project key={keyOf(place)} place={place} />)}</ul>
      <Companion wide={wide} />
    </nav>
  );
}
