// A user's project: stored files, with today's build of their fixture.
import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Fixture, PACKAGES, targetOf, twinOf } from '../../fixtures/faults.js';
import { fuzzThoroughly } from '../../support/cli.js';
import { copyOfStored, storedReport } from './stored.js';
import { installProduct } from './user-program.js';

export interface Project {
  cwd: string;
  target: string;
}

const fixtureOf = (name: string): Fixture =>
  PACKAGES.find((fixture) => fixture.name === name) ?? { name, faults: [] };

const binaryIn = (target: string) => (target.endsWith('.node') ? target : join(target, 'addon.node'));
const typesBeside = (binary: string) => binary.replace(/\.node$/, '.d.ts');

/** Either build takes the fixture's name, since baselines and corpora go by the name of their target. */
export function openProject(name: string, build: 'faulty' | 'fixed' = 'faulty'): Project {
  const fixture = fixtureOf(name);
  const source = build === 'fixed' ? twinOf(fixture) : targetOf(fixture);
  const cwd = copyOfStored('projects', name);
  const target = join(cwd, fixture.isPackage ? name : `${name}.node`);
  cpSync(source, target, { recursive: true });
  if (!fixture.isPackage && existsSync(typesBeside(source))) cpSync(typesBeside(source), typesBeside(target));
  installProduct(cwd);
  // A baseline trusts its ids on the build that it was made for. With another hash, every machine tests a rebuild.
  appendFileSync(binaryIn(target), '\0');
  return { cwd, target };
}

/** Whether this machine's compiler made the very binary of the stored report, so that offsets are the same too. */
export function hasStoredBinary(name: string): boolean {
  const binary = readFileSync(binaryIn(targetOf(fixtureOf(name))));
  return (
    createHash('sha256').update(binary).digest('hex') === storedReport(name).environment.binaries[0].sha256
  );
}

export const runProject = ({ cwd, target }: Project, calls: number, args: string[] = []) =>
  fuzzThoroughly(target, calls, ['--jobs', '1', ...args], { cwd });
