import type { Step } from './program.js';

const TAKEN = new Set(
  `addon config target folder alive done round worker require module exports process gc fs os path collect detach filled
  symbolOf once ran resolve stall file main arguments await break case catch class const continue debugger default delete do else
  enum eval export extends false finally for function if implements import in instanceof interface let new null
  package private protected public return static super switch this throw true try typeof undefined var void while
  with yield`.split(/\s+/),
);

const VERB = /^(create|make|new|open|get|load|init|alloc|with|to)$/;

function nounOf(step: Step): string {
  if (step.op === 'let') return step.value.kind === 'bytes' ? 'bytes' : 'value';
  const name = step.op === 'call' ? step.entry : step.op === 'factory' ? step.name : '';
  const last = name.split(/[#.]/).at(-1) ?? '';
  const words = (last.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
  const noun = words.filter((word) => word.length > 1 && !VERB.test(word)).at(-1);
  if (noun !== undefined && !TAKEN.has(noun)) return noun;
  return step.op === 'call' && step.access === 'new' ? 'instance' : 'result';
}

/** A variable's name for each step that is in `wanted`: `openStream` gives `stream`. */
export function nameResults(steps: Step[], wanted: Set<number>): Map<number, string> {
  const names = new Map<number, string>();
  const uses = new Map<string, number>();
  for (const step of steps) {
    if (!('id' in step) || !wanted.has(step.id)) continue;
    const noun = nounOf(step);
    const count = (uses.get(noun) ?? 0) + 1;
    uses.set(noun, count);
    names.set(step.id, count === 1 ? noun : `${noun}${count}`);
  }
  return names;
}
