/** `/effort`, `/speed`, and any command that takes one of a few words. */
import { UsageError } from "../errors.ts";
import { type Profile, STANDARD_SPEED, speedsOf } from "../model/profile.ts";
import { EFFORTS } from "../settings/profiles.ts";
import { suggest } from "../util/suggest.ts";
import type { Question, User } from "./user.ts";

interface Words<T extends string> extends Question {
  words: readonly T[];
  now?: string;
  hints?: Record<T, string>;
}

/** `typed` if it is one of the words. With nothing typed, the user picks. */
export async function pickWord<T extends string>(user: User, asked: Words<T>, typed = ""): Promise<T | undefined> {
  const { words, now, hints } = asked;
  const options = words.map((value) => ({ value, label: value, hint: hints?.[value], current: value === now }));
  if (!typed) return user.choose(asked, options);
  const word = words.find((one) => one === typed.toLowerCase());
  if (!word) throw new UsageError(`"${typed}" is not on offer. ${suggest(typed, words)}`);
  return word;
}

/** A model that sui knows nothing of may take any. */
export const effortsOf = ({ facts }: Profile): string[] =>
  facts?.efforts ?? (facts && !facts.reasoning ? [] : [...EFFORTS]);

export function pickEffort(user: User, profile: Profile, typed: string): Promise<string | undefined> {
  const { model, effort: now } = profile;
  const words = effortsOf(profile);
  if (!words.length) throw new UsageError(`${model} has no levels of effort.`);
  return pickWord(user, { title: `Effort of ${model}`, words, now }, typed);
}

export function pickSpeed(user: User, profile: Profile, typed: string): Promise<string | undefined> {
  const { model, included, speed: now = STANDARD_SPEED } = profile;
  const words = speedsOf(profile);
  if (words.length === 1 && words[0] === now) throw new UsageError(`${model} has only one speed here.`);
  const detail = included ? "A faster tier uses up the plan sooner." : "A faster tier costs more for each token.";
  return pickWord(user, { title: `Speed of ${model}`, detail, words, now }, typed);
}
