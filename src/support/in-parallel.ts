/** Starts the items in their order, with at most `jobs` of them under way. */
export async function inParallel<Item>(
  items: Iterable<Item>,
  jobs: number,
  run: (item: Item) => Promise<void>,
): Promise<void> {
  const waiting = [...items].values();
  const job = async () => {
    for (const item of waiting) await run(item);
  };
  await Promise.all(Array.from({ length: jobs }, job));
}
