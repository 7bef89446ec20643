// A tool's result, which Pi keeps in three forms: `content` for the model, `structuredContent` for a script that made
// the call, and `details` for the screen and the transcript.

// The keys of MCP's results and of Pi's images, which say nothing of their own.
const ENVELOPE = ["content", "structuredContent", "isError", "note", "true", "false"];

/** The blocks for Hooks to judge: all that the caller can read. */
export function readableContent(event) {
  const content = event.content ?? []; // Pi lets a tool leave it out.
  if (!event.parentToolCallId || event.structuredContent === undefined) return content;
  if (isShellOutput(event)) return [textBlock(event.structuredContent.output + exitStatus(event))];
  const more = linesBeyond(content, event.structuredContent);
  return more.length ? [...content, textBlock(more.join("\n"))] : content;
}

/** What the handler returns to put a patch in the place of all three forms. `null` would not clear `details`. */
export function replacement({ content, isError }) {
  return { content, isError, details: {} };
}

/** The same for a changed result. A script still finds a shell's `output` and `exit_code` where it expects them. */
export function changedResult(event, patch) {
  if (!event.parentToolCallId || !isShellOutput(event)) return replacement(patch);
  const text = textOf(patch.content);
  const status = exitStatus(event);
  const output = text.endsWith(status) ? text.slice(0, text.length - status.length) : text;
  return { ...replacement(patch), structuredContent: { ...event.structuredContent, output } };
}

/** The text in `details`, such as the lines around an edit. */
export function detailsText({ details }) {
  const texts = [...leaves(details)].map(({ value }) => value).filter((value) => typeof value === "string");
  return texts.join("\n");
}

const textBlock = (text) => ({ type: "text", text });

function textOf(content) {
  const blocks = content.filter(({ type }) => type === "text");
  return blocks.map(({ text }) => text).join("\n");
}

/** `content` is then only the end of `output`. */
function isShellOutput({ toolName, structuredContent }) {
  return ["bash", "powershell"].includes(toolName) && typeof structuredContent?.output === "string";
}

function exitStatus({ structuredContent }) {
  return structuredContent.exit_code ? `\n\nCommand exited with code ${structuredContent.exit_code}` : "";
}

/** A `path: value` line for each value that `content` does not show. JSON's escapes would hide text from patterns. */
function linesBeyond(content, structured) {
  const text = textOf(content);
  const known = new Set([...ENVELOPE, ...content.flatMap((block) => Object.entries(block).flat())]);
  const isShown = (word) => known.has(word) || text.includes(word);
  const lines = [];
  for (const { path, value } of leaves(structured)) {
    const keys = path.filter((step) => typeof step === "string");
    if (keys.every(isShown) && isShown(String(value))) continue;
    lines.push(path.length ? `${path.join(".")}: ${value}` : String(value));
  }
  return lines;
}

/** Each plain value with the keys and indices that lead to it. An empty object or list counts as "". */
function* leaves(value, path = [], visited = new Set()) {
  if (value === undefined || visited.has(value)) return;
  if (value === null || typeof value !== "object") return yield { path, value };
  visited.add(value);
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  if (children.length === 0) yield { path, value: "" };
  for (const [key, child] of children) yield* leaves(child, [...path, key], visited);
}
