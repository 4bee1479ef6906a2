/** sui as an agent of the Agent Client Protocol, on standard input and output. */
import { agent, MessageTooLargeError, ndJsonStream } from "@agentclientprotocol/sdk";
import { SuiError } from "../core/errors.ts";
import { addExtensions } from "./extension/requests.ts";
import { Peer } from "./peer.ts";
import { MAX_LINE_BYTES, SILENCE_MS } from "./protocol.ts";
import { addRequests } from "./requests.ts";
import { type Defaults, Sessions } from "./sessions.ts";

/** Serves until the client goes away, and then stops and closes what it had open. */
export async function serve(defaults: Defaults): Promise<void> {
  // Standard output is the protocol's, whatever a plugin prints.
  console.log = console.info = console.debug = console.error;
  const stdout = Bun.stdout.writer();
  const output = new WritableStream<Uint8Array>({
    async write(bytes) {
      stdout.write(bytes);
      await stdout.flush();
    },
  });
  let watchdog: Timer | undefined;
  const input = Bun.stdin.stream().pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        watchdog?.refresh();
        next.enqueue(bytes);
      },
    }),
  );
  const sessions: Sessions = new Sessions(new Peer(() => connection.client), defaults);
  const app = agent({ name: "sui" }).onNotification("_sui/alive", Object, () => {
    watchdog ??= setTimeout(() => connection.close(), SILENCE_MS);
  });
  addRequests(app, sessions);
  addExtensions(app, sessions);
  const connection = app.connect(ndJsonStream(output, input, { maxMessageBytes: MAX_LINE_BYTES }));
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.once(signal, () => connection.close());
  await connection.closed;
  await sessions.closeAll("The connection closed.");
  if (connection.signal.reason instanceof MessageTooLargeError)
    throw new SuiError(`The client sent a message of over ${MAX_LINE_BYTES >> 20} MiB, so sui hung up.`);
}
