import {
  extractWWWAuthenticateParams,
  type FetchLike,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { SuiError } from "../../../core/errors.ts";
import { routeTo } from "../../../core/util/proxy.ts";
import { MAX_REPLY_BYTES, TOO_MUCH } from "./limits.ts";

/** The server would not take the request, so nothing ran. */
export class Refused extends SuiError {
  readonly status: number;

  constructor(response: Response) {
    const { status, headers } = response;
    const retryAfter = headers.get("retry-after");
    const wait = retryAfter ? `; try again after ${retryAfter}${/^\d+$/.test(retryAfter) ? " s" : ""}` : "";
    const { scope } = extractWWWAuthenticateParams(response);
    const wants = status === 403 && scope ? `. It wants a new sign-in, with "${scope}" among its oauth.scopes` : "";
    super(
      status === 429 ? `is over its rate limit (HTTP 429)${wait}` : `refused the credentials (HTTP ${status})${wants}`,
    );
    this.status = status;
  }
}

/** Left alone, the SDK waits out the whole timeout for an answer whose stream has already ended. */
class StreamableTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: INTERNAL_ERROR, message: "it hung up without an answer. The call may have had its effect" };
    // A request that was answered ignores a second answer.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

// Bun's own idle limit would undercut timeout_seconds.
export const plainFetch: FetchLike = (input, init) =>
  fetch(input, { ...init, ...routeTo(input), timeout: false } as RequestInit);

/** `fail` is told why the server is of no more use. */
export function httpTransport(
  url: string,
  headers: Record<string, string>,
  sse: boolean,
  send: FetchLike,
  fail: (why: string | Refused) => void,
): Transport {
  // Counted since the last message that was sent, because one event stream may carry a whole session.
  let bytes = 0;
  const bounded = async (input: string | URL, init?: RequestInit): Promise<Response> => {
    if (init?.method === "POST") bytes = 0;
    const response = await send(input, init);
    if ([401, 403, 429].includes(response.status)) {
      await response.body?.cancel();
      const refused = new Refused(response);
      // An event source keeps only the words of an error.
      if (sse) fail(refused);
      throw refused;
    }
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        bytes += chunk.length;
        if (bytes <= MAX_REPLY_BYTES) return controller.enqueue(chunk);
        fail(TOO_MUCH);
        controller.terminate();
      },
    });
    return response.body ? new Response(response.body.pipeThrough(limit), response) : response;
  };
  const options = { requestInit: { headers }, fetch: bounded };
  return sse ? new SSEClientTransport(new URL(url), options) : new StreamableTransport(new URL(url), options);
}
