// A number or a text in a program may be an id that an earlier call returned, and mean nothing to a new process.
import { refTo } from '../mutate/draft.js';
import type { Recipe } from '../mutate/slice.js';
import type { Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import { contentsOf, nextId, rewriteSteps, shiftIds } from '../program/walk.js';

const MOST = { literals: 4, makersOfEach: 12 };

type Literal = Value & { kind: 'number' | 'bigint' | 'string' };

const isLiteral = (value: Value): value is Literal => ['number', 'bigint', 'string'].includes(value.kind);

/** The program with a maker's result in place of one of its literals, in each way. The last call's literals come first. */
export function relinked(program: Program, makers: Recipe[]): Program[] {
  const all = contentsOf(program.steps.toReversed()).values.filter(isLiteral);
  const literals = [...new Map(all.map((literal) => [literal.value, literal])).values()].slice(
    0,
    MOST.literals,
  );
  return literals.flatMap((literal) =>
    makers
      .filter(({ handles }) => handles[0]!.type.startsWith(`${literal.kind} `))
      .slice(0, MOST.makersOfEach)
      .map(({ steps, handles }) => {
        const value = (old: Value) =>
          isLiteral(old) && old.value === literal.value ? refTo(handles[0]!) : old;
        return {
          ...program,
          steps: [...steps, ...rewriteSteps(shiftIds(program.steps, nextId(steps)), { value })],
        };
      }),
  );
}
