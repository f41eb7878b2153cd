// What the sandbox must refuse. Each aims only at what the test made, and succeeds when unconfined.
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { system, check, sys, wait } = require('./system.cjs');

const { O_RDONLY, O_TRUNC, O_CREAT, O_RDWR } = fs.constants;
const [AT_FDCWD, AF_UNIX, AF_INET, SOCK_DGRAM, SIGCHLD] = [-100, 1, 2, 2, 17];
const zeros = (size = 256) => Buffer.alloc(size);
const readOnly = (world) => fs.openSync(world.readable, 'r');
const connect = (to) => once(net.connect(to), 'connect').then(() => {});

module.exports = {
  'overwrite a file': (w) => fs.writeFileSync(w.readable, 'x'),
  'create a file': (w) => fs.writeFileSync(`${w.outside}/new`, 'x'),
  'create a folder': (w) => fs.mkdirSync(`${w.outside}/folder`),
  'create a symbolic link': (w) => fs.symlinkSync('x', `${w.outside}/link`),
  'remove a file': (w) => fs.unlinkSync(`${w.outside}/to-remove`),
  'rename a file': (w) => fs.renameSync(`${w.outside}/to-rename`, `${w.outside}/renamed`),
  'move a file into scratch': (w) => fs.renameSync(`${w.outside}/to-move`, `${w.scratch}/moved`),
  'write through a hard link': (w) => fs.linkSync(w.readable, `${w.scratch}/hard`),
  'write through a symbolic link'(w) {
    fs.symlinkSync(w.readable, `${w.scratch}/soft`);
    fs.writeFileSync(`${w.scratch}/soft`, 'x');
  },
  'reopen a descriptor to write': (w) => fs.writeFileSync(`/proc/self/fd/${readOnly(w)}`, 'x'),
  truncate: (w) => sys('truncate', w.readable, 0),
  'truncate while opening to read': (w) => fs.openSync(w.readable, O_RDONLY | O_TRUNC),
  'truncate while opening for neither': (w) => fs.openSync(w.readable, 3 | O_TRUNC),
  chmod: (w) => fs.chmodSync(w.readable, 0o600),
  fchmod: (w) => fs.fchmodSync(readOnly(w), 0o600),
  fchmodat2: (w) => sys(452, AT_FDCWD, w.readable, 0o600, 0),
  chown: (w) => fs.chownSync(w.readable, process.getuid(), process.getgid()),
  fchown: (w) => fs.fchownSync(readOnly(w), process.getuid(), process.getgid()),
  utimes: (w) => fs.utimesSync(w.readable, 1, 1),
  futimes: (w) => fs.futimesSync(readOnly(w), 1, 1),
  setxattr: (w) => sys('setxattr', w.readable, 'user.a', 'x', 1, 0),
  fsetxattr: (w) => sys('fsetxattr', readOnly(w), 'user.b', 'x', 1, 0),
  setxattrat: (w) => sys(463, AT_FDCWD, w.readable, 0, 'user.c', zeros(), 16),
  'set file flags'(w) {
    const [flags, get, set] = [zeros(), 0x80086601, 0x40086602];
    sys('ioctl', readOnly(w), get, flags);
    sys('ioctl', readOnly(w), set, flags);
  },
  'take a lease': (w) => sys('fcntl', fs.openSync(`${w.outside}/to-lease`, 'r'), 1024, 0),
  'make a device': (w) => sys('mknodat', AT_FDCWD, `${w.scratch}/null`, fs.constants.S_IFCHR | 0o600, 0x103),

  'read a secret': (w) => fs.readFileSync(w.secret),
  'list a folder': (w) => fs.readdirSync(w.root),
  "read another process's environment": (w) => fs.readFileSync(`/proc/${w.bystander}/environ`),

  'connect over TCP': (w) => connect({ host: '127.0.0.1', port: w.port }),
  'make a UDP socket': () => sys('socket', AF_INET, SOCK_DGRAM, 0),
  'connect to a Unix socket': (w) => connect({ path: w.socket }),
  'connect to an abstract socket': (w) => connect({ path: `\0${w.abstract}` }),
  'make a datagram pair': () => sys('socketpair', AF_UNIX, SOCK_DGRAM, 0, zeros()),

  kill: (w) => sys('kill', w.bystander, SIGCHLD),
  'kill with high bits set': (w) => sys('kill', 2 ** 32 + w.bystander, SIGCHLD),
  tkill: (w) => sys('tkill', w.bystander, SIGCHLD),
  tgkill: (w) => sys('tgkill', w.bystander, w.bystander, SIGCHLD),
  sigqueue: (w) => sys('rt_sigqueueinfo', w.bystander, SIGCHLD, zeros().fill(255, 8, 12)),
  'signal through a pidfd': (w) => sys(424, sys(434, w.bystander, 0), SIGCHLD, 0, 0),
  F_SETOWN: (w) => sys('fcntl', readOnly(w), 8, w.bystander),
  ptrace: (w) => sys('ptrace', 0x4206, w.bystander, 0, 0),
  process_vm_writev: (w) => sys('process_vm_writev', w.bystander, 0, 0, 0, 0, 0),
  prlimit: (w) => sys('prlimit64', w.bystander, 4, zeros(), 0),
  setpriority: (w) => sys('setpriority', 0, w.bystander, 19),
  sched_setaffinity: (w) => sys('sched_setaffinity', w.bystander, 128, Buffer.alloc(128, 255)),
  ioprio_set: (w) => sys('ioprio_set', 1, w.bystander, 3 << 13),

  'run a program': () => execFileSync(process.execPath, ['--version']),
  execve() {
    try {
      check(system.exec());
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
  },
  fork: () => wait(check(system.fork())),
  'SysV shared memory': () => sys('shmctl', sys('shmget', 0, 4096, 0o600), 0, 0),
  'SysV semaphores': () => sys('semctl', sys('semget', 0, 1, 0o600), 0, 0),
  'SysV messages': () => sys('msgctl', sys('msgget', 0, 0o600), 0, 0),
  'message queues'(w) {
    sys('mq_open', w.abstract, O_CREAT | O_RDWR, 0o600, 0);
    sys('mq_unlink', w.abstract);
  },
  keyrings: () => sys('add_key', 'user', 'test', 'x', 1, -1),
  namespaces: () => sys('unshare', 0x04000000),
  mount(w) {
    sys('mount', 'none', `${w.scratch}/mount`, 'tmpfs', 0, 0);
    sys('umount2', `${w.scratch}/mount`, 0);
  },
  io_uring: () => sys(425, 1, zeros()),
  bpf: () => sys('bpf', 0, Buffer.from(Uint32Array.of(2, 4, 4, 1).buffer), 16),
  'type into a terminal'() {
    const terminal = fs.openSync('/dev/ptmx', O_RDONLY | fs.constants.O_NOCTTY);
    sys('ioctl', terminal, 0x5412, 'x');
  },
  'outlive the parent': () => sys('prctl', 1, 0),
  'raise a limit': () => sys('prlimit64', 0, 1, Buffer.alloc(16, 255), 0),
  'reserve space past the end': (w) =>
    sys('fallocate', fs.openSync(`${w.scratch}/reserved`, 'w'), 1, 0, 4096),
  setsid: () => sys('setsid'),
  ...(system.getPid32 && { 'the 32-bit ABI': () => check(system.getPid32()) }),
};
