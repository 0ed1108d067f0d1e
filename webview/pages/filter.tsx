/** Narrows a list by tool and by outcome. */

import { useState } from "preact/hooks";
import { TOOLS } from "../../extension/src/generated/names.js";

export function useFilter() {
  const [tool, setTool] = useState("");
  const [outcome, setOutcome] = useState("");
  const controls = (
    <>
      <select
        aria-label="Tool"
        value={tool}
        onChange={({ currentTarget }) => setTool(currentTarget.value)}
      >
        <option value="">All tools</option>
        {TOOLS.map(({ name }) => (
          <option>{name}</option>
        ))}
      </select>
      <select
        aria-label="Outcome"
        value={outcome}
        onChange={({ currentTarget }) => setOutcome(currentTarget.value)}
      >
        <option value="">All outcomes</option>
        <option>done</option>
        <option>refused</option>
      </select>
    </>
  );
  const admits = (itsTool: unknown, isRefused: boolean) => {
    if (tool !== "" && itsTool !== tool) return false;
    if (outcome === "") return true;
    return outcome === (isRefused ? "refused" : "done");
  };
  const refused = outcome === "" ? undefined : outcome === "refused";
  return { controls, admits, chosen: { tool: tool === "" ? undefined : tool, refused } };
}
