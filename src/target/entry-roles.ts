// What an entry's name says that it does to the objects that it takes.
import { hasWord, wordsOf } from '../support/name-words.js';

const connects = hasWord(/(re)?(open|init|initiali[sz]e|connect)/);
const prepares = hasWord(/(re)?(start|load)|begin|prepare|setup|config(ure)?/);
const closes = hasWord(
  /close|destroy|free|delete|dispose|release|clear|reset|stop|finali[sz]e|abort|shutdown|unref|commit|drop|terminate/,
);
const finishes = hasWord(/close|destroy|free|dispose|release|finali[sz]e|shutdown|terminate/);
/** These close only as the last word: `end` and `cipherFinal` do, `endOffset` does not. */
const LAST_WORDS = ['end', 'final'];

const ownName = (entry: string) => entry.split(/[#.]/).at(-1)!;

/** It is the surest sort of opener. */
export const isConnector = (entry: string): boolean => connects(ownName(entry));

/** It readies what it is given for other calls. */
export const isOpener = (entry: string): boolean =>
  isConnector(entry) || prepares(ownName(entry)) || wordsOf(ownName(entry))[0] === 'set';

/** It ends the use of what it is given. */
export const isCloser = (entry: string): boolean =>
  closes(ownName(entry)) || LAST_WORDS.includes(wordsOf(ownName(entry)).at(-1) ?? '');

/** Nothing may be done with the object afterwards, as it may after `clear` or `stop`. */
export const isFinalCloser = (entry: string): boolean =>
  finishes(ownName(entry)) || LAST_WORDS.includes(wordsOf(ownName(entry)).at(-1) ?? '');
