import type { Outcome } from "../events.ts";
import type { Access } from "../gate/access.ts";
import type { Agent } from "./agent.ts";
import type { ToolContext, ToolResult } from "./tool.ts";

type Maybe<T> = T | Promise<T>;

/** Lets a feature act at fixed points of every agent's turn. */
export interface Hook {
  /** Text that follows the project guidance. A change starts a new epoch, so it must be stable. */
  guidance?(agent: Agent): Maybe<string | undefined>;
  /** May return text for the `<context>` of the turn's first message. `text` is absent when a cut turn goes on. */
  beforeTurn?(agent: Agent, text: string | undefined): Maybe<string | undefined>;
  /** Runs after approval. Throwing stops the call, and the message goes to the model. */
  beforeCall?(context: ToolContext, needs: Access[]): Maybe<void>;
  /** May change `result`, which has not been masked, bounded or journaled yet. */
  afterCall?(context: ToolContext, result: ToolResult, needs: Access[]): Maybe<void>;
  afterTurn?(agent: Agent, outcome: Outcome): Maybe<void>;
}

export const hooks: Hook[] = [];

export const registerHook = (hook: Hook): void => void hooks.push(hook);
