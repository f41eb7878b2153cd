// Builds demo/build/Release/demo.node, and prints only when that fails.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';

const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
const { status, stdout, stderr } = spawnSync(process.execPath, [cmakeJs, 'build'], {
  cwd: join(import.meta.dirname, 'demo'),
  encoding: 'utf8',
});
if (status !== 0) {
  process.stderr.write(stdout + stderr);
  process.exit(1);
}
