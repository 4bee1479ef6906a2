import type { Agent } from "../../../core/agent/agent.ts";
import type { ServerSpec } from "./catalog.ts";
import type { Server } from "./server.ts";

const MAX_SERVERS = 6;

/** An agent's servers. Their processes are its commands, and end with it. */
export class Servers {
  private readonly all = new Map<string, Server>();

  static of(agent: Agent): Servers {
    return agent.resource(Servers, () => new Servers());
  }

  running({ name, root, only }: ServerSpec): Server | undefined {
    const server = this.all.get(`${name} ${root}`);
    return server?.link.failure || server?.spec.only !== only ? undefined : server;
  }

  /** Makes `server` the last to be ended for lack of room. */
  keep(server: Server): Server {
    const key = `${server.spec.name} ${server.spec.root}`;
    const before = this.all.get(key);
    if (before !== server) before?.link.fail("was ended to serve another file");
    this.all.delete(key);
    this.all.set(key, server);
    for (const [oldKey, old] of [...this.all].slice(0, -MAX_SERVERS)) {
      this.all.delete(oldKey);
      old.link.fail("was ended to make room for another");
    }
    return server;
  }

  close(): void {
    for (const { link } of this.all.values()) link.fail("was ended");
  }
}
