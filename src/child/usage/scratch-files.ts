// Lets a script that counts on its package's folder run in the scratch folder, the only one that it may write.
import { readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isInside } from '../../support/files.js';
import { isNewPath } from '../record/paths.js';
import { isStandIn } from './stand-in.js';

/** Relative paths then find the package's files, and new files can still be made. */
export function linkPackage(root: string): void {
  try {
    for (const name of readdirSync(root)) if (!name.startsWith('.')) symlinkSync(join(root, name), name);
  } catch {
    // It is a bare binary, or links are not allowed.
  }
}

/** Gives the function that makes an argument one that can work here. */
export function argumentFixer(root: string): (argument: unknown) => unknown {
  const scratch = process.cwd();
  let made = 0;
  return (argument) => {
    // What a script leaves undefined is most often the name of a file.
    if (isStandIn(argument)) return join(scratch, `file-${made++}`);
    const isNewInPackage =
      typeof argument === 'string' &&
      isNewPath(argument) &&
      isInside(root, argument) &&
      !isInside(scratch, argument);
    return isNewInPackage ? join(scratch, basename(argument)) : argument;
  };
}
