const { getSystemErrorName } = require('node:util');

const system = require('./system.node');
const numbers = require('./syscall-numbers.json');

/** Throws a negated errno as Node's own errors look. */
function check(result) {
  if (result >= 0) return result;
  throw Object.assign(new Error('system call failed'), { code: getSystemErrorName(result) });
}

/** `call` is a name, or a number for those newer than the headers. */
function sys(call, ...args) {
  const words = args.map((arg) => (typeof arg === 'string' ? Buffer.from(`${arg}\0`) : arg));
  return check(system.syscall(numbers[call] ?? call, ...words));
}

/** The child's wait status. */
function wait(pid) {
  const status = Buffer.alloc(4);
  sys('wait4', pid, status, 0, 0);
  return status.readInt32LE();
}

module.exports = { system, check, sys, wait };
