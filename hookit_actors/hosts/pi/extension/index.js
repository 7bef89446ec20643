// Connects Pi to the engine process, which makes every decision.
import { Bridge } from "./bridge.js";
import { hooksCommand } from "./command.js";
import { NATIVE_EVENTS } from "./events.js";
import { Judge } from "./judge.js";
import { renderReport } from "./report-view.js";
import { REPORT_ENTRY, Reports } from "./reports.js";
import { tell } from "./ui.js";

const CLAIMED = Symbol.for("hookit-actors.claimed");

export function guard(pi, python) {
  const bridge = new Bridge(python);
  const reports = new Reports(pi);
  const judge = new Judge(pi, bridge, reports);
  let surplus = false;
  let started = false;
  const on = (name, handler) => pi.on(name, (event, ctx) => (surplus ? undefined : handler(event, ctx)));

  pi.on("session_start", (event, ctx) => {
    // All extensions get the same object. A mark that lasted longer could outlive the copy that made it.
    surplus = CLAIMED in event;
    if (surplus) {
      const advice = "Keep one: leave out `-e`, or run `hookit pi uninstall`.";
      return tell(ctx, `hookit-actors is loaded twice. The second copy does nothing. ${advice}`, "warning");
    }
    event[CLAIMED] = true;
    if (started) return;
    started = true;
    bridge.start(ctx);
    warnOfHooKit(pi, ctx);
    pi.registerCommand("hooks", hooksCommand(pi, bridge));
  });
  on("session_tree", (_event, ctx) => bridge.restore(ctx));
  on("session_shutdown", async () => {
    reports.endWave();
    await bridge.close();
  });
  on("agent_start", () => judge.runStarted());
  on("tool_execution_start", (event) => reports.toolStarted(event));
  on("tool_execution_end", () => reports.toolEnded());
  for (const name of Object.keys(NATIVE_EVENTS)) on(name, (event, ctx) => judge.handle(event, ctx));
  pi.registerEntryRenderer(REPORT_ENTRY, renderReport);
}

function warnOfHooKit(pi, ctx) {
  const rival = pi.getCommands().find(({ name, source }) => source === "extension" && /^hooks(:\d+)?$/.test(name));
  if (!rival) return;
  const harm = "every Hook runs twice, and a project's Hooks run without your approval";
  const text = `HooKit seems to be loaded too: ${rival.sourceInfo.path} offers /hooks. If so, ${harm}.`;
  tell(ctx, `${text} Find it with \`pi list\`, and take it out with \`pi remove\`.`, "warning");
}
