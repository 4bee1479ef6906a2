/** One `sui acp` in one folder, here or over SSH, and the ACP client that talks to it. */
import {
  type ClientConnection,
  client,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk";
import { EXTENSION_VERSION, MAX_LINE_BYTES, SILENCE_MS } from "../../acp/protocol.ts";
import { Capture } from "../../core/process/capture.ts";
import { endGroup, spawn } from "../../core/process/runner.ts";
import { within } from "../../core/util/time.ts";
import { keyOf, type Place, Refused, type Told } from "../bridge.ts";
import type { Ask } from "./askpass.ts";
import { FIND_SUI } from "./remote-sui.ts";
import { asLogin, launch, SELF } from "./self.ts";
import type { Ssh } from "./ssh.ts";

/** The folder comes as a line of input, so no shell ever parses it. The `echo` ends whatever a profile printed. */
const START = 'IFS= read -r folder; unset SUI_SCRIPT; echo; exec "$SUI_BINARY" -C "$folder" acp';
const STOP_MS = 3000;

function argvFor(ssh: Ssh | undefined): string[] {
  if (ssh) return ssh.argv(asLogin(`${FIND_SUI}; ${START}`));
  // Started from a terminal, it has the user's environment already. Started from a menu, it has not.
  return process.env.TERM || !process.env.SHELL ? ["sh", "-c", START] : asLogin(START);
}

export class Link {
  /** Resolves with the agent's last words, when it has gone. */
  readonly ended: Promise<string>;
  private readonly child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  private readonly connection: ClientConnection;
  private pulse: Timer | undefined;

  constructor(
    private readonly where: Place,
    ssh: Ssh | undefined,
    tell: (told: Told) => void,
    ask: Ask,
  ) {
    if (where.path.includes("\n")) throw new Error("A folder whose name has a line break cannot be opened.");
    const place = keyOf(where);
    const child = spawn(argvFor(ssh), {
      ...launch({ SUI_BINARY: SELF }),
      stdin: "pipe",
      stdout: "pipe",
      stderr: "pipe",
    });
    this.child = child;
    child.stdin.write(`${where.path}\n`);
    const output = new WritableStream<Uint8Array>({
      async write(bytes) {
        child.stdin.write(bytes);
        await child.stdin.flush();
      },
    });
    const app = client({ name: "sui-desktop" });
    for (const type of ["event", "state", "next", "tell"])
      app.onNotification(`_sui/${type}`, Object, ({ params }) => tell({ ...params, type, place }));
    this.connection = app
      .onRequest("_sui/ask", Object, async ({ params, signal }) => ({ answer: await ask(params, signal) }))
      .connect(ndJsonStream(output, child.stdout, { maxMessageBytes: MAX_LINE_BYTES }));

    const said = new Capture();
    const drained = child.stderr.pipeTo(new WritableStream({ write: (bytes) => said.add(bytes) }));
    this.ended = this.connection.closed.then(async () => {
      clearInterval(this.pulse);
      await within(drained, 200);
      await this.close();
      return said.text().trim().slice(-2000);
    });
  }

  async greet(): Promise<void> {
    const hello = { protocolVersion: PROTOCOL_VERSION, _meta: { sui: EXTENSION_VERSION } };
    const reply = await this.connection.agent.request<InitializeResponse>("initialize", hello).catch(async (error) => {
      const said = (await within(this.ended, 1000))?.replace(/^(sui: )?-C: /m, "");
      throw new Refused(this.child.exitCode === 255 ? "unreachable" : undefined, said || error.message);
    });
    if (reply._meta?.sui !== EXTENSION_VERSION)
      throw new Error(
        `The sui on ${this.where.host ?? "this machine"} is newer than this app. Update and reopen the app.`,
      );
    if (this.where.host === undefined) return;
    // The first before any chat opens, or a link that died early would leave that chat locked for hours.
    const beat = (): Promise<unknown> => this.call("_sui/alive", {}).catch(() => {});
    this.pulse = setInterval(beat, SILENCE_MS / 6);
    await beat();
  }

  call(method: string, params: object, cancellationSignal?: AbortSignal): Promise<unknown> {
    const { agent } = this.connection;
    const notifies = method === "session/cancel" || method === "_sui/alive";
    return notifies ? agent.notify(method, params) : agent.request(method, params, { cancellationSignal });
  }

  /** The agent gets a moment to stop its turns and close its journals. */
  async close(): Promise<void> {
    await Promise.try(() => this.child.stdin.end()).catch(() => {});
    await within(this.child.exited, STOP_MS);
    await endGroup(this.child);
  }
}
