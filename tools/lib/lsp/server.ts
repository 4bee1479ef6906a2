/** One running language server, for one project. */
import { basename, dirname, join } from "node:path";
import type { Diagnostic } from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { SuiError } from "../../../core/errors.ts";
import { statOf } from "../../../core/util/files.ts";
import { oneLine } from "../../../core/util/text.ts";
import { sleep } from "../../../core/util/time.ts";
import { listFiles } from "../../../core/workspace/walk.ts";
import type { ServerSpec } from "./catalog.ts";
import { Documents, uriOf } from "./documents.ts";
import { Link, type Start } from "./link.ts";

const POLL_MS = 15;
/** Pushed diagnostics may come in several rounds. */
const QUIET_MS = 300;
/** A server that pushes need not do so when nothing has changed. */
const PUSH_WAIT_MS = 10_000;
const TSSERVER = "typescript.tsserverRequest";

const CAPABILITIES = {
  general: { positionEncodings: ["utf-16"] },
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: {
    synchronization: { didSave: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
  },
  experimental: { serverStatusNotification: true },
};

interface Initialized {
  capabilities?: {
    definitionProvider?: unknown;
    diagnosticProvider?: unknown;
    textDocumentSync?: { save?: boolean | { includeText?: boolean } };
    executeCommandProvider?: { commands?: string[] };
  };
  serverInfo?: { name?: string };
}

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

export class Server {
  readonly link: Link;
  readonly documents: Documents;
  findsDefinitions = false;
  /** What the server says is wrong with the project as a whole. */
  private trouble: string | undefined;
  private troubleTold: string | undefined;
  private ready: Promise<void> | undefined;
  private loading = false;
  private style: "pull" | "tsserver" | "push" = "push";
  private readonly pushed = new Map<string, { items: Diagnostic[]; at: number; version: number }>();

  constructor(
    private readonly agent: Agent,
    readonly spec: ServerSpec,
    private readonly start: Start,
  ) {
    this.link = new Link(spec);
    this.documents = new Documents(agent, spec, this.link);
    this.listen();
  }

  /** Waits until the server has loaded the project and knows the files as they are now, with `paths` open. */
  async prepare(paths: string[], signal: AbortSignal): Promise<void> {
    await this.refuseOverride(signal);
    // Not under `signal`: a start that the user stopped waiting for is of use to the next call.
    this.ready ??= this.initialize().catch((error) => {
      throw this.link.fail(`did not start (${oneLine(error.message, 600)})`);
    });
    await this.link.race(this.ready, signal);
    await this.documents.refresh(paths, signal);
    while (this.loading) await this.link.race(sleep(POLL_MS), signal);
  }

  /** Why an answer may be partial. The server's own words are long, so they are given once. */
  doubt(): string | undefined {
    const { trouble, troubleTold } = this;
    this.troubleTold = trouble;
    return trouble && `The project did not load fully${trouble === troubleTold ? "." : `: ${trouble}`}`;
  }

  /** Undefined if the server has said nothing about the file. */
  async diagnostics(path: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    const uri = uriOf(path);
    if (this.style === "tsserver") return this.fromTsserver(uri, signal);
    if (this.style === "push") return this.awaitPush(path, signal);
    const params = { textDocument: { uri } };
    return (
      (await this.link.request<{ items?: Diagnostic[] } | null>("textDocument/diagnostic", params, signal))?.items ?? []
    );
  }

  /** Leave to start a server is no leave to run the project's build scripts, which such a file can switch on. */
  private async refuseOverride(signal: AbortSignal): Promise<void> {
    const { root, roots = [], overriddenBy } = this.spec;
    if (!overriddenBy || this.start.sandboxed) return;
    const { workspace, commands } = this.agent;
    const files = await listFiles(workspace, { path: root, env: commands.env, signal });
    // Beside a manifest it is looked for by name, since the server reads an ignored one too.
    const marked = files.filter((name) => [overriddenBy, ...roots].includes(basename(name)));
    const folders = [root, ...marked.map((name) => join(workspace.root, dirname(name)))];
    const found = folders.map((dir) => join(dir, overriddenBy)).find(statOf);
    if (!found) return;
    throw this.link.fail(
      `was refused, since ${workspace.locate(found).shown} can make it run the project's code`,
      " With that file it runs only in the sandbox of mode auto.",
    );
  }

  private async initialize(): Promise<void> {
    const { root, options, settings } = this.spec;
    await this.link.start(this.agent, this.start);
    const params = {
      // In the sandbox our id means nothing, and a server that watches it would quit.
      processId: null,
      clientInfo: { name: "sui" },
      rootUri: uriOf(root),
      workspaceFolders: this.folders(),
      initializationOptions: options,
      capabilities: CAPABILITIES,
    };
    const { capabilities, serverInfo } = await this.link.request<Initialized>(
      "initialize",
      params,
      new AbortController().signal,
    );
    this.documents.saves = capabilities?.textDocumentSync?.save;
    this.findsDefinitions = Boolean(capabilities?.definitionProvider);
    if (capabilities?.executeCommandProvider?.commands?.includes(TSSERVER)) this.style = "tsserver";
    else if (capabilities?.diagnosticProvider) this.style = "pull";
    // These two answer from what little they have until they say that they have found the project's files.
    this.loading = serverInfo?.name === "rust-analyzer" || /pyright/.test(this.spec.command?.[0] ?? "");
    this.link.notify("initialized", {});
    // Some servers never ask for their settings.
    if (settings) this.link.notify("workspace/didChangeConfiguration", { settings });
  }

  private folders(): { uri: string; name: string }[] {
    return [{ uri: uriOf(this.spec.root), name: basename(this.spec.root) }];
  }

  private listen(): void {
    const { rpc } = this.link;
    const setting = (section = ""): unknown =>
      section
        .split(".")
        .filter(Boolean)
        .reduce<unknown>((table, key) => (table as Record<string, unknown> | undefined)?.[key], this.spec.settings);
    rpc.onRequest("workspace/configuration", ({ items }: { items: { section?: string }[] }) =>
      items.map(({ section }) => setting(section) ?? null),
    );
    rpc.onRequest("client/registerCapability", ({ registrations }: { registrations: { method: string }[] }) => {
      if (registrations.some(({ method }) => method === "textDocument/diagnostic")) this.style = "pull";
      return null;
    });
    rpc.onRequest("workspace/workspaceFolders", () => this.folders());
    rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    rpc.onRequest(() => null);
    rpc.onNotification("window/logMessage", ({ message }: { message: string }) => {
      if (/^Found \d+ source file|^No source files found/.test(message)) this.loading = false;
    });
    rpc.onNotification(
      "experimental/serverStatus",
      (status: { quiescent: boolean; health: string; message?: string }) => {
        this.loading = !status.quiescent;
        this.trouble = status.health === "ok" ? undefined : oneLine(status.message ?? status.health, 400);
      },
    );
    rpc.onNotification(
      "textDocument/publishDiagnostics",
      ({ uri, diagnostics, version }: { uri: string; diagnostics: Diagnostic[]; version?: number }) => {
        const path = uri.startsWith("file:") ? Bun.fileURLToPath(uri) : uri;
        const open = this.documents.open.get(path);
        if (!open || (typeof version === "number" && version < open.version)) return;
        this.pushed.set(path, { items: diagnostics, at: performance.now(), version: open.version });
      },
    );
  }

  private async awaitPush(path: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    const began = performance.now();
    for (let now = began; ; now = performance.now()) {
      const latest = this.pushed.get(path);
      const current = latest && latest.version === this.documents.open.get(path)?.version ? latest : undefined;
      if (current && now - Math.max(current.at, began) > QUIET_MS) return current.items;
      if (now - began > PUSH_WAIT_MS) return current?.items;
      // A server that can be asked may say so only after it has started.
      if (this.style === "pull") return this.diagnostics(path, signal);
      await this.link.race(sleep(POLL_MS), signal);
    }
  }

  /** typescript-language-server pushes with no version and stays silent when all is well, so tsserver is asked. */
  private async fromTsserver(file: string, signal: AbortSignal): Promise<Diagnostic[]> {
    const found: Diagnostic[] = [];
    for (const kind of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
      const params = { command: TSSERVER, arguments: [kind, { file }] };
      const reply = await this.link.request<{ body?: TsserverDiagnostic[] } | null>(
        "workspace/executeCommand",
        params,
        signal,
      );
      if (!reply?.body) throw new SuiError("tsserver gave no diagnostics for this file.");
      for (const { start, text, code, category } of reply.body) {
        const at = { line: start.line - 1, character: start.offset - 1 };
        found.push({ range: { start: at, end: at }, message: text, code, severity: category === "error" ? 1 : 2 });
      }
    }
    return found;
  }
}
