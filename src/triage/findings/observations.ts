// What was seen of a fault, whether or not that explains it.
import { isFoundByTrial } from '../../detect/checks/registry.js';
import { OTHER_ACCESS } from '../../detect/checks/sanitizer/report.js';
import { blamedFrame, describeFrame } from '../../report/frames.js';
import type { Frame } from '../../report/report.js';
import { eventsOf, failedQuestion } from '../experiments/questions.js';
import { placeName } from '../../program/places.js';
import type { Facts } from './facts.js';

function placeIn(frames: Frame[] | undefined): string | undefined {
  const frame = frames && blamedFrame(frames);
  return frame && `\`${describeFrame(frame)}\``;
}

function racingAccesses({ frames, stacks }: Facts): string[] {
  const one = placeIn(frames);
  const other = placeIn(stacks.find(({ title }) => title === OTHER_ACCESS)?.frames);
  return one && other ? [`One thread used the memory in ${one}, and another in ${other}.`] : [];
}

function historyOfBlock({ frames, stacks, outcome }: Facts): string[] {
  // A check that repeats a program sees where a block came from, and no use of it.
  if (isFoundByTrial(outcome.diagnosis.kind)) return [];
  const steps = [
    ...stacks.map(({ title, frames }) => [title, placeIn(frames)]),
    ['used', placeIn(frames)],
  ].flatMap(([deed, place]) => (place ? `${deed} in ${place}` : []));
  return stacks.length > 0 && steps.length > 1 ? [`The memory was ${steps.join(', then ')}.`] : [];
}

export function observationsOf(facts: Facts): string[] {
  const { telling = [], needs = [] } = facts.review ?? {};
  const failed = failedQuestion(eventsOf(facts));
  return [
    ...(facts.outcome.diagnosis.kind === 'data-race' ? racingAccesses(facts) : historyOfBlock(facts)),
    ...telling.map((position) => `With another value as argument ${position}, the call is accepted.`),
    ...[...new Set(needs)].map((entry) => `Without the earlier call of \`${entry}\`, it does not occur.`),
    ...(Array.isArray(failed?.place) ? [`\`${failed.call}\` had failed on ${placeName(failed.place)}.`] : []),
  ];
}
