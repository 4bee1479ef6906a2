/** One running language server, for one project. */
import { basename } from "node:path";
import type {
  ClientCapabilities,
  ConfigurationParams,
  Diagnostic,
  FullDocumentDiagnosticReport,
  InitializeParams,
  InitializeResult,
  PublishDiagnosticsParams,
  RegistrationParams,
  ServerCapabilities,
  UnregistrationParams,
  WorkspaceFolder,
} from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { SuiError } from "../../../core/errors.ts";
import { oneLine } from "../../../core/util/text.ts";
import { sleep } from "../../../core/util/time.ts";
import { isManifest, type ServerSpec } from "./catalog.ts";
import { Documents, uriOf } from "./documents.ts";
import { Link, type Start } from "./link.ts";
import { findOverride } from "./override.ts";
import { Status } from "./status.ts";

const POLL_MS = 15;
/** Pushed diagnostics may come in several rounds. */
const QUIET_MS = 300;
/** A server that pushes need not do so when nothing has changed. */
const PUSH_WAIT_MS = 10_000;
/** After a change to a manifest, a server answers as before for a moment, until it starts to load the project again. */
const RELOAD_MS = 500;
export const TSSERVER = "typescript.tsserverRequest";

/** Requests that need only be answered. */
const ACKNOWLEDGED = ["window/workDoneProgress/create", "window/showMessageRequest", "workspace/diagnostic/refresh"];

const CAPABILITIES: ClientCapabilities = {
  general: { positionEncodings: ["utf-16"] },
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: {
    synchronization: { didSave: true },
    definition: {},
    references: {},
    hover: { contentFormat: ["markdown", "plaintext"] },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
  },
  experimental: { serverStatusNotification: true },
};

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

export class Server {
  readonly link: Link;
  readonly documents: Documents;
  readonly status: Status;
  capabilities: ServerCapabilities = {};
  private ready: Promise<void> | undefined;
  private style: "pull" | "tsserver" | "push" = "push";
  private readonly pushed = new Map<string, { items: Diagnostic[]; at: number; version: number }>();

  constructor(
    private readonly agent: Agent,
    readonly spec: ServerSpec,
    private readonly start: Start,
  ) {
    this.link = new Link(spec);
    this.documents = new Documents(agent, spec, this.link);
    this.status = new Status(this.link);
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
    const changed = await this.documents.refresh(paths, signal);
    if (changed.some((path) => isManifest(this.spec, path))) {
      this.status.forgetError();
      await sleep(RELOAD_MS, signal);
    }
    while (this.status.loading) await this.link.race(sleep(POLL_MS), signal);
  }

  offers(command: string): boolean {
    return this.capabilities.executeCommandProvider?.commands.includes(command) ?? false;
  }

  execute<T>(command: string, args: unknown[], signal: AbortSignal): Promise<T | null> {
    return this.link.request("workspace/executeCommand", { command, arguments: args }, signal);
  }

  /** Undefined if the server has said nothing about the file. */
  async diagnostics(path: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    const uri = uriOf(path);
    if (this.style === "tsserver") return this.fromTsserver(uri, signal);
    if (this.style === "push") return this.awaitPush(path, signal);
    const params = { textDocument: { uri } };
    return (
      (await this.link.request<FullDocumentDiagnosticReport | null>("textDocument/diagnostic", params, signal))
        ?.items ?? []
    );
  }

  private async refuseOverride(signal: AbortSignal): Promise<void> {
    const { root, overriddenBy } = this.spec;
    const found = overriddenBy && !this.start.sandboxed && (await findOverride(root, overriddenBy, signal));
    if (!found) return;
    throw this.link.fail(
      `was refused, since ${this.agent.workspace.locate(found).shown} can make it run the project's code`,
      " With that file it runs only in the sandbox of mode auto.",
    );
  }

  private async initialize(): Promise<void> {
    const { root, options, settings, builtIn } = this.spec;
    await this.link.start(this.agent, this.start);
    const params: InitializeParams = {
      // In the sandbox our id means nothing, and a server that watches it would quit.
      processId: null,
      clientInfo: { name: "sui" },
      rootUri: uriOf(root),
      workspaceFolders: this.folders(),
      initializationOptions: options,
      // The built-in ones answer only once loaded, and their other work says nothing about an answer.
      capabilities: { ...CAPABILITIES, window: { workDoneProgress: !builtIn } },
    };
    const { capabilities, serverInfo } = await this.link.request<InitializeResult>(
      "initialize",
      params,
      new AbortController().signal,
    );
    this.capabilities = capabilities;
    const sync = capabilities.textDocumentSync;
    this.documents.saves = typeof sync === "object" && sync?.save;
    if (this.offers(TSSERVER)) this.style = "tsserver";
    else if (capabilities.diagnosticProvider) this.style = "pull";
    // These two answer from what little they have until they say that they have found the project's files.
    this.status.loading = serverInfo?.name === "rust-analyzer" || /pyright/.test(this.spec.command?.[0] ?? "");
    this.link.notify("initialized", {});
    // Some servers never ask for their settings.
    if (settings) this.link.notify("workspace/didChangeConfiguration", { settings });
  }

  private folders(): WorkspaceFolder[] {
    return [{ uri: uriOf(this.spec.root), name: basename(this.spec.root) }];
  }

  private listen(): void {
    const { rpc } = this.link;
    const setting = (section = ""): unknown =>
      section
        .split(".")
        .filter(Boolean)
        .reduce<unknown>((table, key) => (table as Record<string, unknown> | undefined)?.[key], this.spec.settings);
    rpc.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
      items.map(({ section }) => setting(section) ?? null),
    );
    rpc.onRequest("client/registerCapability", ({ registrations }: RegistrationParams) => {
      for (const { id, method, registerOptions } of registrations) {
        if (method === "textDocument/diagnostic") this.style = "pull";
        if (method === "workspace/didChangeWatchedFiles") this.documents.watch(id, registerOptions?.watchers);
      }
      return null;
    });
    // The protocol spells it so.
    rpc.onRequest("client/unregisterCapability", ({ unregisterations = [] }: UnregistrationParams) => {
      for (const { id } of unregisterations) this.documents.watch(id, []);
      return null;
    });
    rpc.onRequest("workspace/workspaceFolders", () => this.folders());
    rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    for (const method of ACKNOWLEDGED) rpc.onRequest(method, () => null);
    rpc.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics, version }: PublishDiagnosticsParams) => {
      const path = uri.startsWith("file:") ? Bun.fileURLToPath(uri) : uri;
      const open = this.documents.open.get(path);
      if (!open || (typeof version === "number" && version < open.version)) return;
      this.pushed.set(path, { items: diagnostics, at: performance.now(), version: open.version });
    });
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
      const reply = await this.execute<{ body?: TsserverDiagnostic[] }>(TSSERVER, [kind, { file }], signal);
      if (!reply?.body) throw new SuiError("tsserver gave no diagnostics for this file.");
      for (const { start, text, code, category } of reply.body) {
        const at = { line: start.line - 1, character: start.offset - 1 };
        found.push({ range: { start: at, end: at }, message: text, code, severity: category === "error" ? 1 : 2 });
      }
    }
    return found;
  }
}
