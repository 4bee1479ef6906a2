import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import manifest from "../package.json";
import { desktopPage } from "./desktop-page.ts";

export const ROOT = dirname(import.meta.dir);

/** What a build may change of package.json, as the binary sees it. */
export type Stamp = { version: string } & typeof manifest.sui;

export const sourceStamp: Stamp = { version: manifest.version, ...manifest.sui };

/**
 * 18 MB become 2. The bash grammar stays as it is, since a command's approval waits for it. Where there is machine code,
 * a compressed grammar gets none and parses three times slower, so only the largest are compressed.
 */
const compressGrammars = (aot: boolean): Bun.BunPlugin => ({
  name: "compress-grammars",
  setup(build) {
    const filter = aot ? /\/tree-sitter-(?:c-sharp|cpp|ruby)\.wasm$/ : /\/tree-sitter-[\w-]+\.wasm$/;
    build.onLoad({ filter }, async ({ path }) => {
      if (path.endsWith("-bash.wasm")) return undefined;
      return { contents: await Bun.zstdCompress(await Bun.file(path).bytes(), { level: 9 }), loader: "file" };
    });
  },
});

/** Written by scripts/profile-start-up.ts. */
export const START_UP_ORDER = join(ROOT, "release/start-up.order");

/**
 * Machine code starts a quarter sooner than bytecode. Bun makes it only for the machine that builds, and its compiler is
 * young, so it is used only on the platform where the tests run it.
 */
function getsMachineCode(target = "bun-linux-x64"): boolean {
  const glibcX64 = existsSync("/lib64/ld-linux-x86-64.so.2") && process.arch === "x64";
  return glibcX64 && target === "bun-linux-x64" && !process.env.SUI_BYTECODE;
}

/** How any program is compiled. `layout` orders its machine code, where it gets that. */
export function buildOptions(outfile: string, target?: string, layout: object = {}): Partial<Bun.BuildConfig> {
  const aot = getsMachineCode(target);
  return {
    minify: true,
    format: "esm",
    // Without splitting, a lazy import costs as much at start-up as an eager one.
    ...(!aot && { bytecode: true, splitting: true }),
    sourcemap: "linked",
    compile: {
      outfile,
      ...(target && { target }),
      // Plugins are code from disk.
      ...(aot && { aot, allowCodeFromDisk: true, ...layout }),
      // Most bytecode runs too seldom to repay compiling it, so the JIT waits longer.
      ...(!aot && { jitPolicy: 30 }),
      // A repository must not be able to run code or set variables just because sui starts in it.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Drops Bun's own command-line tools, 70 MB. Every API that a plugin can call stays.
      trim: true,
    } as Bun.CompileBuildOptions,
  };
}

/** Compiles one binary. It is renamed into place, so a copy that is running is not disturbed. */
export async function compile(
  outfile: string,
  { version, ...sui }: Stamp,
  target?: string,
  layout: object = { aotOrder: START_UP_ORDER },
): Promise<void> {
  mkdirSync(dirname(outfile), { recursive: true });
  const stage = mkdtempSync(`${outfile}.`);
  try {
    await Bun.build({
      entrypoints: ["main.ts", "desktop/window/host.worker.ts", "release/plugin-builtins.ts"].map((name) =>
        join(ROOT, name),
      ),
      plugins: [compressGrammars(getsMachineCode(target)), await desktopPage()],
      files: { [join(ROOT, "package.json")]: JSON.stringify({ name: manifest.name, version, sui }) },
      ...buildOptions(join(stage, "sui"), target, layout),
    });
    renameSync(join(stage, "sui"), outfile);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
