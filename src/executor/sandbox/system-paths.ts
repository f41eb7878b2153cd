import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf } from '../../support/files.js';

const SYSTEM = [
  // Libraries, and the data that they come with: fonts, time zones, locales.
  ...['/lib', '/lib64', '/usr/lib', '/usr/lib64', '/usr/libexec', '/usr/share'],
  ...['/usr/local/lib', '/usr/local/lib64', '/usr/local/share', '/nix/store', '/gnu/store'],
  ...['/etc/ld.so.cache', '/etc/ld.so.preload', '/etc/fonts', '/var/cache/fontconfig'],
  // Loaders of prebuilt addons read it to tell glibc from musl.
  '/usr/bin/ldd',
  // One by one, since /etc holds secrets too.
  ...['/etc/localtime', '/etc/timezone', '/etc/locale.alias', '/etc/os-release', '/etc/alpine-release'],
  ...['/etc/passwd', '/etc/group', '/etc/nsswitch.conf', '/etc/hosts', '/etc/mime.types'],
  ...['/etc/ssl/openssl.cnf', '/etc/ssl/certs', '/etc/pki/tls/openssl.cnf', '/etc/crypto-policies'],
  // Landlock keeps the memory, environment and descriptors of other processes closed.
  '/proc',
  ...['/sys/devices/system', '/sys/fs/cgroup', '/sys/kernel/mm'],
  ...['/dev/zero', '/dev/random', '/dev/urandom'],
];

export const WRITABLE_DEVICES = ['/dev/null'];

/** What any process reads, and this Node with what was installed beside it. Some may not exist. */
export function systemPaths(): string[] {
  // Not the prefix itself: it may be ~/.local, and npm keeps tokens in its etc/.
  const prefix = dirname(dirname(process.execPath));
  return [...SYSTEM, ...linkerFolders(), process.execPath, join(prefix, 'lib'), join(prefix, 'lib64')];
}

function linkerFolders(): string[] {
  const folder = '/etc/ld.so.conf.d';
  return ['/etc/ld.so.conf', ...entriesOf(folder).map(({ name }) => join(folder, name))].flatMap((file) => {
    try {
      return readFileSync(file, 'utf8').match(/^\/[^\s#]+/gm) ?? [];
    } catch {
      return [];
    }
  });
}
