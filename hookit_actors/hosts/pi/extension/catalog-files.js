// Whether a Hook for prompts or compactions may exist, for when no engine has been able to say.
// This only looks for the Event's name. It reads no Hook, and takes all doubt for a yes.
import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const TABLE = JSON.parse(readFileSync(new URL("catalog-files.json", import.meta.url), "utf8"));

/** `name` is that of Pi's event. */
export function mayBeHooked(ctx, name) {
  const eventName = TABLE.stoppable[name];
  if (!eventName) return false;
  try {
    return catalogFiles(ctx).some((path) => textOf(path).includes(eventName));
  } catch {
    return true;
  }
}

/** Every project's approved content is among them: which of those count here is for the engine to say. */
function catalogFiles(ctx) {
  const agentFolder = expandHome(process.env[TABLE.agentVariable] || TABLE.agentFolder);
  const folders = [TABLE.managedFolder].filter(isThere);
  const named = process.env[TABLE.managedVariable];
  if (named) folders.push(expandHome(named));
  const approvals = join(agentFolder, TABLE.approvalsFolder);
  if (ctx.isProjectTrusted() && isThere(approvals)) folders.push(approvals);
  return [...[join(agentFolder, TABLE.globalFile)].filter(isThere), ...folders.flatMap(jsonFilesIn)];
}

const expandHome = (path) => path.replace(/^~(?=\/|$)/, homedir);

/** A dangling link is there, and so fails when it is read. */
const isThere = (path) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function jsonFilesIn(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return names.map((name) => join(folder, name));
}

/** With ASCII as itself, whether the file is in UTF-16 or uses JSON's escapes. */
function textOf(path) {
  if (!statSync(path).isFile()) throw new Error("reading a pipe would hang");
  const text = readFileSync(path, "latin1").replaceAll("\0", "");
  return text.replace(/\\{1,2}u00([0-9a-f]{2})/gi, (_escape, code) => String.fromCharCode(parseInt(code, 16)));
}
