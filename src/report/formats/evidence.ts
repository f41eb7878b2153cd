import type { Format, OutputFile } from '../output-file.js';
import type { Evidence } from '../report.js';
import { json, plainLines } from '../text.js';

function filesOf(folder: string, { script, output }: Evidence): OutputFile[] {
  return [
    { path: `${folder}/repro.cjs`, inputs: [script], render: () => script },
    { path: `${folder}/output.txt`, inputs: [output], render: () => plainLines(output) },
  ];
}

export const evidenceFiles: Format = ({ report, evidence }) => [
  ...report.findings.flatMap(({ id }) => {
    const shown = evidence.get(id);
    if (!shown) throw new Error(`Finding ${id} has no evidence.`);
    const record = {
      path: `findings/${id}/finding.json`,
      inputs: [shown.record],
      render: () => json(shown.record),
    };
    return [...filesOf(`findings/${id}`, shown), record];
  }),
  ...report.notes.flatMap(({ id }) => {
    const shown = evidence.get(id);
    return shown ? filesOf(`notes/${id}`, shown) : [];
  }),
];
