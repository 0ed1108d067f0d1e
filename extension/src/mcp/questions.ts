/** The core's questions as MCP's requests for input, and the client's responses as its answers. */

import { inputRequired, type InputRequiredResult } from "@modelcontextprotocol/server";
import type { AnswerTo } from "../engine/driver.js";
import type { ApprovalRequest, Choice, Step } from "../generated/protocol.js";
import { asPlainText } from "../plain-text.js";

const CHOICES: Choice[] = ["once", "file", "folder", "command", "session"];
const MOST_ANSWER_TOKENS = 4000;

interface Responses {
  approval?: { action?: unknown; content?: { choice?: unknown } };
  model?: { content?: unknown };
}

/**
 * The state is the core's ticket, which is random, works once, and only for the call that it was
 * made for.
 */
export function ask(step: Extract<Step, { step: "approve" | "model" }>): InputRequiredResult {
  if (step.step === "model") return askModel(step.ticket, step.question.messages);
  return askApproval(step.ticket, step.question.request);
}

function askModel(ticket: string, texts: string[]): InputRequiredResult {
  const messages = texts.map((text) => ({
    role: "user" as const,
    content: { type: "text" as const, text },
  }));
  const model = inputRequired.createMessage({ messages, maxTokens: MOST_ANSWER_TOKENS });
  return inputRequired({ inputRequests: { model }, requestState: ticket });
}

/** The state also has the request's hash, which the answer has to repeat. */
function askApproval(ticket: string, request: ApprovalRequest): InputRequiredResult {
  const { offers, hash } = request;
  const choice = {
    type: "string" as const,
    title: "Allow",
    enum: offers.map(({ choice }) => choice),
    enumNames: offers.map(({ label }) => asPlainText(label)),
    default: "once",
  };
  const approval = inputRequired.elicit({
    message: describe(request),
    requestedSchema: { type: "object", properties: offers.length > 1 ? { choice } : {} },
  });
  return inputRequired({ inputRequests: { approval }, requestState: `${ticket}.${hash}` });
}

/** Nothing has checked what the client sent, and whatever is not plainly a yes is a no. */
export function answerIn(
  state: string,
  responses: Responses = {},
): [ticket: string, answer: AnswerTo<"approve" | "model">] {
  const [ticket = "", hash] = state.split(".");
  const answer = hash === undefined ? modelAnswerIn(responses) : approvalIn(responses, hash);
  return [ticket, answer];
}

function modelAnswerIn({ model }: Responses): AnswerTo<"model"> {
  const parts = [model?.content].flat();
  const texts = parts.map((part) => (Object(part) as { text?: unknown }).text);
  const text = texts.filter((part) => typeof part === "string").join("");
  return text === "" ? "failed" : { model: { text } };
}

function approvalIn({ approval }: Responses, hash: string): AnswerTo<"approve"> {
  const { action, content } = approval ?? {};
  if (action === "cancel") return "cancelled";
  const sent = content?.choice ?? "once";
  const picked = CHOICES.find((choice) => choice === sent);
  const choice = action === "accept" && picked ? picked : "reject";
  return { approve: { decision: { hash, choice } } };
}

/**
 * Some clients draw the message as Markdown or in a notification, so all that comes from files or
 * the agent stands in one code block.
 */
function describe({ wish, cautions, explanation, diff, command }: ApprovalRequest): string {
  const lines = [`An agent wants to ${wish}.`, ...cautions];
  if (explanation) lines.push(`It says: “${explanation.replaceAll("\n", " ")}”`);
  const indented = [...lines, "", ...(command ?? diff).split("\n")].map(
    (line) => `    ${asPlainText(line)}`,
  );
  const codeBlock = indented.join("\n").trimEnd();
  return `Cordon asks for your approval.\n\n${codeBlock}`;
}
