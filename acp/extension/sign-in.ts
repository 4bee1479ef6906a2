/** The one sign-in flow, asked through the client. */
import { Cancelled, type Dialog } from "../../core/accounts/dialog.ts";
import { signIn } from "../../core/accounts/sign-in.ts";
import type { Peer } from "../peer.ts";
import type { Question } from "../protocol.ts";

/** Returns the name of the profile that was saved. */
export async function signInThrough(peer: Peer, root: string, signal: AbortSignal): Promise<string> {
  const ask = async (question: Question, withdrawn = signal): Promise<string> => {
    const answer = await peer.question(question, AbortSignal.any([signal, withdrawn]));
    if (answer === undefined) throw new Cancelled();
    return answer;
  };
  const dialog: Dialog = {
    signal,
    interactive: true,
    say: (text) => peer.tell("_sui/tell", { text }),
    visit: (page) => peer.tell("_sui/tell", page),
    ask: ({ signal: withdrawn, ...question }) => ask(question, withdrawn),
    choose: (message, options) => ask({ message, options }),
  };
  return (await signIn(root, { picksLater: true }, dialog)).name;
}
