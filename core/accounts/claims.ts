import { parseJson } from "../util/text.ts";
import type { Tokens } from "./account.ts";

interface Claims {
  sub?: string;
  exp?: number;
  email?: string;
  "https://api.openai.com/auth"?: Partial<
    Record<`chatgpt_${"account_id" | "plan_type" | "data_residency" | "compute_residency"}`, string>
  >;
  "https://api.openai.com/profile"?: { email?: string };
}

/** Unverified: these only label an account and time its refresh. An opaque token has none. */
const claimsOf = (token = ""): Claims =>
  parseJson<Claims>(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()) ?? {};

const text = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === "string" && value !== "");

/** The region that an enterprise's workspace is held to. */
export function residencyOf(access: string): string | undefined {
  const auth = claimsOf(access)["https://api.openai.com/auth"];
  const region = text(auth?.chatgpt_data_residency, auth?.chatgpt_compute_residency);
  return region === "no_constraint" ? undefined : region;
}

/** Completes a ChatGPT account's tokens with what they say of themselves. */
export function chatGptTokens(known: Omit<Tokens, "id">): Tokens {
  const [access, identity] = [claimsOf(known.access), claimsOf(known.idToken)];
  const both = [access, identity];
  const auth = both.map((claims) => claims["https://api.openai.com/auth"]);
  const user = text(
    ...both.map((claims) => claims["https://api.openai.com/profile"]?.email),
    identity.email,
    known.user,
  );
  const workspace = text(known.workspace, ...auth.map((claims) => claims?.chatgpt_account_id));
  return {
    ...known,
    id: [user ?? text(identity.sub, access.sub), workspace].filter(Boolean).join("/"),
    user,
    workspace,
    plan: text(...auth.map((claims) => claims?.chatgpt_plan_type)),
    expires: known.expires ?? (typeof access.exp === "number" ? access.exp * 1000 : undefined),
  };
}
