/** The agent's slash commands: as a list over the message box while one is typed, and as a dialog. */
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Choice, ChoiceList, closeDialog, Dialog, Picker, stepOf } from "../dialogs/dialog.tsx";
import { attempt, focusMessage } from "../state/ui.ts";
import type { Workspace } from "../state/workspace.ts";

/** Asked for anew each time, since the user's own are files. */
function useCommands(open: Workspace, wanted: boolean): AvailableCommand[] {
  const commands = useSignal<AvailableCommand[]>([]);
  useEffect(() => {
    if (wanted)
      void attempt(async () => (commands.value = (await open.call<{ commands: [] }>("_sui/commands")).commands));
  }, [wanted]);
  return commands.value;
}

const choiceOf = ({ name, description, input }: AvailableCommand, pick: () => unknown): Choice => ({
  name: `/${name} ${input?.hint ?? ""}`.trim(),
  hint: description,
  pick,
});

/** One that takes arguments goes in front of the draft. Any other runs, and leaves the draft alone. */
async function use(open: Workspace, { name, input }: AvailableCommand): Promise<void> {
  const { text } = open.draft;
  if (input) text.value = `/${name} ${text.value}`;
  requestAnimationFrame(focusMessage);
  if (!input) await open.current.value?.command(name);
}

export function Commands({ open }: { open: Workspace }): VNode {
  const choices = useCommands(open, true).map((one) =>
    choiceOf(one, () => [closeDialog(), attempt(() => use(open, one))]),
  );
  return (
    <Dialog title="Commands">
      <Picker placeholder="Search commands" choices={choices} />
    </Dialog>
  );
}

/** `onKey` returns whether the list took the key. */
export function useCompletion(open: Workspace): { list: VNode | false; onKey(event: KeyboardEvent): boolean } {
  const { text } = open.draft;
  const typed = /^\/([^\s/]{0,64})$/.exec(text.value)?.[1]?.toLowerCase();
  const [at, closed] = [useSignal(0), useSignal(false)];
  useEffect(() => void ([at.value, closed.value] = [0, false]), [typed]);
  const matching = useCommands(open, typed !== undefined)
    .filter(({ name }) => typed !== undefined && !closed.value && name.startsWith(typed))
    .sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  const complete = ({ name }: AvailableCommand): void => {
    text.value = `/${name} `;
    focusMessage();
  };
  const choices = matching.map((one) => choiceOf(one, () => complete(one)));
  const active = matching[at.value];
  return {
    list: choices.length > 0 && <ChoiceList id="completion" choices={choices} active={at.value} />,
    onKey(event) {
      const step = stepOf(event);
      if (!active) return false;
      if (step) at.value = (at.value + step + matching.length) % matching.length;
      else if (event.key === "Escape") closed.value = true;
      else if (event.key === "Tab" || (event.key === "Enter" && active.name !== typed)) complete(active);
      else return false;
      event.preventDefault();
      return true;
    },
  };
}
