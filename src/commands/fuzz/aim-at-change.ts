// `--since`: tells the search which entries reach the changed code, and the report which lines were reached.
import { dirname } from 'node:path';
import { Approach } from '../../changes/approach.js';
import { diffSince } from '../../changes/diff.js';
import { mapChange, type ChangedLine } from '../../changes/map-change.js';
import type { Coverage } from '../../coverage/coverage.js';
import { plainNote, type NoteDraft } from '../../protocol/note-draft.js';
import { byFile, type ChangeReport } from '../../report/change.js';
import type { EntryState } from '../../search/entry-state.js';
import { allEntries, surfaceNamed, type TargetState } from '../../search/target-state.js';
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

function whyUnmapped(lines: ChangedLine[], coverage: Coverage | undefined): string {
  if (lines.length === 0) return 'no code has changed';
  if (!coverage) return 'this run has no coverage';
  return 'none of the changed lines was found in the debug information or the symbols of a binary';
}

export async function aimAtChange(
  since: string,
  { kind, path }: Target,
  targetState: TargetState,
  coverage: Coverage | undefined,
): Promise<Aim> {
  const { commit, files } = diffSince(since, kind === 'binary' ? dirname(path) : path);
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
  coverage?.publish();
  const mapped = lines.filter(({ blocks }) => blocks.length > 0);
  return {
    notes: by
      ? []
      : [plainNote('since', `This was an ordinary run, because ${whyUnmapped(lines, coverage)}.`)],
    beforeSlice({ reachesChange, slicesWithoutGain }) {
      if (reachesChange || slicesWithoutGain > PATIENCE_SLICES) return;
      approach.rearm();
      coverage?.publish();
    },
    section: () => ({
      since,
      commit,
      mappedBy: by,
      entries: [
        ...new Set(allEntries(targetState).flatMap((one) => (one.reachesChange ? one.entry.name : []))),
      ],
      reached: byFile(mapped.filter(isReached)),
      unreached: byFile(mapped.filter((line) => !isReached(line))),
      unmapped: byFile(lines.filter(({ blocks }) => blocks.length === 0)),
    }),
  };
}
