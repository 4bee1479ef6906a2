/** A project's programs load its `.env` by themselves, as git does its config, and print their values in errors and logs. */
import { join } from "node:path";
import type { Secrets } from "../secrets.ts";
import { statOf } from "../util/files.ts";
import { textIfAny } from "./text.ts";

const FILES = [".env", ".env.local", ".env.development", ".env.development.local", ".env.production", ".envrc"];
const TEMPLATES = [".env.example", ".env.sample", ".env.template"];
const MAX_BYTES = 1 << 20;

const stamps = new WeakMap<Secrets, Map<string, string>>();

/** Empty if it is not there, or is a Python environment. */
const textOf = (path: string): string => textIfAny(path, MAX_BYTES) ?? "";

function variablesIn(path: string): [name: string, value: string | undefined][] {
  const text = textOf(path);
  return text ? Object.entries((require("node:util") as typeof import("node:util")).parseEnv(text)) : [];
}

/** Masks the secret-looking values of the `.env` files at the top of `root`, and the logins in its git config. */
export function maskProjectSecrets(root: string, secrets: Secrets): void {
  const paths = FILES.map((name) => join(root, name));
  const gitConfig = join(root, ".git/config");
  const stamp = [...paths, gitConfig].map((path) => statOf(path)?.ctimeMs ?? "").join("");
  const seen = stamps.getOrInsertComputed(secrets, () => new Map());
  if (stamp === "" || stamp === seen.get(root)) return;
  seen.set(root, stamp);
  for (const [login] of textOf(gitConfig).matchAll(/\w+:\/\/\S+@|(?<=authorization: \w+ )[\w+/=.-]+/gi))
    secrets.addIfSecret(login.endsWith("@") ? "url" : "auth", login, "git-login");
  const samples = new Set(TEMPLATES.flatMap((name) => variablesIn(join(root, name))).map(([, value]) => value));
  for (const [name, value = ""] of paths.flatMap(variablesIn)) {
    // A stand-in such as `change-me` is in the project's source too, where a mask would garble it.
    if (/\d/.test(value) && !samples.has(value)) secrets.addIfSecret(name, value, name);
  }
}
