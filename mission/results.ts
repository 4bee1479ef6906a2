/** The three shapes that `submit_result` takes. */
import * as v from "valibot";
import { SuiError } from "../core/errors.ts";
import { listOf } from "../core/util/text.ts";

const MAX_TASKS = 100;
const MAX_PATHS = 200;
const SHOWN_PROBLEMS = 20;

const text = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty("must not be empty"),
  v.maxLength(20_000, "must be under 20,000 characters"),
  v.excludes("\0", "must have no NUL"),
);
const texts = v.nullish(v.pipe(v.array(text), v.maxLength(MAX_PATHS, `must have at most ${MAX_PATHS} items`)), []);

const task = v.strictObject({
  id: v.pipe(v.string(), v.regex(/^[A-Za-z0-9][\w-]{0,39}$/, "must be 1 to 40 letters, digits, - or _")),
  objective: text,
  owned_paths: texts,
  acceptance: texts,
  depends_on: texts,
  may_change_tests: texts,
});

export const planSchema = v.strictObject({
  objective: text,
  setup: texts,
  tasks: v.pipe(
    v.array(task),
    v.nonEmpty("must have a task"),
    v.maxLength(MAX_TASKS, `must have at most ${MAX_TASKS} tasks`),
  ),
  integration_checks: texts,
});

export const auditSchema = v.object({
  verdict: v.picklist(["pass", "fail"]),
  required_fixes: v.nullish(v.array(v.object({ task: text, fix: text })), []),
});

export const escalationSchema = v.object({ action: v.picklist(["retry", "fail"]), guidance: text });

/** Throws the reasons, if there are any, in words for the model. */
export function refuse(problems: string[]): void {
  if (!problems.length) return;
  throw new SuiError(`Refused. Correct this and submit again:\n- ${listOf(problems, SHOWN_PROBLEMS, "\n- ")}`);
}

export function parseResult<Value>(schema: v.GenericSchema<unknown, Value>, result: unknown): Value {
  const { issues = [], output } = v.safeParse(schema, result);
  refuse(
    issues.map((issue) => {
      const path = v.getDotPath(issue) ?? "result";
      if (issue.expected === "never") return `${path} is not a field`;
      return issue.input === undefined ? `${path} is required` : `${path}: ${issue.message}`;
    }),
  );
  return output as Value;
}
