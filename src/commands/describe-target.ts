import type { Report } from '../report/report.js';
import type { Target } from '../target/target.js';

export const describeTarget = ({ name, version, path }: Target): Report['target'] => ({
  name,
  version: version ?? null,
  path,
});
