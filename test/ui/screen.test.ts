import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { type Box, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { allowed, imagesIn, pixelsOf, screen } from "./lib.ts";

function background(argv: string[], env: Box["env"]) {
  const child = Bun.spawn(argv, { env, stdout: "pipe", stderr: "ignore" });
  afterTest(() => {
    child.kill();
    return child.exited;
  });
  const seen = { text: "" };
  child.stdout.pipeTo(
    new WritableStream({
      write(chunk) {
        seen.text += Buffer.from(chunk);
      },
    }),
  );
  return seen;
}

describe.skipIf(lacks("Xvfb", "xev", "xdotool", "maim") || process.platform !== "linux")("on X11", () => {
  test("input lands where the scaled screenshot shows it", async () => {
    const box = allowed("screen");
    const server = background(
      ["Xvfb", "-noreset", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "2304x1536x24"],
      box.env,
    );
    box.env.DISPLAY = `:${(await until(() => server.text)).trim()}`;
    const window = background(["xev", "-geometry", "400x400+1800+1000"], box.env);
    await until(() => window.text.includes("Expose"));

    const { results } = await box.tools([
      screen("click", { x: 1000, y: 650 }),
      screen("double_click", { x: 1001, y: 651 }),
      screen("right_click", { x: 1002, y: 652 }),
      screen("scroll", { x: 1003, y: 653, down: 2, right: -1 }),
      screen("type", { text: "-A b$\r\n" }),
      screen("press", { keys: "Ctrl+S + PageDown" }),
      screen("click", { x: 1152, y: 0 }),
      screen("type", { text: "x", x: 5, y: 5 }),
    ]);
    expect(results[0]).toBe("The screen, 1152x768.");
    const picture = pixelsOf(imagesIn(box.model.last)[0]!);
    expect([picture.at(1000, 650), picture.at(800, 650)]).toEqual(["ffffff", "000000"]);
    await until(() => window.text.includes("Next"));
    const events = (type: string, fields: RegExp) =>
      window.text
        .split("\n\n")
        .flatMap((event) => (event.includes(type) ? [fields.exec(event)!.slice(1).join(" ")] : []));
    expect(events("ButtonPress", /root:\((.*?)\).*button (\d)/s)).toEqual([
      ...["2001,1301 1", "2003,1303 1", "2003,1303 1", "2005,1305 3"],
      ...["2007,1307 5", "2007,1307 5", "2007,1307 6"],
    ]);
    expect(
      events("KeyPress", /keysym \w+, (\w+)/)
        .filter((key) => key !== "Shift_L")
        .join(" "),
    ).toBe("minus A space b dollar Return Control_L s plus Next");
    expect(results[6]).toBe("1152, 0 is outside the screenshot, which is 1152x768.");
    expect(results[7]).toContain("Click there first");
  });

  test("what is missing is named", async () => {
    const box = allowed("screen");
    const error = async (env: Box["env"]) => (await box.tools([screen("screenshot")], [], { env })).results[0];
    symlinkSync(Bun.which("xdotool")!, `${box.temp}/xdotool`);
    const DISPLAY = `${box.temp}/no-such-socket`;
    expect(await error({})).toContain("DISPLAY is not set");
    expect(await error({ DISPLAY, PATH: box.temp })).toBe("screen needs maim. The user can run `apt install maim`.");
    expect(await error({ DISPLAY, XDG_SESSION_TYPE: "wayland" })).toContain("This is a Wayland session");
    expect(await error({ DISPLAY })).toMatch(/maim failed.*Check that DISPLAY/);
    box.configure({ config: "[screen]\napproved = true" });
    expect(await error({ DISPLAY })).toContain("No visual check was made");
  });
});
