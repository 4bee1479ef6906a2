/** How many tokens a spending cap must allow for. The usual estimate can be four times too low for new text. */
import { byteLength, sum } from "../util/text.ts";
import type { Prompt } from "./provider.ts";

const USUAL_BYTES_PER_TOKEN = 4;
/** Words and indentation. */
const PLAIN = / ?(?<![\p{L}\d])\p{L}\p{Ll}{1,11}(?![\p{L}\d])|\s{2,}/gu;

/** All else, such as digits and base64, can take a token for each byte. */
function mostTokensIn(text: string): number {
  let tokens = byteLength(text);
  for (const [plain] of text.matchAll(PLAIN)) {
    const bytes = byteLength(plain);
    tokens -= bytes - Math.ceil(bytes / USUAL_BYTES_PER_TOKEN);
  }
  return tokens;
}

/** What no request before this one held: the last reply and what follows it. */
function newTexts({ head, messages }: Prompt): string[] {
  const reply = messages.findLastIndex(({ role }) => role === "assistant");
  return (reply < 0 ? [...head, ...messages] : messages.slice(reply)).flatMap((part) => [
    part.text,
    ...("calls" in part ? part.calls.map(({ args }) => args) : []),
  ]);
}

/** `reported` is the provider's count of the prompt that this one extends. */
export function mostTokens(prompt: Prompt, estimated: number, reported = 0): number {
  const added = newTexts(prompt);
  const before = estimated - sum(added.map(byteLength)) / USUAL_BYTES_PER_TOKEN;
  return Math.ceil(Math.max(before, reported) + sum(added.map(mostTokensIn)));
}
