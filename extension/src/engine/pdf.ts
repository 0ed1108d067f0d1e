/** Gets the text out of a PDF on a thread of its own, which ends at the core's limits. */

import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { PdfAnswer, ReadPdf } from "../generated/protocol.js";
import { type CancelFlag, deadline, until } from "./cancel.js";
import type { AnswerTo } from "./driver.js";

export async function readPdf(
  folder: string,
  question: ReadPdf,
  cancelFlag: CancelFlag | undefined,
): Promise<AnswerTo<"pdf">> {
  const isLate = deadline(question.patience_ms);
  // A limit on the thread's heap would not count the buffers that a file unpacks into.
  const mostBytes = process.memoryUsage.rss() + question.most_memory_bytes;
  const worker = new Worker(join(folder, "pdf-worker.js"), {
    workerData: question,
    execArgv: [],
    // The library prints warnings, and the process's own output may be a protocol's.
    stdout: true,
    stderr: true,
  });
  worker.stdout.resume();
  worker.stderr.resume();
  const read = new Promise<AnswerTo<"pdf">>((resolve) => {
    worker.on("message", (pdf: PdfAnswer) => resolve({ pdf }));
    worker.on("error", () => resolve("failed"));
    worker.on("exit", () => resolve("failed"));
  });
  const isOver = () => isLate() || process.memoryUsage.rss() > mostBytes;
  const answer = await until(isOver, cancelFlag, () => read);
  void worker.terminate();
  return answer;
}
