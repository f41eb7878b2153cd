// As JCuda's binding test does: one call of the entry, with null for every argument.
const { faultOf, finish, say } = require('./job.cjs');

const NULLS = Array(8).fill(null);
const { fault, addon } = faultOf();
const [path, member] = fault.entry.split('#');
const callable = path === '(module)' ? addon : addon[path];

function attempt(call) {
  try {
    return call();
  } catch {
    return undefined;
  }
}

say('calling');
if (member) {
  const receiver = attempt(() => new callable(...NULLS)) ?? null;
  attempt(() => callable.prototype[member].apply(receiver, NULLS));
} else {
  attempt(() => (/^[A-Z]/.test(path) ? new callable(...NULLS) : callable(...NULLS)));
}
setImmediate(() => finish('survived'));
