/** How many comparisons apart two words may be. */
const REACH = 3;
const MOST_WORDS = 4000;
/** A word, with the marks around it, which may be part of what the code compares with. */
const MARKED_WORD = /([^\w\s]?)([\w-]{2,})(?=([^\w\s]?))/g;

/** Code that chooses between keywords compares with one after the other, so each may stand for its neighbours. */
export class Alternatives {
  private readonly near = new Map<string, string[]>();

  /** `words` are in the order in which the code first came to them. */
  add(words: string[]): void {
    const distinct = [...new Set(words)];
    for (const [at, word] of distinct.entries()) {
      if (this.near.size >= MOST_WORDS || this.near.has(word)) continue;
      const around = distinct.slice(Math.max(0, at - REACH), at + REACH + 1);
      // Pieces of a word are compared with too.
      this.near.set(
        word,
        around.filter((other) => !word.includes(other)),
      );
    }
  }

  /** Each known word of the text, with each of its alternatives. */
  *swapsIn(text: string): Iterable<{ word: string; other: string }> {
    for (const [, before = '', bare = '', after = ''] of text.matchAll(MARKED_WORD)) {
      const word = [before + bare + after, before + bare, bare + after, bare].find((one) =>
        this.near.has(one),
      );
      for (const other of this.near.get(word ?? '') ?? []) yield { word: word!, other };
    }
  }
}
