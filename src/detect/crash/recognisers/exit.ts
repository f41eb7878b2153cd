import { faultAt, type Recogniser } from '../crash-log.js';

/** The dynamic linker binds a function at its first call, and exits with this status when it cannot. */
const LINKER_STATUS = 127;

export const unresolvedSymbol: Recogniser = ({ status, lines }) => {
  if (status !== LINKER_STATUS) return undefined;
  const line = lines.findLast((line) => line.includes('symbol lookup error: '));
  const symbol = line && /undefined symbol: ([^\s,]+)/.exec(line)?.[1];
  if (!symbol) return undefined;
  const site = `unwired ${symbol}`;
  return { kind: 'unwired', message: `undefined symbol: ${symbol}`, site, cause: site };
};

export const exitCall: Recogniser = (log) => {
  const { signal, status } = log;
  if (signal !== undefined || status === undefined) return undefined;
  // The status stays out of the site, since it may be an argument.
  return faultAt('exit', `ended the process with status ${status}`, log);
};
