/** A flow is a command that asks as it goes. Each is written once, and a front end supplies the asking. */
export interface Question {
  title: string;
  detail?: string;
}

export interface Option<T> {
  value: T;
  label: string;
  /** A few words beside the label. */
  hint?: string;
  /** It is the one in use. */
  current?: boolean;
}

export interface Progress {
  signal: AbortSignal;
  update(text: string): void;
}

/** Undefined always means that the user backed out. */
export interface User {
  say(text: string, level?: "warning"): void;
  choose<T>(question: Question, options: Option<T>[]): Promise<T | undefined>;
  confirm(question: Required<Question>, yes: string): Promise<boolean>;
  waitFor<T>(title: string, work: (progress: Progress) => Promise<T>): Promise<T | undefined>;
}
