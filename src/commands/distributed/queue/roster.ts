import type { Answer } from './board.js';

/** A worker whose beat has not changed for this long is gone. Only our own clock counts, not the workers'. */
const SILENCE_MS = 3000;

/** Who serves a campaign, going by their answers. */
export class Roster {
  readonly refusals = new Set<string>();
  #workers = new Map<string, { jobs: number; beat: number; seenAt: number }>();

  update(answers: [string, Answer][]): void {
    const before = this.#workers;
    this.#workers = new Map();
    for (const [worker, answer] of answers) {
      const known = before.get(worker);
      if ('refusal' in answer) this.refusals.add(answer.refusal);
      else if (known?.beat === answer.beat) this.#workers.set(worker, known);
      else this.#workers.set(worker, { ...answer, seenAt: performance.now() });
    }
  }

  get jobs(): number {
    const present = [...this.#workers.values()].filter(
      ({ seenAt }) => performance.now() - seenAt < SILENCE_MS,
    );
    return present.reduce((total, { jobs }) => total + jobs, 0);
  }
}
