/** The one loop between the core's questions and whoever answers them. */

import type { Answer, Reply, Step } from "../generated/protocol.js";

type Question = Exclude<Step, { step: "done" }>;

export type QuestionName = Question["step"];
export type QuestionOf<N extends QuestionName> = Extract<Question, { step: N }>["question"];
/** A question's own kind of answer, or the word for why there is none. */
export type AnswerTo<N extends QuestionName> = N extends unknown
  ? Extract<Answer, Record<N, unknown> | string>
  : never;

export type Handlers<N extends QuestionName> = {
  [Name in N]: (question: QuestionOf<Name>) => Promise<AnswerTo<Name>>;
};

type AnyHandlers = Partial<Record<string, (question: unknown) => Promise<Answer>>>;

/** Answers every question that has a handler, and gives the first step that has none. */
export async function drive<S extends Step, N extends QuestionName>(
  first: S,
  handlers: Handlers<N>,
  resume: (ticket: string, answer: Answer) => S | Promise<S>,
): Promise<Exclude<S, { step: N }>> {
  let step: Step = first;
  while (step.step !== "done") {
    const handler = (handlers as AnyHandlers)[step.step];
    if (!handler) break;
    step = await resume(step.ticket, await handler(step.question));
  }
  return step as Exclude<S, { step: N }>;
}

/** Gives the reply in a step. Use it where the door has told the core that it can answer nothing. */
export function finished(step: Step): Reply {
  if (step.step !== "done") throw new Error("The core asked a question where nobody can answer.");
  return step;
}
