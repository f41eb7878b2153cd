import { readFileSync } from 'node:fs';
import { isFile } from '../support/files.js';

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
    // A binary that the target unpacked for itself may be gone.
    const content = isFile(binary) ? readFileSync(binary) : Buffer.alloc(0);
    styles.set(binary, MARKS.find(([, mark]) => content.includes(mark))?.[0] ?? 'c');
  }
  return styles.get(binary)!;
}
