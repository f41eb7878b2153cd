// Learns from texts which terms can stand for each other: those that have followed the same name.
import { pickOne } from './edits.js';
import type { Dice } from './mutator.js';

/** A name before `:`, `=` or `(`, or else a word. */
const NAME_OR_WORD = /([a-z_][\w-]*)(\s?[:=(])?/gi;

function append(lists: Map<string, string[]>, key: string, item: string): void {
  const list = lists.get(key);
  if (!list) lists.set(key, [item]);
  else if (!list.includes(item)) list.push(item);
}

/** After `a: b` and `a: c`, it offers `c` for a `b` anywhere. */
export class Kin {
  private readonly namesBefore = new Map<string, string[]>();
  private readonly wordsAfter = new Map<string, string[]>();

  constructor(texts: string[]) {
    for (const text of texts) {
      let name = '';
      for (const { 1: word = '', 2: mark } of text.matchAll(NAME_OR_WORD)) {
        if (mark) name = word;
        else if (name !== '') {
          append(this.namesBefore, word, name);
          append(this.wordsAfter, name, word);
        }
      }
    }
  }

  pick(word: string, random: Dice): string | undefined {
    const name = pickOne(this.namesBefore.get(word) ?? [], random);
    return name && pickOne(this.wordsAfter.get(name) ?? [], random);
  }
}
