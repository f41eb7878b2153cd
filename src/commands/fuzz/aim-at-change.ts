// `--since`: tells the search which entries reach the changed code, and the report which lines were reached.
import { dirname, join } from 'node:path';
import { Approach } from '../../search/changes/approach.js';
import { bindingFiles, diffSince } from '../../search/changes/diff.js';
import { rankByNames } from '../../search/changes/likely-entries.js';
import { mapChange, type ChangedLine } from '../../search/changes/map-change.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import { plainNote, type NoteDraft } from '../../protocol/note-draft.js';
import type { ChangeReport } from '../../report/change-report.js';
import { byFile } from '../../report/change.js';
import type { EntryState } from '../../search/entry-state.js';
import { allEntries, surfaceNamed, type TargetState } from '../../search/target-state.js';
import { isFile, readText } from '../../support/files.js';
import { isNativeSource } from '../../target/source-files.js';
import type { Target } from '../../target/target.js';

export interface Aim {
  notes: NoteDraft[];
  beforeSlice: (state: EntryState) => void;
  section(): ChangeReport;
}

/** An entry that has shown nothing new for so many slices will hardly come to the change now. */
const PATIENCE_SLICES = 3;

const isReached = ({ blocks }: ChangedLine) =>
  blocks.some(({ covered, address }) => covered.reached.has(address));

function whyUnmapped(lines: ChangedLine[], unknown: string[], coverage: Coverage | undefined): string {
  if (lines.length === 0) return `no code has changed${unknown.length > 0 ? ' outside the submodules' : ''}`;
  if (!coverage) return 'this run has no coverage';
  return 'none of the changed lines was found in the debug information or the symbols of a binary';
}

const aboutSubmodule = (name: string) =>
  `The submodule ${name} has changed, but this clone lacks its old commit, so the run could not aim at that change. ` +
  'Fetch its history: in GitHub Actions, set fetch-depth to 0.';

function guessOrder(approach: Approach, root: string, targetState: TargetState): void {
  const near = approach.nearFunctions();
  if (near.length === 0) return;
  const files = bindingFiles(root)
    .filter(isNativeSource)
    .map((name) => join(root, name));
  const rankOf = rankByNames(
    near,
    files.filter(isFile).map((file) => readText(file)),
  );
  const guess = (state: EntryState) => void (state.changeRank = rankOf(state.entry));
  allEntries(targetState).forEach(guess);
  for (const surface of targetState.surfaces) surface.onDiscovery.push(guess);
}

function timeOn(states: EntryState[]): Pick<ChangeReport, 'entries' | 'share'> {
  const near = states.filter(({ reachesChange }) => reachesChange);
  const spentOn = (some: EntryState[]) => some.reduce((sum, { spent }) => sum + spent, 0);
  return {
    entries: [...new Set(near.map(({ entry }) => entry.name))],
    share: Number((spentOn(near) / (spentOn(states) || 1)).toFixed(3)),
  };
}

export async function aimAtChange(
  since: string,
  { kind, path }: Target,
  targetState: TargetState,
  coverage: Coverage | undefined,
): Promise<Aim> {
  const { root, commit, files, unknown } = diffSince(since, kind === 'binary' ? dirname(path) : path);
  const { by, lines } = await mapChange(files, coverage?.binaries ?? []);
  const approach = new Approach(
    lines.flatMap(({ blocks }) => blocks),
    (nearest) => {
      const states = new Set(
        nearest.map(({ surface, name }) => surfaceNamed(targetState, surface)?.entries.get(name)),
      );
      for (const state of allEntries(targetState)) state.reachesChange = state.isFuzzed && states.has(state);
    },
  );
  guessOrder(approach, root, targetState);
  coverage?.publish();
  const mapped = lines.filter(({ blocks }) => blocks.length > 0);
  return {
    notes: [
      ...unknown.map(aboutSubmodule),
      ...(by ? [] : [`This was an ordinary run, because ${whyUnmapped(lines, unknown, coverage)}.`]),
    ].map((message) => plainNote('since', message)),
    beforeSlice({ reachesChange, slicesWithoutGain }) {
      if (reachesChange || slicesWithoutGain > PATIENCE_SLICES) return;
      approach.rearm();
      coverage?.publish();
    },
    section: () => ({
      since,
      commit,
      mappedBy: by,
      ...timeOn(allEntries(targetState)),
      reached: byFile(mapped.filter(isReached)),
      unreached: byFile(mapped.filter((line) => !isReached(line))),
      unmapped: byFile(lines.filter(({ blocks }) => blocks.length === 0)),
      ...(unknown.length > 0 && { unknown }),
    }),
  };
}
