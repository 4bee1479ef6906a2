/** The one MCP client. An agent connects to a server on first use, and again after that server has failed. */
import { resolve } from "node:path";
import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Agent } from "../../../core/agent/agent.ts";
import { messageOf, SuiError } from "../../../core/errors.ts";
import { expandHome } from "../../../core/paths.ts";
import type { Sandbox } from "../../../core/sandbox/sandbox.ts";
import type { ServerSettings } from "../../../core/settings/mcp.ts";
import { clip } from "../../../core/util/text.ts";
import { within } from "../../../core/util/time.ts";
import { version } from "../../../package.json";
import { httpTransport, plainFetch, Refused } from "./http.ts";
import { START_SECONDS } from "./limits.ts";
import { signedFetch } from "./signed.ts";
import { StdioTransport } from "./stdio.ts";

type Endpoint = Partial<ServerSettings> & { timeout_seconds: number; signsIn?: boolean };
type Work<T> = (client: Client, options: RequestOptions) => Promise<T>;

const GOODBYE_MS = 300;

class Connection {
  readonly client = new Client({ name: "sui", version }, { logger: {} });
  /** Aborts with the reason when the server is of no more use. */
  readonly failed = new AbortController();
  ready = false;
  private transport: Transport | undefined;

  constructor(
    private readonly agent: Agent,
    readonly endpoint: Endpoint,
  ) {}

  /** With no sandbox, mode auto acts as edits, where what the user approves runs outside. */
  private async sandbox(): Promise<Sandbox | undefined> {
    const { agent, endpoint } = this;
    const usual = endpoint.sandboxed && endpoint.command && (await agent.sandbox().catch(() => undefined));
    return usual ? agent.resource("server sandbox", () => usual.withNetwork()) : undefined;
  }

  private makeTransport(type: Endpoint["type"], sandbox: Sandbox | undefined): Transport {
    const { url, signsIn, headers = {}, command = "", args = [], env, cwd = "." } = this.endpoint;
    const fail = (why: string | Refused): void => {
      if (this.transport !== transport || this.failed.signal.aborted) return;
      this.failed.abort(why instanceof Refused ? why : new SuiError(why));
      transport.close();
    };
    const launch = {
      cwd: resolve(this.agent.workspace.root, expandHome(cwd)),
      env: { ...this.agent.commands.env, ...env },
    };
    const argv = [expandHome(command), ...args];
    const start = sandbox?.wrap(argv, launch, { bans: this.agent.gate.bans }) ?? ([argv, launch] as const);
    const transport: Transport = url
      ? httpTransport(
          url,
          headers,
          type === "sse",
          signsIn ? signedFetch(url, this.agent.run.secrets) : plainFetch,
          fail,
        )
      : new StdioTransport(start[0], start[1], fail);
    return transport;
  }

  async use<T>(work: Work<T>, stop: AbortSignal): Promise<T> {
    const signal = AbortSignal.any([stop, this.failed.signal]);
    const timeout = this.endpoint.timeout_seconds * 1000;
    if (!this.ready) await this.connect({ signal, timeout: Math.min(timeout, START_SECONDS * 1000) });
    this.ready = true;
    return work(this.client, { signal, timeout });
  }

  private async connect(options: { signal: AbortSignal; timeout: number }): Promise<void> {
    const attempt = async (type = this.endpoint.type): Promise<void> => {
      this.transport = this.makeTransport(type, await this.sandbox());
      // The SDK's own timeout does not cover opening an event stream.
      const connected = this.client.connect(this.transport, options).then(() => true);
      if (!(await within(connected, options.timeout, options.signal)))
        throw new SdkError(SdkErrorCode.RequestTimeout, "");
    };
    try {
      await attempt();
    } catch (error) {
      const status = error instanceof SdkHttpError ? error.status : undefined;
      // An address of the older transport takes no POST. If that is not it either, the first error tells more.
      if ((status === 404 || status === 405) && !this.endpoint.type) {
        await this.close();
        return attempt("sse").catch(() => Promise.reject(error));
      }
      if (!(error instanceof ProtocolError || status === 400)) throw error;
      // The 2026 revision has no `initialize`. It is tried second, since some older servers exit when probed for it.
      await this.close();
      this.client.setVersionNegotiation({ mode: "auto" });
      await attempt();
    }
  }

  async close(): Promise<void> {
    const { transport } = this;
    this.transport = undefined;
    if (transport instanceof StreamableHTTPClientTransport)
      await within(
        transport.terminateSession().catch(() => {}),
        GOODBYE_MS,
      );
    await transport?.close();
  }
}

function explain(error: unknown, { ready, endpoint }: Connection): string {
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return ready
      ? `gave no answer in ${endpoint.timeout_seconds} s (timeout_seconds). The call may still have had its effect`
      : "did not finish starting in time";
  }
  if (error instanceof SuiError) return error.message;
  return `${error instanceof SdkHttpError ? `answered HTTP ${error.status}` : "failed"}: ${messageOf(error)}`;
}

/** Of a failure of `withServer`, if the server turned the request down. */
export const refusalStatus = ({ cause }: Error): number | undefined =>
  cause instanceof Refused ? cause.status : undefined;

/** Runs `work` against a server. A failure throws a bounded message that begins with `label`. */
export async function withServer<T>(
  agent: Agent,
  label: string,
  endpoint: Endpoint,
  signal: AbortSignal,
  work: Work<T>,
): Promise<T> {
  const key = `mcp ${label}`;
  const open = (): Connection => agent.resource(key, () => new Connection(agent, endpoint));
  if (open().failed.signal.aborted || !Bun.deepEquals(open().endpoint, endpoint)) await agent.release(key);
  const connection = open();
  const reused = connection.ready;
  try {
    return await connection.use(work, signal);
  } catch (error) {
    const cause = connection.failed.signal.reason ?? error;
    // An error that the server itself worded, or a stop, leaves it fit for the next call.
    const fit = connection.ready && (signal.aborted || cause instanceof ProtocolError);
    if (!fit) await agent.release(key);
    signal.throwIfAborted();
    // The session has expired, so the request was not carried out.
    if (reused && cause instanceof SdkHttpError && cause.status === 404)
      return withServer(agent, label, endpoint, signal, work);
    const said = clip(agent.run.secrets.mask(`${label} ${explain(cause, connection)}`), 2000);
    const confined = endpoint.sandboxed && endpoint.command && !fit;
    throw new SuiError(
      confined ? `${said}\n[If the sandbox is the cause, the user can set sandboxed to false in its entry.]` : said,
      { cause },
    );
  }
}
