// What an entry's name says that it does to the objects that it takes.
import { hasWord, remembering, wordsOf } from '../support/name-words.js';

const connects = hasWord(/(re)?(open|init|initiali[sz]e|connect)/);
const prepares = hasWord(/(re)?(start|load)|begin|prepare|setup|config(ure)?/);
const closes = hasWord(
  /close|destroy|free|delete|dispose|release|clear|reset|stop|finali[sz]e|abort|shutdown|unref|commit|drop|terminate/,
);
const finishes = hasWord(/close|destroy|free|dispose|release|finali[sz]e|shutdown|terminate/);
/** These close only as the last word: `end` and `cipherFinal` do, `endOffset` does not. */
const closesLast = remembering((name) => ['end', 'final'].includes(wordsOf(name).at(-1) ?? ''));
const sets = remembering((name) => wordsOf(name)[0] === 'set');

const ownName = (entry: string) => entry.slice(Math.max(entry.lastIndexOf('#'), entry.lastIndexOf('.')) + 1);

/** It is the surest sort of opener. */
export const isConnector = (entry: string): boolean => connects(ownName(entry));

/** It readies what it is given for other calls. */
export const isOpener = (entry: string): boolean =>
  isConnector(entry) || prepares(ownName(entry)) || sets(ownName(entry));

/** It ends the use of what it is given. */
export const isCloser = (entry: string): boolean => closes(ownName(entry)) || closesLast(ownName(entry));

/** Nothing may be done with the object afterwards, as it may after `clear` or `stop`. */
export const isFinalCloser = (entry: string): boolean =>
  finishes(ownName(entry)) || closesLast(ownName(entry));
