import type { Format } from '../output-file.js';
import { rankFindings } from '../rank.js';
import { json } from '../text.js';

export const jsonReport: Format = ({ report }) => [
  { path: 'report.json', render: () => json({ ...report, findings: rankFindings(report.findings) }) },
];
