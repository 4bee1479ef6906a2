/** Whether a file belongs to a project that its server has loaded. If not, answers about it miss the other files. */
import { SuiError } from "../../../core/errors.ts";
import { uriOf } from "./documents.ts";
import { type Server, TSSERVER } from "./server.ts";

export async function isInProject(server: Server, path: string, signal: AbortSignal): Promise<boolean | "unknown"> {
  if (server.spec.loose) return false;
  try {
    return (await askServer(server, uriOf(path), signal)) ?? "unknown";
  } catch (error) {
    // An older version may lack the request.
    if (server.link.failure || !(error instanceof SuiError)) throw error;
    return "unknown";
  }
}

/** Each has a request of its own for this, but for Pyright. */
async function askServer(server: Server, uri: string, signal: AbortSignal): Promise<boolean | undefined> {
  const ask = <T>(method: string): Promise<T | null> => server.link.request(method, { textDocument: { uri } }, signal);
  if (server.capabilities.experimental?.openCargoToml) return (await ask("experimental/openCargoToml")) !== null;
  if (server.offers(TSSERVER)) {
    const args = { file: uri, needFileNameList: false };
    const reply = await server.execute<{ body?: { configFileName: string } }>(TSSERVER, ["projectInfo", args], signal);
    return reply?.body?.configFileName.endsWith(".json");
  }
  if (server.offers("gopls.packages")) {
    const reply = await server.execute<{ Packages?: unknown[] }>("gopls.packages", [{ Files: [uri] }], signal);
    return Boolean(reply?.Packages?.length);
  }
  if (server.spec.name !== "typescript") return undefined;
  return (await ask<{ configFilePath: string }>("custom/projectInfo"))?.configFilePath.endsWith(".json");
}
