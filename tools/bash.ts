import * as v from "valibot";
import { registerHook } from "../core/agent/hooks.ts";
import type { ToolContext, ToolResult } from "../core/agent/tool.ts";
import { registerTool } from "../core/registry.ts";
import { duration, within } from "../core/util/time.ts";
import { nonEmpty, whole } from "./lib/schema.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
/** Long enough to catch a job that fails at once. */
const JOB_START_MS = 300;
/** Not worth compacting. */
const SHORT_OUTPUT = 300;
const NAMED_VARIABLES = 20;
const SANDBOX_SIGNS =
  /read-only file system|permission denied|not permitted|resource busy|unsupported file type|only add regular|unreachable|could(?: not|n't) (?:resolve|connect)|name resolution|failed to connect|connection refused|no such file|getaddrinfo|network|E(?:ROFS|ACCES|PERM|NOTFOUND|AI_AGAIN|CONNREFUSED|NOENT)/i;

/** `npm install | tail` exits 0 whatever npm met. */
const SURE_SIGNS = /read-only file system|EROFS|EAI_AGAIN|could not resolve host|network is unreachable/i;

/** What sui itself may have done to make a command fail. */
function hints(output: string, { agent, permit }: ToolContext): string[] {
  const { withheld } = agent.run.secrets;
  const named = withheld.toSorted((a, b) => Number(output.includes(b)) - Number(output.includes(a)));
  const names = named.slice(0, NAMED_VARIABLES).join(", ") + (named.length > NAMED_VARIABLES ? ", …" : "");
  return [
    permit.sandboxed && SANDBOX_SIGNS.test(output)
      ? "[The sandbox may be the cause: it has no outside network, hides credentials, and writes only to the workspace and $TMPDIR. If so, retry with unsandboxed: true.]"
      : "",
    withheld.length ? `[Withheld from the environment: ${names}. The user can pass one with --pass-env NAME.]` : "",
  ];
}

async function startJob(command: string, context: ToolContext): Promise<ToolResult> {
  const { agent, permit, signal } = context;
  const shell = await agent.commands.start(command, permit);
  const exit = (await within(shell.done, JOB_START_MS, signal)) ?? null;
  const state = exit === null || shell.alive ? `Running as ${agent.commands.addJob(shell)}` : `Exit ${exit}`;
  const output = agent.commands.newOutput(shell);
  return {
    text: [output, `[${state}]`, ...(exit ? hints(output, context) : [])].filter(Boolean).join("\n"),
    status: exit ? "error" : "ok",
    details: { command: { text: command, exit, sandboxed: permit.sandboxed }, summary: state.toLowerCase() },
  };
}

/** The sandbox's search for credential files is made while the model thinks. */
registerHook({
  beforeTurn({ gate, options, workspace }) {
    if (gate.mode === "auto" && !options.copy)
      void import("../core/sandbox/neighbours.ts").then(({ Neighbours }) => Neighbours.of(workspace.root).refresh());
    return undefined;
  },
});

registerTool({
  name: "bash",
  description:
    "Run a bash command in the workspace root: a fresh shell, no stdin, no terminal. timeout_ms defaults to 120000. For servers and watchers set background, then use read_tool_output. Set unsandboxed only when the sandbox is in the way.",
  schema: v.strictObject({
    command: v.pipe(
      nonEmpty(),
      v.check((text) => !text.includes("\0") && text.length < 500_000, "must have no NUL and be under 500 KB"),
    ),
    timeout_ms: v.optional(whole(1, 3_600_000)),
    output: v.optional(v.picklist(["auto", "raw"])),
    background: v.optional(v.boolean()),
    unsandboxed: v.optional(v.boolean()),
  }),
  access: ({ command, unsandboxed }) => [{ kind: "command", command, unsandboxed }],
  async run({ command, timeout_ms: timeoutMs = DEFAULT_TIMEOUT_MS, background, output: form }, context) {
    if (background) return startJob(command, context);
    const { agent, permit, signal, progress } = context;
    const { output, exit, ended } = await agent.commands.run(command, {
      ...permit,
      timeoutMs,
      signal,
      onProgress: progress,
    });
    const hidesFailure = permit.sandboxed && !permit.inspection && SURE_SIGNS.test(output);
    const notes =
      ended === "timeout"
        ? [
            `[Timed out after ${duration(timeoutMs)}, and its processes were ended. Raise timeout_ms, or set background.]`,
          ]
        : ended === "stopped"
          ? [`[Interrupted, and its processes were ended; outcome unknown. ${signal.reason?.message ?? ""}]`]
          : [`[exit ${exit}]`, ...(exit === 0 && !hidesFailure ? [] : hints(output, context))];
    const compacted =
      form === "raw" || exit === null || output.length < SHORT_OUTPUT
        ? undefined
        : (await import("./lib/compact/compact.ts")).compactOutput(agent, command, output, exit);
    return {
      text: [(compacted?.text ?? output).replace(/\n$/, ""), ...notes].filter(Boolean).join("\n"),
      status: ended === "stopped" ? "stopped" : exit === 0 ? "ok" : "error",
      details: {
        command: { text: command, exit, sandboxed: permit.sandboxed },
        summary: ended ?? `exit ${exit}`,
        ...compacted?.details,
      },
    };
  },
});
