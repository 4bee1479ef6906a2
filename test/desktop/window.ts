/** The real window, on a display of its own. */

export const hasWebKit =
  process.platform === "linux" &&
  (!!process.env.CI || /libwebkitgtk-6/.test(Bun.spawnSync(["sh", "-c", "/sbin/ldconfig -p"]).stdout.toString()));

export async function startDisplay() {
  // Else it restarts whenever its last client leaves, and drops a window that is just connecting.
  const server = Bun.spawn(["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1280x820x24", "-nolisten", "tcp"], {
    stderr: "ignore",
  });
  const { value } = await server.stdout.getReader().read();
  const env = {
    DISPLAY: `:${Buffer.from(value!).toString().trim()}`,
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    GTK_A11Y: "none",
    GSK_RENDERER: "cairo",
  };
  const run = (...argv: (string | number)[]) =>
    Bun.$`${argv.map(String)}`
      .env({ PATH: process.env.PATH, ...env })
      .nothrow()
      .quiet();
  return { env, run, stop: () => server.kill() };
}
