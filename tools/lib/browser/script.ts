import type { Protocol } from "devtools-protocol";
import { type Channel, Refused } from "./cdp.ts";

const objectGroup = "sui";

/** Until this, the page cannot free the nodes that sui has touched. */
export const releaseNodes = (page: Channel): Promise<void> => page.send("Runtime.releaseObjectGroup", { objectGroup });

/** Calls a function in the page with `node` as its `this`. Arguments go as values, never as source. */
export async function callOn(
  page: Channel,
  node: number,
  functionDeclaration: string,
  ...values: unknown[]
): Promise<Protocol.Runtime.RemoteObject> {
  const { object } = await page.send("DOM.resolveNode", { backendNodeId: node, objectGroup });
  const { result, exceptionDetails } = await page.send("Runtime.callFunctionOn", {
    objectId: object.objectId,
    functionDeclaration,
    arguments: values.map((value) => ({ value })),
  });
  if (exceptionDetails) throw new Refused(result.description?.split("\n")[0] ?? String(result.value));
  return result;
}

/** The backend id of a node that a function returned. */
export async function nodeOf(page: Channel, { objectId }: Protocol.Runtime.RemoteObject): Promise<number> {
  return (await page.send("DOM.describeNode", { objectId })).node.backendNodeId;
}
