/** Leave to start a server is no leave to run the project's build scripts, which a settings file can switch on. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";

const NOT_SOURCE = [".git", "node_modules"];

/** A file called `name` under `dir`. Not by the usual walker, since the server also reads ignored files and links. */
export async function findOverride(dir: string, name: string, signal: AbortSignal): Promise<string | undefined> {
  signal.throwIfAborted();
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const found = entries.find((entry) => entry.name.toLowerCase() === name);
  if (found) return join(dir, found.name);
  const built = entries.some((entry) => entry.name === "Cargo.toml") ? "target" : "";
  const folders = entries.filter((one) => one.isDirectory() && ![...NOT_SOURCE, built].includes(one.name));
  return (await Promise.all(folders.map((one) => findOverride(join(dir, one.name), name, signal)))).find(Boolean);
}
