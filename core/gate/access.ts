export const MODES = ["ask", "edits", "auto", "yolo", "plan"] as const;
export type Mode = (typeof MODES)[number];

/** One thing that a call needs. A call that needs nothing touches only the chat. */
export type Access =
  | { kind: "read"; path: string }
  /** `preview` gives the diff to approve. It may throw, which spares the user a question about an edit that would fail. */
  | { kind: "write"; path: string; preview?(): string | Promise<string> }
  /** `unsandboxed` also stands for programs that cannot run in the sandbox. `title` words the question. */
  | { kind: "command"; command: string; unsandboxed?: boolean; title?: string }
  /** Something outside sui's knowledge, such as `server.tool` of the mcp tool. The rule is `TOOL(subject)`. */
  | { kind: "external"; subject: string; detail: string }
  /** A capability that no mode or rule grants: only the user's own config (`granted`) or the user's answer. */
  | { kind: "consent"; capability: string; granted: boolean; detail: string };

/** How an approved call is to run. */
export interface Permit {
  sandboxed: boolean;
  /** Its command is proven to only look. */
  inspection: boolean;
}

export interface ApprovalRequest {
  id: string;
  callId: string;
  tool: string;
  kind: Access["kind"];
  /** Such as "Run a command". */
  title: string;
  /** The whole command, diff or path. */
  detail: string;
  /** The rules that `session` adds until sui exits. */
  sessionRules: string[];
  /** The rules that `always` saves for this workspace; none if it is not on offer. */
  alwaysRules: string[];
  /** What would let it run unasked, such as `--mode edits`. */
  cure: string;
}

/** `nobody`: there is no one to ask. */
export type ApprovalAnswer = { choice: "once" | "session" | "always" | "nobody" } | { choice: "deny"; reason?: string };
