import { bytesText, faultOfBlock } from '../memory/block-faults.js';
import type { Recogniser } from '../../crash/crash-log.js';

const NOUNS: Record<string, string> = {
  references: 'reference',
  descriptors: 'descriptor',
  threads: 'thread',
};

export const leaks: Recogniser = (log) => {
  const { detector, resource = '', count, bytes, threw } = log.record?.facts ?? {};
  if (detector !== 'leak') return undefined;
  const amount =
    resource === 'memory'
      ? bytesText(Number(bytes))
      : `${count} ${count === '1' ? NOUNS[resource] : resource}`;
  return faultOfBlock('leak', `leaks ${amount} a call${threw === '1' ? ' when it fails' : ''}`, log);
};
