/** Every role is the core's agent, with a briefing of its own. */
import { Agent, type AgentOptions } from "../../core/agent/agent.ts";
import { registerHook } from "../../core/agent/hooks.ts";
import type { Allowance } from "../../core/agent/loop.ts";
import { Unfinished } from "../../core/errors.ts";
import type { Outcome } from "../../core/events.ts";
import type { Profile } from "../../core/model/profile.ts";
import type { Context } from "../context.ts";
import { workingIn } from "../copy.ts";
import type { Worktree } from "../git/worktree.ts";
import { GUARDS_LAPSED } from "../request.ts";

export interface Role {
  id: string;
  profile: Profile;
  /** It follows the project guidance: there no fold drops it, and all agents of a role share it in the cache. */
  briefing: string;
}

export class RoleAgent extends Agent {
  readonly briefing: string;

  constructor(
    private readonly mission: Context,
    { id, profile, briefing }: Role,
    tree: Worktree,
    policy: Pick<AgentOptions, "mode" | "gate" | "sandbox" | "writersMode" | "install">,
  ) {
    super(mission.run, { id, profile, ...workingIn(mission.run, tree), ...policy });
    this.briefing = briefing;
  }

  /** Takes a turn. It throws when the whole mission must pause, so that an outage or a cap costs no attempt. */
  async act(text: string, allowance: Allowance, limit?: AbortSignal): Promise<Outcome> {
    const { signal, request } = this.mission;
    const unseen = this.memory.nextId === 0 && this.profile.image_input ? request.images : undefined;
    const images = unseen?.flatMap(({ hash, mime }) => {
      const bytes = this.run.journal.blob(hash);
      return bytes ? { bytes, mime } : [];
    });
    const outcome = await this.turn({ text, images }, limit ? AbortSignal.any([signal, limit]) : signal, allowance);
    signal.throwIfAborted();
    if (this.run.config.guardsLapsed) throw new Unfinished(GUARDS_LAPSED);
    if (outcome.status === "done") return outcome;
    this.run.checkSpending();
    const requests = this.run.journal.events({ agent: this.id, type: "request", last: 1 });
    const answered = requests.some((request) => request.type === "request" && !request.error);
    if (outcome.status === "failed" && !answered) throw new Unfinished(`${this.id}: ${outcome.reason}`);
    return outcome;
  }
}

registerHook({ guidance: (agent) => (agent instanceof RoleAgent ? agent.briefing : undefined) });
