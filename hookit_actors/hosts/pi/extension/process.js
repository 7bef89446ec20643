// One engine process: requests and replies, and noticing that it has died or hung.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const SILENT_SECONDS = 10;
const CLOSE_MS = 2000;
const STDERR_CHARACTERS = 2000;

/** The process has gone, and the message says how. */
export class Lost extends Error {}

export class EngineProcess {
  #child;
  #listener;
  #waiting = new Map();
  #lastId = 0;
  #silence = 0;
  #stderr = "";
  #lost;
  #watchdog = setInterval(() => this.#tick(), 1000).unref();
  #kill = () => this.#child.kill("SIGKILL");
  #gone;

  /** `listener.heard(message)` gets what is not a reply, and `listener.lost(error)` is called once at most. */
  constructor(python, hasUI, listener) {
    this.#listener = listener;
    // -E and -P: neither the project's files nor its PYTHONPATH can stand in for our modules.
    const child = spawn(python, ["-E", "-P", "-m", "hookit_actors.hosts.pi", ...(hasUI ? ["--ui"] : [])]);
    this.#child = child;
    process.once("exit", this.#kill);
    this.#gone = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    this.#gone.then(() => process.off("exit", this.#kill));
    child.on("error", (error) => this.#lose(`cannot start ${python} (${error.code})`));
    child.on("close", (code, signal) => {
      const words = this.#stderr.trim().split("\n").at(-1);
      this.#lose(signal ? `was killed by ${signal}` : `ended with status ${code}${words && ` (${words})`}`);
    });
    child.stdin.on("error", () => {}); // "close" follows, and knows more
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_CHARACTERS);
    });
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
  }

  /** Resolves to the result. Once `signal` aborts, the engine is told, and still replies. */
  request(method, body = {}, signal = undefined) {
    const id = ++this.#lastId;
    const abort = () => this.post("abort", { key: id });
    return new Promise((resolve, reject) => {
      if (this.#lost) throw this.#lost;
      this.#child.stdin.write(`${id} ${method} ${JSON.stringify(method === "evaluate" ? { ...body, key: id } : body)}\n`);
      this.#waiting.set(id, { resolve, reject });
      signal?.addEventListener("abort", abort);
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /** A request whose reply nobody needs. */
  post(method, body) {
    this.request(method, body).catch(() => {});
  }

  async close() {
    this.#listener = undefined;
    this.#child.stdin.end();
    const timer = setTimeout(this.#kill, CLOSE_MS);
    await this.#gone;
    clearTimeout(timer);
    this.#lose("was closed");
  }

  #receive(line) {
    this.#silence = 0;
    let message;
    try {
      message = JSON.parse(line);
    } catch {}
    if (!message?.type) return this.#lose(`wrote something unexpected (${line.slice(0, 80)})`);
    if (message.type !== "reply") return this.#listener?.heard(message);
    const waiter = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if ("error" in message) waiter?.reject(new Error(message.error));
    else waiter?.resolve(message.result);
  }

  // A Hook may take an hour, so we ask for signs of life. Ticks are counted, not time: Ctrl-Z stops us both.
  #tick() {
    if (this.#waiting.size === 0) this.#silence = 0;
    else if (++this.#silence > SILENT_SECONDS) this.#lose(`did not answer for ${SILENT_SECONDS} s`);
    else this.post("ping");
  }

  #lose(how) {
    if (this.#lost) return;
    this.#lost = new Lost(`the engine process ${how}`);
    clearInterval(this.#watchdog);
    this.#kill();
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#listener?.lost(this.#lost);
    this.#listener = undefined;
    for (const { reject } of this.#waiting.values()) reject(this.#lost);
    this.#waiting.clear();
  }
}
