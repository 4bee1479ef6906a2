/** The programs whose output sui shortens. A line goes only if a pattern here names it; all others stay as they are. */

export interface Format {
  /** Tested on a simple command, without its folder, variables, launcher and path. */
  command: RegExp;
  /** Whether a script such as `npm test` may turn out to run it. */
  scripted?: true;
  /** The output must have this, or it is something else's, or was cut short. */
  proof: RegExp;
  /** The parts in which lines are dropped, where what the tests print could pass for them. */
  within?: RegExp;
  /** A report of failures, in one group. It may quote anything, so all of it stays. */
  report?: RegExp;
  /** Whole lines, each with its line break. These go first. */
  passed?: RegExp[];
  progress?: RegExp[];
}

export const SCRIPT = /^(?:(?:npm|pnpm|yarn|bun)(?: run)?|make|just) (?:t|test[\w:.-]*|check)(?: |$)/;

export const FORMATS: Format[] = [
  {
    command: /^cargo (?:\+\S+ )?(?:test|t|build|b|check|c|clippy|fetch|install)(?: |$)/,
    scripted: true,
    proof: /^ +(?:Finished|Downloaded) |^test result: |^error: could not compile /m,
    report: /^((?:failures:| *--- std(?:out|err))\n.*?(?:^test result: FAILED|$(?!.)))/ms,
    passed: [/^test \S.* \.\.\. ok\n/gm],
    progress: [
      /^ +(?:Compiling|Checking|Fresh|Downloaded) [\w-]+ v\d\S*(?: \(.*\))?\n/gm,
      /^ +Downloading crates \.\.\.\n/gm,
      /^\nrunning \d+ tests?\n/gm,
    ],
  },
  {
    command: /^(?:pytest|py\.test)(?: |$)/,
    scripted: true,
    proof: /^=* ?\d+ (?:passed|failed|skipped|errors?)\b.* in [\d.]+s/m,
    report: /^(=+ (?:FAILURES|ERRORS) =+\n.*)/ms,
    passed: [
      /^[^\s:]+::[^\s[]+(?:\[.*\])?(?: <- \S+)? PASSED(?: +\[ *\d+%\])?\n/gm,
      /^[^\s:]+::\S+ *\n(?=\[gw\d+\] )|^\[gw\d+\] \[ *\d+%\] PASSED \S.*\n/gm,
      /^(?:\S+\.py )?\.+ +\[ *\d+%\]\n/gm,
    ],
    progress: [
      /^=+ test session starts =+\n/gm,
      /^(?:platform \w+ -- Python|cachedir:|rootdir:|configfile:|plugins:) .*\n/gm,
      /^-- Docs: https:\S+\n/gm,
    ],
  },
  {
    command: /^jest(?: |$)/,
    scripted: true,
    proof: /^Test Suites: .*\nTests: +\d.* total$/m,
    within: /^ ?(?:PASS|FAIL) .*\n(?: +\S.*\n)*/gm,
    passed: [/^( +)[^\s✓○✕●✎].*\n(?=(?:\1 +[^\s✓○✕●✎].*\n){0,5}\1 +✓ )/gm, /^ +✓ .*\n/gm, /^PASS \S.*\n(?! +[●○✎])/gm],
  },
  {
    command: /^vitest(?: |$)/,
    scripted: true,
    proof: /^ Test Files +\d.*\n +Tests +\d/m,
    report: /^(⎯+ (?:Failed|Unhandled) .*)/ms,
    passed: [/^ +✓ (?=.*(?: > |\(\d+ tests?\b|\dms$))(?!.*\| \d+ (?:skipped|todo)|.*\(retry x\d).*\n/gm],
    progress: [/^ +Start at .*\n/gm],
  },
  {
    command: /^bun test(?: |$)/,
    scripted: true,
    proof: /^Ran \d+ tests? across \d+ files?\./m,
    passed: [/^(?:\(pass\)|✓) .*\n/gm],
    progress: [/^\n\S+[._](?:test|spec)\.\w+:\n(?=\n)/gm],
  },
  {
    command: /^go test(?: |$)/,
    scripted: true,
    proof: /^(?:ok {2}|FAIL)\t\S+\t/m,
    // A name stays above the lines that its test logged.
    passed: [/^ *--- PASS: \S+ \([\d.]+s\)\n(?= *--- PASS|[=P-]|FAIL)/gm],
    progress: [
      /^=== (?:RUN|PAUSE|CONT|NAME) +\S*\n(?====|--- |PASS\n|FAIL\n)/gm,
      /^\? +\t\S+\t\[no test files\]\n/gm,
      /^go: downloading \S+ v\S+\n/gm,
    ],
  },
  {
    command: /^(?:(?:npm|pnpm|yarn|bun) (?:install|i|add|ci|update)(?: |$)|yarn$)/,
    proof: /^(?:added|removed|changed) \d+ packages?|^up to date|^Done in |\d+ packages? installed/m,
    progress: [
      /^npm http (?:fetch GET (?:200|304)|cache) .*\n/gm,
      /^Progress: resolved \d+, .*\n|^[+-]{3,}\n/gm,
      /^\[\d\/\d\] [\w ]+\.\.\.\n|^info All dependencies\n(?:[├└]─ \S+\n)+/gm,
      /^Resolving dependencies\n|^Resolved, downloaded and extracted \[\d+\]\n/gm,
    ],
  },
  {
    command: /^pip3? install /,
    proof: /^(?:Successfully installed |Requirement already satisfied: )/m,
    progress: [
      /^(?:Collecting|Processing) \S.*\n/gm,
      /^ *(?:Downloading|Using cached) \S+(?: \([\d.]+ \w+\))?\n|^ +━+ .*\n/gm,
      /^Requirement already satisfied: .* \(from .*\n/gm,
      /^Installing collected packages: .*\n(?=Successfully installed )/gm,
    ],
  },
];
