import { expect, test } from 'vitest';
import { isCloser, isOpener } from '../../src/target/entry-roles.js';

test.each([
  ...['close', 'Db#closeSync', 'db_close', 'cuMemFree_v2', 'ns.FREE', 'shutDown', 'Timer#unref', '_destroy'],
  ...['end', 'iterator_end', 'Cipher#final', 'hashFinal', 'sqlite3_finalize'],
])('%s closes', (entry) => expect(isCloser(entry)).toBe(true));

test.each([
  ...['append', 'Socket#send', 'extend', 'freeze', 'blend', 'endOffset', 'preset', 'enclose', 'isClosed'],
  ...['backdrop', 'nuclear', 'Close#read', 'stopwatch'],
])('%s does not close', (entry) => expect(isCloser(entry)).toBe(false));

test.each([
  'open',
  'Db#openSync',
  'cuInit',
  'initialize',
  'set_key',
  'setUp',
  'reconnect',
  'loadModel',
  'configure',
])('%s opens', (entry) => expect(isOpener(entry)).toBe(true));

test.each(['payload', 'unload', 'disconnect', 'isFinite', 'settings', 'offset', 'startsWith', 'Open#read'])(
  '%s does not open',
  (entry) => expect(isOpener(entry)).toBe(false),
);
