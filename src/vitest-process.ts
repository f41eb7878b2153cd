// Makes one call of the library for binding-fuzz/vitest, away from the mocks and fake timers of a project's tests.
import { fuzz, list, replay, UsageError } from './index.js';

const CALLS = { fuzz, list, replay };

export type Calls = typeof CALLS;
export type Answer = { result: unknown } | { error: unknown; isUsageError: boolean };

process.on('disconnect', () => process.exit());
process.once('message', ({ name, args }: { name: keyof Calls; args: unknown[] }) => {
  const answer = (message: Answer) => process.send!(message);
  (Reflect.apply(CALLS[name], undefined, args) as Promise<unknown>).then(
    (result) => answer({ result }),
    (error: unknown) => answer({ error, isUsageError: error instanceof UsageError }),
  );
});
