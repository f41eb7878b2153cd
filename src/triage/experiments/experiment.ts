// What an experiment is, and how one is carried out. table.ts lists them.
import type { Path } from '../../program/places.js';
import type { Misuse, Step } from '../../program/program.js';
import type { BindingStyle } from '../../target/binding-style.js';
import type { TriageView } from '../view.js';
import type { Knowledge } from './knowledge.js';
import { isClean, isCured, type Trial, type Trials } from './trials.js';

export type Fixes = Partial<Record<BindingStyle, string>> & { c: string };

export interface Advice {
  cause: string;
  fix: Fixes | string;
  evidence: string;
}

/** What is true of a fault if a hypothesis holds. */
export interface Claim {
  advice: Advice;
  /** It becomes part of the finding's id, since such a bad pointer strikes elsewhere with each seed. */
  knownAs?: Misuse;
  /** The value that was taken in unchecked, and the entry that took it. The mistake lies where it was read. */
  taken?: { entry: string; place: Path | 'this' };
  /** The entry in whose own code the mistake lies, wherever it strikes. */
  culprit?: string;
  /** The id of the earlier call whose state the last one does not check for. */
  after?: number;
  /** The entry that had not been called to open its object. */
  opener?: string;
}

export interface Hypothesis extends Claim {
  /** Scripts without the suspected part. One that still has the fault refutes the hypothesis. */
  variants: Step[][];
  /** Such a script is also the more ordinary one, so it takes the place of the finding's. */
  isPlainer?: boolean;
  /** Which trial proves it. By default, any in which the last call was made and this fault did not occur. */
  provedBy?: (trial: Trial) => boolean;
  /** The later variants are only for when the earlier ones do not get as far as the last call. */
  needsOne?: boolean;
  /** Scripts with the variants' side effects but not their change, which must still have the fault. */
  controls?: Step[][];
  /** Scripts with another explanation's change, which may not be accepted. */
  rivals?: Step[][];
}

export interface Subject {
  trials: Trials;
  knowledge: Knowledge;
  view: Pick<TriageView, 'isTarget'>;
  /** The hanging thread's stack shows that it waits for a lock. */
  isLockWait?: boolean;
  /** The positions of the last call's arguments whose values matter, once that has been tried. */
  telling?: number[];
}

export interface Experiment {
  /** Labels the findings of which it is proved. */
  label: string;
  /** Such a script breaks the rules of any API. */
  isMisuse?: boolean;
  /** Is asked for the next only when the last has been tried, which may have changed the script. */
  hypotheses(subject: Subject): Iterable<Hypothesis>;
}

export interface Proof extends Claim, Pick<Experiment, 'label' | 'isMisuse'> {
  /** The script ran clean without the suspected part, rather than into another fault. */
  isClean: boolean;
}

/** The trials that prove it. None if one refutes it, or none could be made. */
async function test(hypothesis: Hypothesis, trials: Trials): Promise<Trial[]> {
  const { variants, isPlainer, provedBy = isCured, needsOne, controls = [], rivals = [] } = hypothesis;
  const proving: Trial[] = [];
  for (const steps of variants) {
    const trial = await (isPlainer ? trials.adopt(steps) : trials.try(steps));
    if (trial.result !== 'void' && provedBy(trial)) proving.push(trial);
    else if (trial.result === 'same') return [];
    if (needsOne && trial.result !== 'void') break;
  }
  for (const steps of proving.length > 0 ? controls : [])
    if ((await trials.try(steps)).result !== 'same') return [];
  for (const steps of proving.length > 0 ? rivals : [])
    if ((await trials.try(steps)).result === 'accepted') return [];
  return proving;
}

/** The first proof whose script ran clean, or else the first of any. */
export async function prove(
  experiments: Experiment[],
  subject: Subject,
  isWanted: (hypothesis: Hypothesis) => boolean = () => true,
): Promise<Proof | undefined> {
  let first: Proof | undefined;
  for (const experiment of experiments) {
    for (const hypothesis of experiment.hypotheses(subject)) {
      const proving = isWanted(hypothesis) ? await test(hypothesis, subject.trials) : [];
      if (proving.length === 0) continue;
      const { advice, knownAs, taken, culprit, after, opener } = hypothesis;
      const { label, isMisuse } = experiment;
      const proof = {
        label,
        isMisuse,
        advice,
        knownAs,
        taken,
        culprit,
        after,
        opener,
        isClean: proving.some(isClean),
      };
      if (proof.isClean) return proof;
      first ??= proof;
      break;
    }
  }
  return first;
}
