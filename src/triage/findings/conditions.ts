// The conditions that a script sets up, which a package's docs may rule out.
import { callsOf, type Call, type Program } from '../../program/program.js';
import { holdsKind } from '../../program/walk.js';
import type { Finding } from '../../report/report.js';
import type { Knowledge } from '../experiments/knowledge.js';

/** An earlier call's work is still under way when a later call is made, or the same call in the next round. */
function overlaps(program: Program, knowledge: Knowledge): boolean {
  const calls = callsOf(program);
  const isAsync = ({ entry }: Call) => knowledge.entry(entry)?.seeds.some(({ call }) => call.wait);
  return (program.repeat ? calls : calls.slice(0, -1)).some((call) => !call.wait && isAsync(call));
}

/** Each is named as `--without` names it. */
export function conditionOf(program: Program, knowledge: Knowledge): Finding['condition'] {
  if (program.workers) return 'workers';
  if (overlaps(program, knowledge)) return 'overlap';
  return holdsKind(program.steps, 'grown') ? 'size' : undefined;
}
