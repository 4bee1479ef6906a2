/** The agents that the window has open, and the SSH connections under them. */
import { keyOf, type Place, Refused, type Told } from "../bridge.ts";
import type { Ask } from "./askpass.ts";
import type { Link } from "./link.ts";
import { checkRemote } from "./remote-sui.ts";
import { Ssh } from "./ssh.ts";

interface Wanted {
  host?: string;
  link?: Link;
  ready?: Promise<void>;
}

/** Long enough to go from browsing to a workspace, or to install, without signing in again. */
const LINGER_MS = 120_000;

export class Links {
  private readonly wanted = new Map<string, Wanted>();
  private readonly hosts = new Map<string, Ssh>();
  private readonly signedIn = new WeakSet<Ssh>();

  constructor(
    private readonly tell: (told: Told) => void,
    private readonly askFor: (host?: string) => Ask,
  ) {}

  async ssh(host: string): Promise<Ssh> {
    let ssh = this.hosts.get(host);
    if (!ssh) {
      ssh = new Ssh(host, this.askFor(host));
      this.hosts.set(host, ssh);
      void ssh.ended.then(() => this.hosts.get(host) === ssh && this.hosts.delete(host));
    }
    await ssh.ready;
    this.signedIn.add(ssh);
    return ssh;
  }

  get(place: Place): Link {
    const link = this.wanted.get(keyOf(place))?.link;
    if (!link) throw new Refused("unreachable", "The workspace is not connected.");
    return link;
  }

  connect(place: Place): Promise<void> {
    const key = keyOf(place);
    const wanted = this.wanted.getOrInsert(key, { host: place.host });
    wanted.ready ??= this.open(place, wanted).catch(async (error) => {
      if (this.wanted.get(key) === wanted) await this.disconnect(place);
      throw error;
    });
    return wanted.ready;
  }

  private async open(place: Place, wanted: Wanted): Promise<void> {
    const key = keyOf(place);
    const ssh = place.host === undefined ? undefined : await this.ssh(place.host);
    const [{ Link }] = await Promise.all([import("./link.ts"), ssh && checkRemote(ssh)]);
    if (this.wanted.get(key) !== wanted) throw new Refused("cancelled", "The connection was cancelled.");
    wanted.link = new Link(place, ssh, this.tell, this.askFor());
    await wanted.link.greet();
    void wanted.link.ended.then((reason) => {
      if (this.wanted.get(key) !== wanted) return;
      this.wanted.delete(key);
      this.tell({ type: "dropped", place: key, reason });
    });
  }

  async disconnect(place: Place): Promise<void> {
    const { link } = this.wanted.get(keyOf(place)) ?? {};
    this.wanted.delete(keyOf(place));
    await link?.close();
    const ssh = this.hosts.get(place.host ?? "");
    if (!ssh) return;
    const release = (): void => {
      if (![...this.wanted.values()].some(({ host }) => host === ssh.host)) void ssh.close();
    };
    if (this.signedIn.has(ssh)) setTimeout(release, LINGER_MS);
    else release();
  }

  async close(): Promise<void> {
    const open = [...this.wanted.values()];
    this.wanted.clear();
    await Promise.allSettled(open.map(({ link }) => link?.close()));
    await Promise.allSettled([...this.hosts.values()].map((ssh) => ssh.close()));
  }
}
