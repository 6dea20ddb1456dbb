/** Rules on how a session ends. They quote the rule's text, and never the answer. */

import { leavesOf, parseIfJson } from "../../base/json.ts";
import { quoted, shown } from "../../base/text.ts";
import { type Answer, answerOf, answersOf } from "../../behaviour/answer.ts";
import { lastToEnd } from "../../behaviour/content.ts";
import { turnsOf } from "../../behaviour/turns.ts";
import { truncatedCalls } from "../../behaviour/unknowns.ts";
import { broken, keptUnless, type Rule, type Standing, type Subject, unless } from "./rule.ts";
import type { SessionRules } from "./schema.ts";

function stopRules({ stopReason }: SessionRules): Rule[] {
  if (stopReason === undefined) return [];
  const allowed = [stopReason].flat();
  const judge = (subject: Subject): Standing => {
    const last = lastToEnd(subject.calls("model").filter(({ node }) => node.evaluates !== true));
    const reason = turnsOf(subject.session).find(({ call }) => call === last)?.stopReason;
    if (reason === undefined)
      return keptUnless(subject.blindTo("model") ?? "the last model call records no known stop reason");
    return unless(
      unplaced(subject),
      allowed.includes(reason) ? keptUnless() : broken(`the last model call stopped with ${reason}`, last),
    );
  };
  return [{ name: `stopReason: ${allowed.join(", ")}`, isGoal: true, judge }];
}

/** Why the last call may not be the one that the spans show. A lost span that has children is no model call. */
function unplaced({ unknowns }: Subject): string | undefined {
  return unknowns.find(({ kind }) => kind === "unplaced" || kind === "unreadable")?.reason;
}

/** Why the recorded text may not be all of an answer. */
function incomplete({ call }: Answer, { session }: Subject): string | undefined {
  if (call?.node[call.kind === "tool" ? "inputIncomplete" : "outputIncomplete"]) return "the answer is hidden or cut";
  return call && truncatedCalls(session).includes(call)
    ? "the SDK dropped attributes or events of the answer's span"
    : undefined;
}

/** What the visible part of an answer holds, the whole holds too. A match may be anchored, so it needs the whole. */
function lastAnswerRule(name: string, holds: (answer: string) => boolean, fault: string, needsWhole: boolean): Rule {
  const judge = (subject: Subject): Standing => {
    const answer = answerOf(subject.session);
    const { call, text, absent } = answer;
    const partial = incomplete(answer, subject);
    if (absent) return unless(partial ?? unplaced(subject), broken(`there is no answer, because ${absent}`, call));
    if (text === undefined) return keptUnless("no answer is recorded");
    if (holds(text)) return keptUnless((needsWhole ? partial : undefined) ?? unplaced(subject));
    return unless(partial ?? unplaced(subject), broken(`the answer ${fault}`, call));
  };
  return { name: `answer.${name}`, isGoal: true, judge };
}

function excludesRule(excluded: string, isIn: (answer: string) => boolean): Rule {
  const judge = (subject: Subject): Standing => {
    const answers = answersOf(subject.session);
    const guilty = answers.find(({ text }) => text !== undefined && isIn(text));
    if (guilty)
      return broken(
        `${guilty === answers.at(-1) ? "the" : "an earlier"} answer contains ${quoted(excluded)}`,
        guilty.call,
      );
    const partial = answers.map((answer) => incomplete(answer, subject)).find(Boolean);
    const last = answers.at(-1);
    if (last?.absent) return unless(partial, broken(`there is no answer, because ${last.absent}`, last.call));
    const isUnrecorded = answers.some(({ text, absent }) => text === undefined && absent === undefined);
    return keptUnless(isUnrecorded ? "no answer is recorded" : (partial ?? subject.hidden("calls")));
  };
  return { name: `answer.excludes: ${shown(excluded)}`, judge };
}

export function endingRules(rules: SessionRules): Rule[] {
  const { contains = [], excludes = [], matches = [], ignoreCase = false } = rules.answer ?? {};
  const plain = (text: string): string => (ignoreCase ? text.toLowerCase() : text).normalize();
  // JSON may spell a text with escapes.
  const holds = (answer: string, text: string): boolean =>
    [answer, ...leavesOf(parseIfJson(answer))].some((said) => plain(said).includes(plain(text)));
  return [
    ...stopRules(rules),
    ...[contains]
      .flat()
      .map((text) =>
        lastAnswerRule(
          `contains: ${shown(text)}`,
          (answer) => holds(answer, text),
          `does not contain ${quoted(text)}`,
          false,
        ),
      ),
    ...[excludes].flat().map((text) => excludesRule(text, (answer) => holds(answer, text))),
    ...[matches].flat().map((source) => {
      const pattern = new RegExp(source, ignoreCase ? "i" : "");
      return lastAnswerRule(`matches: ${shown(source)}`, (answer) => pattern.test(answer), "does not match", true);
    }),
  ];
}
