// Picking several entries: those to install, or a Preset's members.
import { EntryList } from "./entry-list.js";

/**
 * Resolves to the references in the order picked, or to undefined after Escape. `remark(entry)` gives a cell for its
 * row. With `orSelected`, Enter takes the entry at the cursor if none is picked.
 */
export function pickEntries(ui, { title, verb, entries, remark, picked = [], warnings = [], orSelected = false }) {
  const refs = new Set(picked);
  const list = new EntryList({
    entries: () => entries,
    empty: () => "There is nothing to pick.",
    title: () => ({ text: title, remark: `${refs.size} picked` }),
    head: () => warnings.map((text) => ({ color: "warning", text })),
    foot: () => [{ color: "dim", text: `space pick · tab details · enter ${verb} · esc cancel` }],
    row: (entry) => ({
      mark: refs.has(entry.ref) ? { color: "success", text: "[x]" } : { color: "dim", text: "[ ]" },
      cells: [{ color: "muted", text: entry.kind }, remark(entry)],
    }),
    onKey(is, entry, screen) {
      if (is("space")) {
        if (entry && !refs.delete(entry.ref)) refs.add(entry.ref);
      } else if (is("enter")) {
        if (refs.size > 0 || !orSelected) screen.done([...refs]);
        else if (entry) screen.done([entry.ref]);
      }
      return is("space", "enter");
    },
  });
  return list.show(ui);
}
