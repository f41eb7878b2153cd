// Loaded before each rival. Completes the sandbox, and gives the rival its job.
const { writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const job = JSON.parse(process.env.BENCH_JOB);
const probe = isMainThread && require(job.probe);
if (probe) probe.finishConfinement(false);

// Every rival gets its best case: an error without a stack costs a third as much.
Error.stackTraceLimit = undefined;

const say = (line) => writeSync(2, `\n${line}\n`);

function finish(line) {
  say(line);
  probe.leave(0);
}

/** The fault that this run looks for, and the module that its harness takes. */
function faultOf() {
  const target = require(`../targets/${job.set}.cjs`).find(({ name }) => name === job.name);
  const fault = target.faults.find(({ name }) => name === job.fault);
  const addon = (fault.load ?? require)(job.path);
  // What a harness throws later is a refusal like any other.
  for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => {});
  return { fault, addon };
}

/** Runs the harness once for each source of values. A thrown error is a pass. */
function harness() {
  const { fault, addon } = faultOf();
  let calling = false;
  const refused = (error) => error instanceof ReferenceError && finish(`${error}\nbroken`);
  const attempt = (values) => {
    if (!calling) say('calling');
    calling = true;
    try {
      return fault.harness(addon, values);
    } catch (error) {
      return refused(error);
    }
  };
  return fault.isAsync ? (values) => Promise.resolve(attempt(values)).catch(refused) : attempt;
}

/** Calls `add`, always with numbers since an error is dear, and ends the process with the rate when the time is up. */
function meteredAdd() {
  const { add } = require(job.path);
  let [calls, start] = [0, 0];
  return (left, right) => {
    if (calls++ % 1024 === 0) {
      const seconds = (performance.now() - (start ||= performance.now())) / 1000;
      if (seconds >= job.seconds) finish(`rate: ${JSON.stringify({ rate: calls / seconds, refused: 0 })}`);
    }
    add(left, right);
  };
}

module.exports = { job, say, finish, faultOf, harness, meteredAdd };
