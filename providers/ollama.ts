import { join } from "node:path";
import { homeDir } from "../core/paths.ts";
import { registerProvider } from "../core/registry.ts";
import type { ProfileSettings } from "../core/settings/profiles.ts";
import { statOf } from "../core/util/files.ts";

/** OLLAMA_HOST may be a URL, a host, a host and port, or just a port. It may also be the address to listen on. */
function ollamaUrl(given: string): string {
  const text = given.trim().replace(/^["']|["']$/g, "");
  const [, scheme, host, port, path] = /^(https?:\/\/)?(\[.*\]|[^:/]*)(:\d+)?(.*?)\/*$/.exec(text) ?? [];
  const reachable = !host || host === "0.0.0.0" || host === "[::]" ? "127.0.0.1" : host;
  return `${scheme ?? "http://"}${reachable}${port ?? (scheme ? "" : ":11434")}${path ?? ""}/v1`;
}

const ollama = () => import("./lib/ollama.ts");

registerProvider({
  id: "ollama",
  wireVersion: 1,
  baseUrl: ollamaUrl(process.env.OLLAMA_HOST ?? ""),
  rank: 9,
  services: [{ name: "ollama", title: "Ollama" }],
  discover: (env): Record<string, ProfileSettings> =>
    env.OLLAMA_HOST || statOf(join(homeDir(), ".ollama")) ? { ollama: { kind: "ollama", model: "auto" } } : {},
  assume: (id) => ({
    // Only the running server knows the window: see `prepare`.
    context_window: undefined,
    image_input: false,
    pricing: /[:-]cloud$/.test(id) ? undefined : { input: 0, cached: 0, output: 0 },
  }),
  listModels: async (lookup) => (await ollama()).listModels(lookup),
  prepare: async (lookup) => (await ollama()).prepare(lookup),
  complete: async (request) => (await ollama()).complete(request),
});
