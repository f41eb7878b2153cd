// What every child does before any of the target's code runs.
import { createRequire } from 'node:module';
import type { Probe } from '../protocol/probe.js';
import type { Launch } from '../protocol/jobs.js';
import { WORD } from '../protocol/journal-layout.js';
import { openJournalWriter, readOrderFromFile, type JournalWriter } from '../protocol/journal-writer.js';
import { watchBinaries, type LoadedBinary } from './binaries.js';

export interface Child {
  launch: Launch;
  probe: Probe | undefined;
  journal: JournalWriter;
  binaries: LoadedBinary[];
  /** False in a fork server and in a spare, while the journal is another's. */
  hasJob: boolean;
}

export function startChild(onBinary?: () => void): Child {
  const launch = readOrderFromFile() as Launch;
  const probe =
    launch.probe === undefined ? undefined : (createRequire(import.meta.url)(launch.probe) as Probe);
  const child: Child = {
    launch,
    probe,
    journal: openJournalWriter(probe),
    binaries: [],
    hasJob: !!launch.job,
  };
  if (launch.confinement === 'launcher') probe!.finishConfinement(!launch.job);
  const hooks = launch.job?.type === 'script' && launch.job.mode === 'plain-script' ? undefined : probe;
  hooks?.hookNodeApi();
  hooks?.watchCrashes();
  const standIn = () => launch.job?.standsIn && hooks?.standInForRefusals();
  standIn();
  watchBinaries(hooks, (binary) => {
    standIn();
    child.binaries.push(binary);
    if (child.hasJob) child.journal.send({ type: 'binary', path: binary.path });
    onBinary?.();
  });
  if (!launch.job) return child;
  probe?.ownJournal(true);
  child.journal.words[WORD.started] = 1;
  child.journal.flush?.();
  return child;
}
