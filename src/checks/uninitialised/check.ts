import { bytesText, faultOfBlock } from '../memory/block-faults.js';
import type { Recogniser } from '../../crash/crash-log.js';

export const uninitialised: Recogniser = (log) => {
  const { detector, output, bytes, size, offset } = log.record?.facts ?? {};
  if (detector !== 'uninitialised') return undefined;
  const message =
    bytes === undefined
      ? `${output} depends on uninitialised memory`
      : `${output} holds uninitialised memory: ${bytes} of ${bytesText(Number(size))}, from byte ${offset}`;
  return faultOfBlock('uninitialised', message, log);
};
