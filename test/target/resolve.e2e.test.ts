import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { foreignAddon, library } from './library.js';
import { empty, resolveIn } from './resolve-in.js';

describe.runIf(process.platform === 'linux')('binaries', () => {
  const here = `${process.platform}-${process.arch}`;
  const withAddons = (...names: string[]) => ({
    'package.json': {
      types: 'index.d.ts',
      optionalDependencies: { [`p-${here}-gnu`]: '1', [`p-${here}-musl`]: '1' },
    },
    ...empty('index.js', 'index.d.ts'),
    ...Object.fromEntries(names.map((name) => [name, library()])),
  });

  test('only declarations beside a binary describe it, and not those of a wrapper', () => {
    const files = withAddons('a.node');
    expect(resolveIn(files, 'a.node')).toMatchObject({
      kind: 'binary',
      name: 'a',
      types: [],
      binaries: ['a.node'],
    });
    expect(resolveIn({ ...files, ...empty('a.d.ts') }, 'a.node').types).toEqual(['. a.d.ts own']);
    expect(resolveIn({ ...files, ...empty('a.d.ts', 'a.js') }, 'a.node').types).toEqual([
      '. a.d.ts borrowed',
    ]);
  });

  test('a plain folder stands for its one binary', () => {
    expect(resolveIn({ 'out/a.node': library() }, 'out')).toMatchObject({
      kind: 'binary',
      path: 'out/a.node',
    });
  });

  test('a local build comes first', () => {
    const built = ['build/Release/a.node', 'build/Release/b.node'];
    const others = ['build/Release/obj.target/a.node', 'build/Debug/a.node', `prebuilds/${here}/a.node`];
    expect(resolveIn(withAddons(...built, ...others)).binaries).toEqual(built);
  });

  test('a package that loads through `bindings` gets the build that this would take', () => {
    const files = withAddons('build/Release/a.node', 'build/Debug/a.node');
    const manifest = { dependencies: { bindings: '1' } };
    expect(resolveIn({ ...files, 'package.json': manifest }).binaries).toEqual(['build/Debug/a.node']);
  });

  test('prebuilds must fit the platform, runtime, libc and ABI', () => {
    const names = ['electron.napi', 'node.abi64', 'node.a.musl', 'node.napi.glibc'];
    const files = withAddons(
      ...names.map((name) => join('prebuilds', here, `${name}.node`)),
      'prebuilds/freebsd-x64/b.node',
    );
    expect(resolveIn({ ...files, 'build/Release/c.node': foreignAddon() }).binaries).toEqual([
      `prebuilds/${here}/node.napi.glibc.node`,
    ]);
  });

  test('a platform package counts', () => {
    const [gnu, musl] = ['gnu', 'musl'].map((libc) => `node_modules/p-${here}-${libc}`);
    const files = {
      ...withAddons(`${gnu}/p.node`, `${musl}/p.node`),
      [`${gnu}/package.json`]: {},
      [`${musl}/package.json`]: {},
    };
    expect(resolveIn(files).binaries).toEqual([`${gnu}/p.node`]);
  });
});
