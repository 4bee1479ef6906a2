/** The contract between a provider that users sign in to and the code that stores and renews its tokens. */
import type { ProfileSettings } from "../settings/profiles.ts";
import type { Dialog } from "./dialog.ts";

/** One signed-in account. sui's own store keeps it as it is, so a field may be added but never renamed. */
export interface Tokens {
  /** Tells accounts apart, and stays the same across refreshes. */
  id: string;
  access: string;
  refresh?: string;
  idToken?: string;
  /** Unix milliseconds. Without it the token lasts until the service refuses it. */
  expires?: number;
  /** The service asks not to be refreshed before this time. */
  notBefore?: number;
  /** An email address or a login. */
  user?: string;
  plan?: string;
  workspace?: string;
  clientId?: string;
  clientSecret?: string;
  /** Where the tokens came from, and so the only address that `refresh` is sent to. */
  issuer?: string;
  /** The model server that the service assigned to this account. */
  endpoint?: string;
}

export const hasExpired = ({ expires }: Tokens, margin = 0): boolean =>
  expires !== undefined && Date.now() > expires - margin;

/** An account in one of the stores. */
export interface Login {
  store: "sui" | "Codex CLI" | "oh-my-pi";
  path: string;
  tokens: Tokens;
  /** Gets ready to spend the refresh token, or throws. Undefined while the store's owner is refreshing it. */
  reserve(): (() => void) | undefined;
  /** Stores refreshed tokens, unless the store has moved on from `tokens`. */
  replace(next: Tokens): void;
}

export type Method = "browser" | "manual" | "device";

export interface Authority {
  /** The usual one first. */
  methods: Method[];
  /** `previous` is the sign-in that this one replaces. MCP servers have a flow of their own. */
  signIn?(method: Method, dialog: Dialog, previous?: Tokens): Promise<Tokens>;
  /** Returns what has changed. Throws a ProviderError, of kind `auth` if only a new sign-in can help. */
  refresh(tokens: Tokens): Promise<Partial<Tokens>>;
  revoke?(tokens: Tokens): Promise<void>;
}

export interface Account {
  /** The service's name, which is also that of its file of credentials. */
  name: string;
  /** Its name in oh-my-pi's database. */
  omp?: string;
  /** Whether the Codex CLI's login is good for it. */
  codexCli?: true;
  /** Absent for a service that issues keys. */
  authority?(): Promise<Authority>;
}

/** What `sui auth NAME` sets up. */
export interface Service {
  name: string;
  title: string;
  aliases?: string[];
  /** The profile starts from these. `key_env` is the usual variable, and `model` the one to suggest. */
  settings?: Partial<ProfileSettings>;
  key?: "required" | "optional";
  keyPage?: string;
  /** It runs wherever the user put it, so its address is asked for. */
  selfHosted?: true;
}

/** A service's address, which `SUI_<NAME>_URL` replaces. */
export const address = (name: string, usual: string): string =>
  (process.env[`SUI_${name}_URL`] || usual).replace(/\/+$/, "");
