import { useSignal } from "@preact/signals";
import { Plus, RefreshCw } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { ModelGroup } from "../../../acp/protocol.ts";
import type { ModelChoice } from "../../../core/model/profile.ts";
import { Button, Segments, Spinner } from "../parts.tsx";
import { attempt, dialog } from "../state/ui.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Choice, closeDialog, Dialog, Picker } from "./dialog.tsx";

/** The chat goes on with the model, and new chats in this workspace start with it. */
export async function pickModel(open: Workspace, choice: ModelChoice): Promise<void> {
  await open.current.value?.ask("_sui/model", { choice });
  open.choice.value = choice;
}

export function Models({ open }: { open: Workspace }): VNode {
  const groups = useSignal<ModelGroup[]>([]);
  const loading = useSignal(true);
  const now = open.current.value?.state.value?.model;
  const load = async (refresh: boolean): Promise<void> => {
    loading.value = true;
    const listed = open
      .call<{ groups: ModelGroup[] }>("_sui/models", { refresh })
      .finally(() => (loading.value = false));
    groups.value = (await listed).groups;
  };
  useEffect(() => void attempt(() => load(false)), []);

  const picking = (profile: string | undefined, model: string) => (): unknown => [
    closeDialog(),
    attempt(() => pickModel(open, { profile, model })),
  ];
  const choices: Choice[] = groups.value.flatMap(({ profile, models }) =>
    models.map(({ model, label, window, price, images }) => ({
      name: model,
      hint: [label !== model && label, images && "images", window, price]
        .filter((part) => part && part !== "unknown")
        .join(" · "),
      group: profile,
      current: profile === now?.profile && model === now.model,
      pick: picking(profile, model),
    })),
  );
  const other = (name: string): Choice | undefined =>
    /\s/.test(name)
      ? undefined
      : { name, hint: `Use this ID with ${now?.profile}`, group: "Other", pick: picking(now?.profile, name) };
  const efforts = [
    { value: undefined, name: "default" },
    ...(now?.efforts ?? []).map((value) => ({ value, name: value })),
    ...(now?.otherEfforts ?? []).map((value) => ({
      value,
      name: value,
      hint: "sui cannot use this one",
      disabled: true,
    })),
  ];
  return (
    <Dialog title="Model">
      <Picker placeholder="Search models" choices={choices} other={other} />
      {groups.value.map(
        ({ profile, warning }) =>
          warning && (
            <p key={profile} class="note warning">
              {profile}: {warning}
            </p>
          ),
      )}
      {now && efforts.length > 1 && (
        <div class="setting">
          Effort
          <Segments
            label="Effort"
            value={now.effort}
            options={efforts}
            pick={(effort) => pickModel(open, { profile: now.profile, model: now.model, effort })}
          />
        </div>
      )}
      <footer>
        <Button icon={Plus} run={() => (dialog.value = "sign-in")}>
          Add a provider
        </Button>
        <Button icon={loading.value ? undefined : RefreshCw} disabled={loading.value} run={() => load(true)}>
          {loading.value && <Spinner />} Refresh models
        </Button>
      </footer>
    </Dialog>
  );
}
