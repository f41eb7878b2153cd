import type { KindText } from '../detect/crash/kinds.js';

/** A test holds docs/findings.md to this table. */
export const NOTE_KINDS: Record<string, KindText> = {
  slow: {
    title: 'Slow call',
    cause: 'A call passed the time limit, but finished when given longer.',
    fix: 'Bound the argument that sets the amount of work, or raise `--timeout`.',
  },
  'runaway-memory': {
    title: 'Memory limit reached',
    cause: 'A call took more memory than `--memory` or V8 allows, usually because an argument is a size.',
    fix: 'Bound the size, or raise `--memory`.',
  },
  disk: {
    title: 'Disk limit reached',
    cause: 'A call wrote more than the scratch folder may hold.',
    fix: 'Bound the size, or leave the entry out with `--skip`.',
  },
  threads: {
    title: 'Thread limit reached',
    cause: 'A call started more threads than a child may.',
    fix: 'Bound the count, or leave the entry out with `--skip`.',
  },
  killed: {
    title: 'Killed from outside',
    cause: 'A child got SIGKILL, most often because the machine ran out of memory.',
    fix: 'Lower `--jobs` or `--memory`.',
  },
  sandbox: {
    title: 'Crash after a refusal',
    cause:
      'The sandbox refused the addon a file or a system call, and a trial in which that seemed to succeed did not crash.',
    fix: 'Handle the error in the addon, or open the path with `allow` in the config file.',
  },
  unconfirmed: {
    title: 'Crash that did not recur',
    cause:
      'A child died once, but the script did not bring that back in a fresh process. It may depend on timing or on earlier calls.',
    fix: 'Run the script several times, or fuzz a sanitizer build.',
  },
  script: {
    title: 'Script that gave no verdict',
    cause:
      'A test or example killed Node, but its recorded calls do not. Or a script of `--examples` could not be run as it is.',
    fix: 'Run the script yourself. Pass it to `--examples` once it needs only Node, the target and the files beside it.',
  },
  budget: {
    title: 'A crash left unconfirmed',
    cause:
      'The time for shrinking and confirming ran out. Its script is not shrunk, and its `output.txt` ends with the stack.',
    fix: 'Raise `--time`, or narrow the run with `--only`.',
  },
  'node-abort': {
    title: 'Abort in Node itself',
    cause: 'Node or V8 ended the process, and nothing shows that the addon is to blame.',
    fix: 'Try the script on another version of Node.',
  },
  unsafe: {
    title: 'Fault in an unsafe entry',
    cause: 'The config file marks the entry as `unsafe`, since it takes raw addresses by design.',
    fix: 'None is needed. Remove the mark to make its memory faults findings.',
  },
  'detached-during-async': {
    title: 'Buffer detached during async work',
    cause: 'The script detached a buffer that async work was still using.',
    fix: 'Copy the data before the work is queued, or document that callers must leave the buffer alone.',
  },
  padding: {
    title: 'Padding handed to JavaScript',
    cause: 'A result holds a few bytes that were never written, in the places where a struct has padding.',
    fix: 'Zero the struct before you fill it, if those bytes must not show what the heap held.',
  },
  'loaded-library': {
    title: 'A damaged library was loaded',
    cause:
      "The script gave the addon a shared library or a CUDA kernel to load, and the crash is in that library, in the loader or in NVIDIA's compiler.",
    fix: 'Nothing in the addon needs to change. Load only libraries that you trust.',
  },
  'types-differ': {
    title: 'Declarations differ from the addon',
    cause: 'The declared types and what the addon exports or accepts do not agree.',
    fix: 'Correct the declarations or the addon.',
  },
  'reflection-limit': {
    title: 'Exports not fully listed',
    cause: 'The exports are too many or too deeply nested to walk, so some entries may be missing.',
    fix: 'Fuzz the binary or a smaller entry point directly.',
  },
  load: {
    title: 'Entry point that does not load',
    cause: "One of the package's entry points failed to load, so its entries were not called.",
    fix: 'Install or build what its message names.',
  },
  binary: {
    title: 'Binary that may not match the sources',
    cause:
      'The binary that was loaded is older than the sources beside it, was not built there, or came from a published package.',
    fix: 'Build the addon from source, unless you mean to fuzz a release.',
  },
  since: {
    title: 'Change that was not found in the binary',
    cause:
      '`--since` could not map any changed line to machine code, or could not read the change in a submodule.',
    fix: 'If native code has changed, build with `-g` and do not strip the binary. Fetch the history of a submodule that has changed.',
  },
  workers: {
    title: 'Addon that is not made for workers',
    cause:
      'The binary does not load in a worker thread once the main thread has it, so the condition `workers` was left out.',
    fix: 'None is needed. To support workers, make the addon context-aware or use Node-API.',
  },
  gpu: {
    title: 'GPU checks limited',
    cause: 'The target uses CUDA, but a GPU, the driver or a tool that a check needs was not available.',
    fix: 'Run `binding-fuzz doctor`. With `--require-gpu`, a missing GPU ends the run with status 2.',
  },
  coverage: {
    title: 'Run without coverage',
    cause: 'Coverage could not be started, so the search went on without its guidance.',
    fix: 'Lift the limit that its message names.',
  },
  config: {
    title: 'Setting that had no effect',
    cause: 'Something that the options name, such as a sample file, could not be used.',
    fix: 'Correct or remove what its message names.',
  },
  baseline: {
    title: 'Baseline not found',
    cause: 'The baseline file does not exist, so every finding is new.',
    fix: 'Correct the path, or create the file with `binding-fuzz accept`.',
  },
  corpus: {
    title: 'Corpus not fully used',
    cause: 'A file of the corpus could not be read or written. It was left as it is.',
    fix: 'Upgrade binding-fuzz if the file is newer, or delete it if it is damaged.',
  },
  shards: {
    title: 'Shards that do not add up',
    cause: 'A merged shard is missing or was interrupted, or the shards had different seeds.',
    fix: 'Run the shard that its message names again, and merge once more.',
  },
  redis: {
    title: 'Queue lost',
    cause: 'The connection to Redis was lost, so the coordinator went on without its workers.',
    fix: 'Check the server. The report holds less work than the workers would have done.',
  },
  worker: {
    title: 'Worker that took no work',
    cause: 'A worker on the queue has another binary, or cannot run the target.',
    fix: 'Give each worker the same build and the same version of binding-fuzz.',
  },
};

const UNKNOWN: KindText = {
  title: 'Note',
  cause: 'This version of binding-fuzz has no description of this kind.',
  fix: 'Read its message.',
};

export function noteKindOf(kind: string): KindText {
  return (Object.hasOwn(NOTE_KINDS, kind) && NOTE_KINDS[kind]) || UNKNOWN;
}
