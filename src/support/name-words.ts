/** The words of a name in any of the usual cases, in lower case: `getHTTPRate2` is `get`, `http`, `rate`, `2`. */
export const wordsOf = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());

/** An addon chooses its names, so only so many answers are kept. */
const MOST_KEPT = 4096;

type NameTest = (name: string) => boolean;

/** The test with its answers kept, since the generator asks at each draw. */
export function remembering(test: NameTest): NameTest {
  const answers = new Map<string, boolean>();
  return (name) => {
    let answer = answers.get(name);
    if (answer !== undefined) return answer;
    answer = test(name);
    if (answers.size < MOST_KEPT) answers.set(name, answer);
    return answer;
  };
}

/** Tells whether a name has a whole word that matches `word`. Two neighbours count as one too, as in `shutDown`. */
export function hasWord(word: RegExp): NameTest {
  const whole = new RegExp(`^(?:${word.source})$`);
  return remembering((name) =>
    wordsOf(name).some((one, at, all) => whole.test(one) || whole.test(one + (all[at + 1] ?? ''))),
  );
}
