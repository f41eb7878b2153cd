/** Up to three of `names` that `wanted` may be a slip for, the nearest first. */
export function nearNames(wanted: string, names: Iterable<string>): string[] {
  const word = simplify(wanted);
  if (word === '') return [];
  const allowed = Math.max(1, Math.floor(word.length / 3));
  return [...new Set(names)]
    .map((name) => {
      const other = simplify(name);
      const overlaps =
        Math.min(word.length, other.length) >= 3 && (other.includes(word) || word.includes(other));
      const edits = Math.abs(word.length - other.length) > allowed ? Infinity : distance(word, other);
      return {
        name,
        score: edits > allowed && overlaps ? allowed + 1 : edits,
        near: overlaps || edits <= allowed,
      };
    })
    .filter(({ near }) => near)
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ name }) => name);
}

function simplify(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** Insertions, deletions, changes and swaps of neighbours. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number) => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const change = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, change, swap));
    }
  }
  return at(a.length, b.length);
}
