/** Why a workspace or chat did not open, and the way on. */
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Refused } from "../bridge.ts";
import { Button, Spinner } from "./parts.tsx";
import { Slime } from "./slime.tsx";
import { host } from "./state/bridge.ts";
import { dialog } from "./state/ui.ts";
import type { Workspace } from "./state/workspace.ts";

interface LinkProblemProps {
  on: string | undefined;
  problem: Refused;
  retry(): unknown;
}

/** Of a connection. A missing or older sui can be installed from here. */
export function LinkProblem({ on, problem, retry }: LinkProblemProps): VNode {
  const installing = useSignal(false);
  const failure = useSignal("");
  const installable = on && (problem.why === "missing" || problem.why === "older");
  const install = async (): Promise<void> => {
    [installing.value, failure.value] = [true, ""];
    await host("install", on ?? "").then(retry, (error) => (failure.value = error.message));
    installing.value = false;
  };
  return (
    <>
      <div class={problem.message.includes("\n") ? "said long" : "said"} role="alert">
        {failure.value || problem.message}
      </div>
      <div class="actions">
        {installable && (
          <Button look="primary" disabled={installing.value} run={install}>
            {installing.value && <Spinner />}
            {problem.why === "missing" ? "Install" : "Update"} sui on {on}
          </Button>
        )}
        <Button look="outline" disabled={installing.value} run={retry}>
          Try again
        </Button>
      </div>
    </>
  );
}

function waysOn(
  open: Workspace,
  { why, message }: Refused,
): [title: string, text: string, ways: [string, () => unknown][]] {
  const id = open.lastChat.value;
  const fresh: [string, () => unknown][] = id ? [["Start a new chat", () => open.showInstead("")]] : [];
  if (why === "no provider") {
    const text = `Sign in with a plan, paste an API key or use a local model. It is kept on ${open.place.host ?? "this computer"}.`;
    return ["Connect a model", text, [["Add a provider", () => (dialog.value = "sign-in")]]];
  }
  if (why === "locked")
    return [
      "This chat is open in another sui",
      `It opens here as soon as it is free.${open.place.host ? " After a dropped link, that takes up to 30 seconds." : ""}`,
      [["Fork it", () => open.fork()], ...fresh],
    ];
  if (why === "signature") {
    const text = `${message} It can go on, with its recent messages carried over as text.`;
    return [
      "sui's tools have changed since this chat",
      text,
      [["Go on with it", () => open.show(id, { carry: true })], ...fresh],
    ];
  }
  return ["The chat did not open", message, [["Try again", () => open.show(id)], ...fresh]];
}

export function Problem({ open, problem }: { open: Workspace; problem: Refused }): VNode {
  const { place, status } = open;
  const [title, text, ways] = waysOn(open, problem);
  return (
    <section class="centred">
      <Slime size={96} mood={problem.why === "no provider" ? "asking" : "sad"} />
      {status.value === "down" ? (
        <>
          <h1>{place.host ? `Not connected to ${place.host}` : "The folder did not open"}</h1>
          <LinkProblem on={place.host} problem={problem} retry={() => open.connect()} />
        </>
      ) : (
        <>
          <h1>{title}</h1>
          <p>{text}</p>
          <div class="actions">
            {ways.map(([name, run], i) => (
              <Button key={name} look={i ? "outline" : "primary"} run={run}>
                {name}
              </Button>
            ))}
          </div>
        </>
      )}
    </section>
  );
}
