import { readFileSync } from 'node:fs';

export type BindingStyle = 'c' | 'node-addon-api' | 'nan' | 'rust';

/** Text that each library leaves even in a stripped binary. */
const MARKS: [BindingStyle, string][] = [
  ['node-addon-api', 'Error::New'],
  ['rust', '/rustc/'],
  ['nan', '_ZN2v8'],
];

const styles = new Map<string, BindingStyle>();

export function bindingStyleOf(binary: string): BindingStyle {
  if (!styles.has(binary)) {
    const content = readFileSync(binary);
    styles.set(binary, MARKS.find(([, mark]) => content.includes(mark))?.[0] ?? 'c');
  }
  return styles.get(binary)!;
}
