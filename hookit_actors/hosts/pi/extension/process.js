// One of our Python processes: JSON-RPC on its stdin and stdout, and noticing that it has died or hung.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const SILENT_SECONDS = 10;
const CLOSE_MS = 2000;
const STDERR_CHARACTERS = 2000;

/** The process has gone, and the message says how. */
export class Lost extends Error {}

export class PythonProcess {
  #name;
  #child;
  #listener;
  #waiting = new Map();
  #lastId = 0;
  #silentTicks = 0;
  #stderr = "";
  #lost;
  #exited;
  #kill = () => this.#child.kill("SIGKILL");
  // This timer alone keeps Node alive, and only while a reply is due. So Pi does not exit in the middle of a tool call,
  // and a program that embeds Pi can exit without telling us.
  #watchdog = setInterval(() => this.#tick(), 1000).unref();

  /**
   * `name` is for messages, and `args` are the module and its arguments. `listener` has `onMessage`, for a
   * notification's params with its method as `type`, `onTick`, called each second, and `onLost`, called once at most.
   */
  constructor({ name, python, args, cwd }, listener = undefined) {
    this.#name = name;
    this.#listener = listener;
    // -E and -P: neither the project's files nor its PYTHONPATH can stand in for our modules.
    const child = spawn(python, ["-E", "-P", "-m", ...args], { cwd });
    this.#child = child;
    for (const handle of [child, ...child.stdio]) handle?.unref?.();
    process.once("exit", this.#kill);
    this.#exited = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    this.#exited.then(() => process.off("exit", this.#kill));
    child.on("error", (error) => this.#lose(`cannot start ${python} (${error.code})`));
    child.on("close", (code, signal) => {
      const lastWords = this.#stderr.trim().split("\n").at(-1);
      const cause = lastWords ? ` (${lastWords})` : "";
      this.#lose(signal ? `was killed by ${signal}` : `ended with status ${code}${cause}`);
    });
    child.stdin.on("error", () => {}); // "close" follows, and knows more.
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_CHARACTERS);
    });
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
  }

  /** Resolves to the result. */
  request(method, body = {}) {
    return new Promise((resolve, reject) => {
      if (this.#lost) throw this.#lost;
      const id = ++this.#lastId;
      this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params: body })}\n`);
      this.#waiting.set(id, { resolve, reject });
      this.#watchdog.ref();
    });
  }

  /** A request whose result and failure nobody needs. */
  post(method, body) {
    return this.request(method, body).catch(() => {});
  }

  async close() {
    this.#listener = undefined;
    this.#child.ref();
    this.#child.stdin.end();
    const timer = setTimeout(this.#kill, CLOSE_MS);
    await this.#exited;
    clearTimeout(timer);
    this.#lose("was closed");
  }

  #receive(line) {
    this.#silentTicks = 0;
    const message = parsed(line);
    const isNotification = message?.method && !("id" in message);
    if (isNotification) return this.#listener?.onMessage({ ...message.params, type: message.method });
    const waiter = this.#waiting.get(message?.id);
    const isReply = waiter && ("result" in message || "error" in message);
    if (!isReply) return this.#lose(`wrote something unexpected (${line.slice(0, 80)})`);
    this.#waiting.delete(message.id);
    if (this.#waiting.size === 0) this.#watchdog.unref();
    if ("error" in message) waiter.reject(new Error(message.error.message));
    else waiter.resolve(message.result);
  }

  // A Hook may take an hour, so we ask for signs of life. Ticks are counted, not time: Ctrl-Z stops us both.
  #tick() {
    if (this.#waiting.size === 0) this.#silentTicks = 0;
    else if (++this.#silentTicks > SILENT_SECONDS) this.#lose(`did not answer for ${SILENT_SECONDS} s`);
    else this.post("ping");
    this.#listener?.onTick();
  }

  #lose(how) {
    if (this.#lost) return;
    this.#lost = new Lost(`the ${this.#name} process ${how}`);
    clearInterval(this.#watchdog);
    this.#kill();
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#listener?.onLost(this.#lost);
    this.#listener = undefined;
    for (const { reject } of this.#waiting.values()) reject(this.#lost);
    this.#waiting.clear();
  }
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
