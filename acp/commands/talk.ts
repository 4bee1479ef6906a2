import type { Input } from "../../core/agent/agent.ts";
import type { Outcome } from "../../core/events.ts";
import type { Option, Progress, Question, User } from "../../core/flows/user.ts";
import type { Command, Session } from "../../core/session.ts";
import type { Next } from "../protocol.ts";
import type { View } from "../view.ts";

export interface Slash {
  summary: string;
  /** Such as `[PATH]`. */
  usage?: string;
  /** It needs the chat to itself. */
  idleOnly?: true;
  takesAttachments?: true;
  /** What it throws is shown as an error. */
  run(talk: Talk, args: string, attached: Input): unknown;
}

/** One command's dealings with the chat and the user. */
export class Talk implements User {
  /** The work that it began. */
  done: Promise<Outcome> | undefined;
  /** The chat to go on in. */
  next: Next | undefined;

  constructor(
    readonly session: Session,
    readonly view: View,
    readonly signal: AbortSignal,
  ) {}

  start(command: Command): void {
    this.done = this.session.dispatch(command);
  }

  say(text: string): void {
    this.view.say(this.session.run.secrets.mask(text));
  }

  async confirm(question: Required<Question>, yes: string): Promise<boolean> {
    return (await this.choose(question, [{ label: yes, value: true }])) ?? false;
  }

  waitFor<T>(_title: string, work: (progress: Progress) => Promise<T>): Promise<T> {
    return work({ signal: this.signal, update() {} });
  }

  async choose<T>({ title, detail }: Question, options: Option<T>[]): Promise<T | undefined> {
    const { secrets } = this.session.run;
    const shown = options.map(({ label, hint, current }) => ({
      label: secrets.mask(label),
      hint: current ? "in use" : hint,
    }));
    const choices = { title: secrets.mask(title), detail: detail && secrets.mask(detail), options: shown };
    const picked = await this.view.choose(choices, this.signal);
    this.signal.throwIfAborted();
    return picked === undefined ? undefined : options[picked]?.value;
  }
}
