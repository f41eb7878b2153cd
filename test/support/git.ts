import { execFileSync } from 'node:child_process';

const SETTINGS = [
  'user.name=test',
  'user.email=test@example.invalid',
  'commit.gpgsign=false',
  'protocol.file.allow=always',
];

export const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  });
