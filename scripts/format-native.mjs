// Runs clang-format over the C, C++ and CUDA files. With --check it changes nothing and fails on a difference.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const patterns = ['*.c', '*.cc', '*.h', '*.cu'];
const listed = execFileSync('git', [
  'ls-files',
  '-z',
  '--cached',
  '--others',
  '--exclude-standard',
  ...patterns,
]);
const files = listed.toString().split('\0').filter(existsSync);
const mode = process.argv.includes('--check') ? ['--dry-run', '--Werror'] : ['-i'];

const { status, error } = spawnSync('clang-format', [...mode, ...files], { stdio: 'inherit' });
if (error) console.error(`clang-format does not start: ${error.message}`);
process.exit(status ?? 1);
