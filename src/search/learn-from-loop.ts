// Learns from what a loop left behind, also where its child has died.
import type { History } from '../mutate/history.js';
import type { Loop } from '../mutate/loop.js';
import type { Outcome } from '../protocol/outcome.js';
import { decodeTrace, frontierOf } from '../protocol/trace.js';
import type { EntryState } from './entry-state.js';
import { learnFromEnd, learnFromMessages, type Teaching } from './learn-from.js';
import { learnTriggers } from './learn-triggers.js';
import type { Candidate } from './priors.js';

/** Gives the entries that showed anything new. `candidates` are those of the lanes. */
export function learnFromLoop(
  teaching: Teaching,
  candidates: Candidate[],
  { lanes }: Loop,
  outcome: Outcome,
  history: History,
): Set<EntryState> {
  const { run } = outcome;
  const programAt = (index: number) => history.programAt(index);
  const lessons = candidates.map((one, at) => ({ ...one, params: lanes[at]!.focus.params, programAt }));
  const laneAt = (index: number) => history.turnAt(index)?.lane ?? 0;
  const observations = run.messages.filter((message) => message.type === 'observation');
  history.learn(observations.map((one) => ({ ...one, frontier: frontierOf(decodeTrace(one.trace ?? '')) })));
  const { news, slow } = learnFromMessages(teaching, run.messages, ({ index, lane }) =>
    index === undefined ? lessons[lane ?? 0] : lessons[laneAt(index)],
  );

  for (const { index } of run.messages.filter((message) => message.type === 'enabled')) {
    const { seeds, queued } = lessons[laneAt(index)]!.state;
    if (seeds.accepted.length === 0 && queued.length === 0) queued.push(...history.afterEachOther(index));
  }

  const last = laneAt(run.index);
  for (const lane of new Set([...slow.map(laneAt), ...(run.exit ? [last] : [])])) {
    const turns = history.turns.slice(0, -1).filter((turn) => turn.lane === lane);
    const own = slow.filter((index) => laneAt(index) === lane);
    const ran = { count: turns.length, indexOf: (number: number) => turns[number]!.first };
    const exit = run.exit && lane === last ? { ...run.exit, index: run.index } : undefined;
    learnTriggers(lessons[lane]!, ran, own, exit, teaching.random);
    if (own.length > turns.length / 2) lessons[lane]!.state.slowMs *= 2;
  }
  learnFromEnd(lessons[last]!, outcome);
  return news;
}
