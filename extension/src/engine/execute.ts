/** Runs a program of the user's own to its end, outside any sandbox. */

import { execFile } from "node:child_process";
import type { Execute } from "../generated/protocol.js";
import type { AnswerTo } from "./driver.js";

export function execute(question: Execute): Promise<AnswerTo<"execute">> {
  const { words, variables, cwd, input, patience_ms } = question;
  const [program = "", ...args] = words;
  const options = { cwd, env: { ...process.env, ...variables }, timeout: patience_ms };
  return new Promise((answer) => {
    const child = execFile(program, args, options, (error, output, errors) => {
      const ownMessage = /^(cordon|Error): .*/m.exec(errors)?.[0];
      answer({ execute: error ? { complaint: ownMessage ?? error.message } : { output } });
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}
