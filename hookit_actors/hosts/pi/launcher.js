// Written by `hookit pi`. It tells Pi where hookit-actors is; `hookit pi uninstall` takes it out of Pi.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";

// Only `hookit pi path` writes these here. Otherwise this file is the same on every machine, so that it can be shared.
const OWN_PLACES = __PLACES__;
const PLACES_FILE = `${homedir()}/.local/state/hookit-actors/pi`;
const UNINSTALLED = `${PLACES_FILE}.uninstalled`;
const NOT_SET_UP = "hookit is not set up on this machine, so this session is not guarded. `hookit setup` guards it.";
const WAY_OUT = OWN_PLACES
  ? "If it was uninstalled on purpose, start Pi without this extension."
  : "If it was uninstalled on purpose, paste this into a terminal: touch ~/.local/state/hookit-actors/pi.uninstalled";

const readPlaces = () => JSON.parse(readFileSync(PLACES_FILE, "utf8").replace(/^#.*$/gm, ""));
const tell = (ctx, text, severity) => (ctx.hasUI ? ctx.ui.notify(text, severity) : console.error(text));

// `python3.*` stands for whichever Python the virtual environment has by now.
function locate(path) {
  const [lib, rest] = path.split("/python3.*/");
  if (rest === undefined) return path;
  const candidates = existsSync(lib) ? readdirSync(lib).map((version) => `${lib}/${version}/${rest}`) : [];
  return candidates.find(existsSync) ?? path;
}

export default async function (pi) {
  if (!OWN_PLACES && existsSync(homedir()) && !existsSync(PLACES_FILE)) return warnOfNoGuard(pi);
  try {
    const { python, extension } = OWN_PLACES ?? readPlaces();
    const file = locate(extension);
    if (!OWN_PLACES && existsSync(UNINSTALLED)) {
      if (!existsSync(file)) return;
      rmSync(UNINSTALLED, { force: true });
    }
    (await import(file)).guard(pi, python);
  } catch (error) {
    failClosed(pi, error);
  }
}

function warnOfNoGuard(pi) {
  pi.on("session_start", (_event, ctx) => {
    tell(ctx, NOT_SET_UP, "warning");
    pi.sendMessage({ customType: "hookit", content: NOT_SET_UP, display: false }, { deliverAs: "nextTurn" });
  });
}

/** Pi would go on unguarded if an extension failed to load in the middle of a session. */
function failClosed(pi, error) {
  const reason =
    `hookit-actors cannot be loaded, so prompts are refused and tool calls blocked: ${error.message.split("\n")[0]}\n` +
    `If it has moved, run \`hookit pi install\` again. ${WAY_OUT}`;
  const refuse = (answer) => (_event, ctx) => {
    tell(ctx, reason, "error");
    return answer;
  };
  pi.on("session_start", refuse(undefined));
  pi.on("tool_call", () => ({ block: true, reason }));
  pi.on("input", refuse({ action: "handled" }));
  for (const change of ["switch", "fork", "compact"]) pi.on(`session_before_${change}`, refuse({ cancel: true }));
}
