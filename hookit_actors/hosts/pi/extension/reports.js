// Collecting Execution Reports. They have the form that HooKit stores, so old transcripts show theirs too.
import { labelsOf, NATIVE_EVENTS } from "./events.js";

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

  /** Call this when an Event arrives, and what it returns with the rows, after the last delivery. */
  begin(event) {
    const kind = NATIVE_EVENTS[event.type];
    const segment = { eventContext: labelsOf(event), rows: [] };
    if (kind.tool) {
      this.#wave?.segments.push(segment); // now, since Evaluations end in any order
      return (rows) => (segment.rows = rows);
    }
    // A session change that is asked for in the middle of a wave may yet be cancelled.
    if (!(kind.byUser && this.#wave?.running)) this.endWave();
    const start = performance.now();
    return (rows) =>
      rows.length && this.#store({ type: "event", durationMs: since(start), segment: { ...segment, rows } });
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
