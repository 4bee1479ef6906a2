/** OSC 52 is ignored by Apple's and GNOME's terminals, and by tmux as it comes, so their own programs are told too. */
import { Secrets } from "../../core/secrets.ts";

export function copyWithPrograms(text: string): void {
  const { TMUX, SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY } = process.env;
  const linux = WAYLAND_DISPLAY ? "wl-copy" : DISPLAY && "xclip -selection clipboard";
  const desktop = process.platform === "darwin" ? "pbcopy" : linux;
  const env = new Secrets(process.env).environment;
  for (const command of [TMUX && "tmux load-buffer -w -", !SSH_CONNECTION && desktop]) {
    const [program, ...args] = command ? command.split(" ") : [];
    if (!program || !Bun.which(program)) continue;
    // Not the process runner: on Linux the program holds the text, and must outlive sui.
    Bun.spawn([program, ...args], { cwd: "/", env, detached: true, stdio: [Buffer.from(text), "ignore", "ignore"] });
  }
}
