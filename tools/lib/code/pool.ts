/** The workers of one scan. They start as the work grows, and stay a while for the next scan. */
import { SuiError } from "../../../core/errors.ts";
import { spawn } from "../../../core/process/runner.ts";
import { duration } from "../../../core/util/time.ts";
import type { Tally } from "../facts.ts";
import type { Scope } from "./source.ts";
import type { Answer, Jobs, Order } from "./worker.ts";

export const WORKERS = Math.min(navigator.hardwareConcurrency, 8);
const IDLE_MS = 120_000;
const JOB_MS = 10_000;

export class TooSlow extends SuiError {}

type Arguments<Name extends keyof Jobs> = Parameters<Jobs[Name]> extends [Scope, ...infer Rest] ? Rest : never;

interface Task {
  order: Order;
  tally: Tally;
  resolve(value: never): void;
  reject(error: unknown): void;
}

const idle = new Set<Worker>();

class Worker {
  private task: Task | undefined;
  private timer: Timer | undefined;
  private onFree: (alive: boolean) => void = () => {};
  private readonly child = spawn([process.execPath, "--scan-worker"], {
    cwd: "/",
    env: {},
    stdout: "ignore",
    stderr: "ignore",
    ipc: (answer: Answer) => this.settle(answer),
    onExit: (_child, code, signal) => this.end(new Error(`A search worker died (${signal ?? `exit ${code}`}).`)),
  });

  static take(): Worker {
    const [worker = new Worker()] = idle;
    idle.delete(worker);
    return worker;
  }

  run(task: Task, onFree: (alive: boolean) => void): void {
    Object.assign(this, { task, onFree });
    this.endAfter(JOB_MS);
    this.child.send(task.order);
  }

  rest(): void {
    idle.add(this);
    this.endAfter(idle.size > WORKERS ? 0 : IDLE_MS);
  }

  /** Its task, if it has one, fails with `reason`. */
  end(reason: unknown): void {
    const { task } = this;
    this.task = undefined;
    idle.delete(this);
    clearTimeout(this.timer);
    this.child.kill("SIGKILL");
    task?.reject(reason);
    if (task) this.onFree(false);
  }

  private endAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.end(new TooSlow(`That took over ${duration(ms)}, and was stopped.`)),
      ms,
    ).unref();
  }

  private settle(answer: Answer): void {
    const { task } = this;
    if (!task) return;
    this.task = undefined;
    for (const [name, count] of Object.entries(answer.tally)) task.tally[name as keyof Tally] += count;
    if ("error" in answer) task.reject(new SuiError(answer.error));
    else task.resolve(answer.value as never);
    this.onFree(true);
  }
}

export class Pool {
  private readonly waiting: Task[] = [];
  private readonly busy = new Set<Worker>();

  /** When `signal` aborts, the busy workers are ended and every job is rejected. */
  constructor(
    private readonly scope: Scope,
    private readonly tally: Tally,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const task of this.waiting.splice(0)) task.reject(signal.reason);
      for (const worker of this.busy) worker.end(signal.reason);
    });
  }

  run<Name extends keyof Jobs>(name: Name, ...args: Arguments<Name>): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.waiting.push({ order: { scope: this.scope, name, args }, tally: this.tally, resolve, reject });
      this.feed();
    });
  }

  private feed(): void {
    const task = this.busy.size < WORKERS ? this.waiting.shift() : undefined;
    if (!task) return;
    try {
      const worker = Worker.take();
      worker.run(task, (alive) => {
        this.busy.delete(worker);
        if (alive) worker.rest();
        this.feed();
      });
      this.busy.add(worker);
    } catch (error) {
      task.reject(error);
      this.feed();
    }
  }
}
