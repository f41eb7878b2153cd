export function omit<Item extends object>(item: Item, key: keyof Item): Item {
  const copy = { ...item };
  delete copy[key];
  return copy;
}
