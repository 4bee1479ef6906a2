import { describe, expect, test } from "bun:test";
import { Box, lacks } from "../lib/box.ts";
import { bash } from "../lib/model.ts";
import { plan, Team, task } from "../mission/lib.ts";

describe.skipIf(lacks("bwrap"))("the sandbox's caches", () => {
  const auto = async (box: Box, command: string, env = {}) =>
    (await box.tools([["bash", { command }]], ["--mode", "auto"], { env })).results[0];

  test("show what a tool has installed in the user's, and take what is new", async () => {
    // In the workspace, since the rest of a box is under /tmp, which the sandbox replaces.
    const box = new Box({ files: { "cache/pypoetry/virtualenvs/app": "installed\n" } });
    const command = "cd $XDG_CACHE_HOME/pypoetry && touch new && cat virtualenvs/app";
    expect(await auto(box, command, { XDG_CACHE_HOME: box.path("cache") })).toBe("installed\n[exit 0]");
    expect(["cache/pypoetry/new", "cache/pypoetry/virtualenvs/app"].map(box.has)).toEqual([false, true]);
  });

  test("keep a Go module's builds for the next run, and give a mission only those of its base", async () => {
    const build = "ls $GOCACHE/00 || { mkdir -p $GOCACHE/00; echo base > $GOCACHE/00/b; }";
    const spoil = "cd $GOCACHE; cat mark 00/b testexpire.txt; echo bad > 00/b; rm 00/b; echo bad > 00/b";
    const planned = plan([task("a", { acceptance: [`${build}; grep base $GOCACHE/00/b a.txt | grep -c . | grep 2`] })]);
    const a = [bash(`cat $GOCACHE/00/b > a.txt; ${spoil}`)];
    const team = new Team(planned, { a }, { files: { "go.mod": "module a\n" } });
    await auto(team, "echo built > $GOCACHE/mark");
    expect(await auto(team, "cat $GOCACHE/mark")).toBe("built\n[exit 0]");

    expect((await team.mission("--mode", "auto")).exit).toBe(0);
    expect(team.sentTo("a")[1]!.results[0]).toMatch(/mark: No such file.*base\n\d{19}\n.*Read-only/s);
  });
});
