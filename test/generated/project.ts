import { execFile } from 'node:child_process';
import { closeSync, constants, mkdirSync, openSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Mistake, Version } from './generate.js';

const folderOf = (name: string) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
const run = promisify(execFile);

export const ROOT = folderOf('binding-fuzz');
const INCLUDES = [
  join(folderOf('node-api-headers'), 'include'),
  join(ROOT, 'test/generated'),
  join(ROOT, 'test/fixtures/addons'),
];

/** One version of a generated addon, in a folder of its own. */
export class Project {
  readonly binary: string;

  private constructor(
    readonly folder: string,
    readonly version: Version,
  ) {
    this.binary = join(folder, 'addon.node');
  }

  static async create(folder: string, version: Version): Promise<Project> {
    const project = new Project(folder, version);
    mkdirSync(join(folder, 'witnesses'), { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "name": "generated", "version": "1.0.0" }\n');
    writeFileSync(join(folder, 'settings.txt'), 'some settings\n');
    writeFileSync(join(folder, 'addon.c'), version.source);
    if (version.mistakes.length > 0) await run('mkfifo', project.pipes);
    await project.compile(project.binary, []);
    return project;
  }

  private get pipes(): string[] {
    return this.version.mistakes.map(({ id }) => join(this.folder, 'witnesses', String(id)));
  }

  private async compile(binary: string, mended: Mistake[]): Promise<void> {
    await run('gcc', [
      ...['-shared', '-fPIC', '-o', binary, join(this.folder, 'addon.c'), `-DPROJECT="${this.folder}"`],
      ...INCLUDES.map((folder) => `-I${folder}`),
      ...this.version.flags,
      ...mended.map(({ id }) => `-DMEND_${id}`),
    ]);
  }

  /** Gives a binary without these mistakes. */
  async mend(mistakes: Mistake[]): Promise<string> {
    const folder = join(this.folder, `mended-${mistakes.map(({ id }) => id).join('-')}`);
    mkdirSync(folder, { recursive: true });
    await this.compile(join(folder, 'addon.node'), mistakes);
    return join(folder, 'addon.node');
  }

  /** Also gives the mistakes that did harm in any process meanwhile, as `witness` in generated.h tells. */
  async watch<Result>(work: () => Promise<Result>): Promise<{ result: Result; met: Mistake[] }> {
    const pipes = this.pipes.map((path) => openSync(path, constants.O_RDWR | constants.O_NONBLOCK));
    try {
      for (const pipe of pipes) writeSync(pipe, '.');
      const result = await work();
      // A read from an empty pipe would fail.
      for (const pipe of pipes) writeSync(pipe, '.');
      const met = this.version.mistakes.filter(({ id }) => readSync(pipes[id], Buffer.alloc(2)) === 1);
      return { result, met };
    } finally {
      pipes.forEach((pipe) => closeSync(pipe));
    }
  }
}
