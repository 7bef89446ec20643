// Connects Pi to the engine process, which makes every decision.
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Bridge } from "./bridge.js";
import { hooksCommand } from "./command.js";
import { Effects } from "./effects.js";
import { PI_EVENTS } from "./events.js";
import { Judge } from "./judge.js";
import { renderReport } from "./report-view.js";
import { REPORT_ENTRY, Reports } from "./reports.js";
import { tell } from "./ui.js";

const CLAIMED = Symbol.for("hookit-actors.claimed");
const SKILLS = fileURLToPath(new URL("../../../skills", import.meta.url));
const SESSION_END_TIMEOUT_MS = 10_000;

export function guard(pi, python) {
  const bridge = new Bridge(python);
  const effects = new Effects(pi);
  const reports = new Reports(pi);
  const judge = new Judge(bridge, effects, reports);
  let isSecondCopy = false;
  let hasStarted = false;
  let startHooks; // Pi's start does not wait for them, but the first prompt does.

  pi.on("session_start", (event, ctx) => {
    // Each time Pi sends an event, all extensions get one fresh `ctx`. The event itself can be sent again.
    isSecondCopy = CLAIMED in ctx;
    ctx[CLAIMED] = true;
    if (isSecondCopy) return warnOfSecondCopy(ctx);
    bridge.start(ctx);
    if (hasStarted) return;
    hasStarted = true;
    warnOfHooKit(pi, ctx);
    pi.registerCommand("hooks", hooksCommand(pi, bridge));
    if (event.reason !== "reload") startHooks = judge.handle({ ...event, hasHistory: hasHistory(ctx) }, ctx);
  });

  const handlers = {
    resources_discover: () => ({ skillPaths: [SKILLS] }),
    session_tree: (_event, ctx) => bridge.restore(ctx),
    before_agent_start: () => startHooks,
    agent_start: () => judge.runStarted(),
    tool_execution_start: (event) => reports.toolStarted(event),
    tool_execution_end: () => reports.toolEnded(),
    // While Pi is idle, a dialog comes from a command that the person has just typed.
    ui_prompt_start: (event, ctx) => (ctx.isIdle() ? undefined : judge.handle(event, ctx)),
    async input(event, ctx) {
      if (effects.isOwnPrompt(event)) return undefined;
      await startHooks;
      return judge.handle(event, ctx);
    },
    async session_shutdown(event, ctx) {
      reports.endWave();
      if (event.reason !== "reload") {
        await Promise.race([judge.handle(event, ctx), delay(SESSION_END_TIMEOUT_MS, undefined, { ref: false })]);
      }
      await bridge.close();
    },
  };
  for (const name of Object.keys(PI_EVENTS)) {
    if (name !== "session_start") handlers[name] ??= (event, ctx) => judge.handle(event, ctx);
  }
  for (const [name, handler] of Object.entries(handlers)) {
    pi.on(name, (event, ctx) => (isSecondCopy ? undefined : handler(event, ctx)));
  }
  pi.registerEntryRenderer(REPORT_ENTRY, renderReport);
}

/** Pi gives the reason "startup" for `pi --continue` too. */
function hasHistory(ctx) {
  return ctx.sessionManager.getBranch().some(({ type }) => type === "message");
}

function warnOfSecondCopy(ctx) {
  const advice = "Keep one: leave out `-e`, or run `hookit pi uninstall`.";
  tell(ctx, `hookit-actors is loaded twice. The second copy does nothing. ${advice}`, "warning");
}

function warnOfHooKit(pi, ctx) {
  const rival = pi.getCommands().find(({ name, source }) => source === "extension" && /^hooks(:\d+)?$/.test(name));
  if (!rival) return;
  const harm = "every Hook runs twice, and a project's Hooks run without your approval";
  const text = `HooKit seems to be loaded too: ${rival.sourceInfo.path} offers /hooks. If so, ${harm}.`;
  tell(ctx, `${text} Find it with \`pi list\`, and take it out with \`pi remove\`.`, "warning");
}
