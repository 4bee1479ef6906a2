/** JSON-RPC with a language server's process, which may hang, flood or die. */
import { PassThrough, Writable } from "node:stream";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import type { Agent } from "../../../core/agent/agent.ts";
import { SuiError } from "../../../core/errors.ts";
import type { Shell } from "../../../core/process/runner.ts";
import { shellQuote, tail } from "../../../core/util/text.ts";
import { sleep } from "../../../core/util/time.ts";
import type { ServerSpec } from "./catalog.ts";

/** For each request, and for the quiet time after it. */
const MAX_BYTES = 64 << 20;
/** The library searches all that it holds for a header at every chunk, so a flood with none would take minutes. */
const MAX_UNFRAMED_BYTES = 256 << 10;
const HEADER_BYTES = 200;
/** ContentModified and ServerCancelled: the server was busy with a change, and asks to be asked again. */
const TRANSIENT = [-32801, -32802];
const RETRIES = 20;

export interface Start {
  command: string;
  sandboxed: boolean;
}

export class Link {
  readonly rpc: MessageConnection;
  /** Why the server is gone. */
  failure: SuiError | undefined;
  private readonly failed = new AbortController();
  private readonly input = new PassThrough();
  private shell: Shell | undefined;
  private received = 0;
  /** Bytes that have come, less those that a header announced. */
  private unframed = 0;
  /** The end of the last chunk, in which a header may have begun. */
  private carried = "";

  constructor(private readonly spec: ServerSpec) {
    const output = new Writable({
      write: (chunk, _encoding, done) => {
        // A closed pipe means that the server died, which its exit reports.
        Promise.try(async () => {
          await this.shell?.stdin?.write(chunk);
          await this.shell?.stdin?.flush();
        }).then(
          () => done(),
          () => done(),
        );
      },
    });
    this.rpc = createMessageConnection(this.input, output);
    this.rpc.onError(([error]) => this.fail(`broke the protocol (${tail(error.message, 200)})`));
  }

  async start(agent: Agent, { command, sandboxed }: Start): Promise<void> {
    const { root, env = {}, install } = this.spec;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${shellQuote(value)} `);
    const line = `cd ${shellQuote(root)} && ${variables.join("")}exec ${command}`;
    const shell = await agent.commands.start(line, { sandboxed, onStdout: (chunk) => this.receive(chunk) });
    this.shell = shell;
    shell.done.then((exit) => {
      const said = tail(agent.run.secrets.mask(shell.output.text()).trim(), 600);
      const cure = this.received === 0 && install ? ` If it is not installed: ${install}` : "";
      this.fail(`ended with exit ${exit}${said && `: ${said}`}`, cure);
    });
    this.rpc.listen();
  }

  /** The value of `work`, unless the server fails or `signal` aborts first. */
  race<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
    const either = AbortSignal.any([this.failed.signal, signal]);
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(either.reason);
      if (either.aborted) stop();
      either.addEventListener("abort", stop);
      work.then(resolve, reject).finally(() => either.removeEventListener("abort", stop));
    });
  }

  async request<T>(method: string, params: object, signal: AbortSignal): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      if (this.failure) throw this.failure;
      this.received = Math.min(this.received, 1);
      const wanted = new CancellationTokenSource();
      try {
        return await this.race(this.rpc.sendRequest<T>(method, params, wanted.token), signal);
      } catch (error) {
        // Or the next question would wait behind this one.
        if (signal.aborted && !this.failure) wanted.cancel();
        if (!(error instanceof ResponseError)) throw error;
        if (!TRANSIENT.includes(error.code) || error.data?.retriggerRequest === false || attempt === RETRIES) {
          throw new SuiError(`The ${this.spec.name} language server refused ${method}: ${tail(error.message, 600)}`);
        }
        await sleep(25 * (attempt + 1), signal);
      }
    }
  }

  notify(method: string, params: object): void {
    if (!this.failure) this.rpc.sendNotification(method, params).catch(() => {});
  }

  fail(why: string, cure = ""): SuiError {
    const text = `The ${this.spec.name} language server ${why}. The next call starts it again.${cure}`;
    this.failure ??= new SuiError(text);
    this.failed.abort(this.failure);
    this.rpc.dispose();
    void this.shell?.stop();
    return this.failure;
  }

  private receive(chunk: Uint8Array): void {
    this.received += chunk.length;
    const text = this.carried + Buffer.from(chunk).toString("latin1");
    this.carried = text.slice(-HEADER_BYTES);
    this.unframed += chunk.length;
    for (const [, length] of text.matchAll(/content-length: *(\d+)/gi)) this.unframed -= Number(length) + HEADER_BYTES;
    if (this.unframed > MAX_UNFRAMED_BYTES) this.fail("broke the protocol (its output has no Content-Length header)");
    else if (this.received > MAX_BYTES) this.fail(`sent over ${MAX_BYTES >> 20} MB, and was ended`);
    else if (!this.failure) this.input.write(chunk);
  }
}
