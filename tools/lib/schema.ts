import * as v from "valibot";

export const nonEmpty = () =>
  v.pipe(
    v.string(),
    v.check((text) => text.trim() !== "", "must not be empty"),
  );

/** The arguments of `edit_file`, which are also one edit of `patch_files`. */
export const EDIT = {
  path: nonEmpty(),
  old_str: v.string(),
  new_str: v.string(),
  replace_all: v.optional(v.boolean()),
};

/** Bounds are checked but left out of the schema that the model is sent, where each would cost bytes. */
export const whole = (min: number, max = Number.MAX_SAFE_INTEGER) =>
  v.pipe(
    v.number(),
    v.integer(),
    v.check(
      (value) => value >= min && value <= max,
      `must be at least ${min}${max < Number.MAX_SAFE_INTEGER ? ` and at most ${max}` : ""}`,
    ),
  );
