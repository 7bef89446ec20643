// Collecting Execution Reports. They have the form that HooKit stores, so old transcripts show theirs too.
import { PI_EVENTS } from "./events.js";

export const REPORT_ENTRY = "hookit-execution";

const since = (start, end = performance.now()) => Math.round((end - start) * 10) / 10;

export class Reports {
  #pi;
  #wave;

  constructor(pi) {
    this.#pi = pi;
  }

  toolStarted({ toolName, toolCallId }) {
    this.#wave ??= { start: performance.now(), running: 0, tools: [], segments: [] };
    this.#wave.tools.push({ toolName, toolCallId });
    this.#wave.running++;
  }

  toolEnded() {
    if (!this.#wave) return;
    this.#wave.running--;
    this.#wave.end = performance.now();
  }

  /**
   * Call this when an event arrives. Call what it returns after the last delivery, with the rows and the segment's
   * other fields.
   */
  begin(event) {
    const kind = PI_EVENTS[event.type];
    if (kind.ofTool) {
      const segment = { rows: [] };
      this.#wave?.segments.push(segment); // Now, since Evaluations end in any order.
      return (rows, fields) => Object.assign(segment, fields, { rows });
    }
    // The wave goes on after a prompt, or after a session change that is cancelled.
    const isInWave = kind.outsideRun && this.#wave?.running > 0;
    if (!isInWave) this.endWave();
    const start = performance.now();
    return (rows, fields) => {
      if (rows.length) this.#store({ type: "event", durationMs: since(start), segment: { ...fields, rows } });
    };
  }

  endWave() {
    const wave = this.#wave;
    this.#wave = undefined;
    const segments = wave?.running === 0 ? wave.segments.filter(({ rows }) => rows.length) : [];
    if (segments.length === 0) return;
    this.#store({ type: "tool-wave", durationMs: since(wave.start, wave.end), tools: wave.tools, segments });
  }

  #store(report) {
    try {
      this.#pi.appendEntry(REPORT_ENTRY, report);
    } catch {
      // A full disk must not change an outcome, and Pi reports it at its own next write.
    }
  }
}
