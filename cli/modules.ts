/** The bundled modules, and the extensions of the user and the project. */
import "./bundled.ts";
import "../core/extensions/activate.ts";
import { findPlugins } from "../core/extensions/find.ts";
import { printError, printFailure } from "./lib/output.ts";
import { onceInDirectory, startUp } from "./lib/start-up.ts";

await onceInDirectory(async () => {
  const root = process.cwd();
  const found = findPlugins(root);
  if (!found.length) return;
  const [{ loadPlugins }, { problemsOf }, { catchStrayErrors }] = await Promise.all([
    import("../core/extensions/plugins.ts"),
    import("../core/extensions/load.ts"),
    import("../core/extensions/stray-errors.ts"),
  ]);
  catchStrayErrors(printError, (fault) => process.exit(printFailure(fault)));
  for (const problem of problemsOf(await loadPlugins(root, found))) startUp.warn(problem);
});
