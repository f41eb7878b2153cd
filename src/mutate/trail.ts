// Which mutators have had a part in a program. Only the supervisor asks, as it makes a program again.
let trail: string[] | undefined;

export function noteMutator(mutator: string | { name: string }): void {
  trail?.push(typeof mutator === 'string' ? mutator : mutator.name);
}

/** What the first mutator of the table gives that gives anything. */
export function applyFirst<Parts extends unknown[], Result>(
  table: Record<string, (...parts: Parts) => Result | undefined | false>,
  ...parts: Parts
): Result | undefined {
  for (const name in table) {
    const result = table[name]!(...parts);
    if (!result) continue;
    noteMutator(name);
    return result;
  }
  return undefined;
}

export function mutatorsOf(make: () => unknown): string[] {
  const names: string[] = (trail = []);
  make();
  trail = undefined;
  return [...new Set(names)];
}
