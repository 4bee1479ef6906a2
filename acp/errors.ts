import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf, ResumeRefused, UsageError } from "../core/errors.ts";
import { NoProvider } from "../core/model/profile.ts";
import type { Refusal } from "./protocol.ts";

const CODES = { authRequired: -32000, notFound: -32002, invalidParams: -32602, failed: -32603 };

export const failure = (message: string): RequestError => new RequestError(CODES.failed, message);

/** By this code a client knows to start a new chat instead. */
export const notFound = (id: string): RequestError =>
  new RequestError(CODES.notFound, `There is no chat "${id}". It was deleted, or it never had a message.`);

/** Without the cure of the command line, since a client cannot add a flag. */
export const causeOf = (error: unknown): string => messageOf(error).replace(/ Add --carry.*/, "");

function requestError(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  const refusal = (code: number, why: Refusal["why"]): RequestError => new RequestError(code, causeOf(error), { why });
  if (error instanceof NoProvider) return refusal(CODES.authRequired, "no provider");
  if (error instanceof ResumeRefused) return refusal(CODES.failed, error.why);
  return error instanceof UsageError ? new RequestError(CODES.invalidParams, error.message) : failure(messageOf(error));
}

/** Without this the client would show "Internal error" in place of sui's own words. */
export const explained =
  <Context, Result>(handler: (context: Context) => Result | Promise<Result>) =>
  (context: Context): Promise<Result> =>
    Promise.try(handler, context).catch((error) => {
      throw requestError(error);
    });
