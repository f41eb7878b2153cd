// Faults that were reported in public, in the versions that ../real/package.json pins.
//
// `entry` is what the null call calls; a fault that needs a working object has none. `prints` is what a rival's
// crash must show. A finding of binding-fuzz counts when its entry matches `blames`, its phase `phase`, and its
// kind, message, script or output `mentions`.
const { readdirSync } = require('node:fs');
const { join } = require('node:path');

const github = (path) => `https://github.com/${path}`;
const RATES = [8000, 12000, 16000, 24000, 48000];

/** Its loader looks in a folder named after the running glibc, and Jazzer.js may run on another. */
function loadOpus(path) {
  const [folder] = readdirSync(join(path, 'prebuild'));
  return require(join(path, 'prebuild', folder, 'opus.node'));
}

const encoder = ({ OpusEncoder }, any) => new OpusEncoder(any.oneOf(...RATES), any.between(0, 2));
const context = (canvas) => canvas.createCanvas(16, 16).getContext('2d');
const done = (call) => new Promise((resolve) => call(resolve));

const toBuffer = (name, line, report) => ({
  name,
  report,
  entry: 'toBufferLE',
  blames: /^(fromBigInt|toBuffer)/,
  mentions: line,
  prints: line,
  harness: (addon, any) => addon[any.pick(['toBufferLE', 'toBufferBE'])](any.bigint(), any.between(0, 64)),
});

const FAULTS = {
  bufferutil: [
    {
      name: 'mask trusts its length',
      report: github('websockets/bufferutil/issues/153'),
      entry: 'mask',
      blames: /^mask$/,
      mentions: /segfault|overrun/,
      harness: (addon, any) =>
        addon.mask(Buffer.alloc(64), Buffer.alloc(4), Buffer.alloc(64), any.int(), any.int()),
      prints: /^(?![^]*Assertion)/,
    },
  ],
  'utf-8-validate': [
    {
      name: 'the argument is no Buffer',
      report: github('matrix-org/matrix-appservice-irc/issues/1444'),
      entry: '(module)',
      blames: /^\(module\)$/,
      harness: (isValid, any) => isValid(any.bytes()),
    },
  ],
  'bigint-buffer': [
    {
      name: 'toBigInt of no Buffer',
      report: github('ChainSafe/lodestar/pull/7920'),
      entry: 'toBigIntLE',
      blames: /^toBigInt/,
      harness: (addon, any) => addon.toBigIntLE(any.bytes()),
    },
    toBuffer('toBuffer of no bigint', /\.c:132/, github('no2chem/bigint-buffer/issues/22')),
    toBuffer('toBuffer with no width', /\.c:163/, github('no2chem/bigint-buffer/issues/40')),
  ],
  'opus-0.7.0': [
    {
      name: 'encode divides by no channels',
      report: github('discordjs/opus/issues/131'),
      entry: 'OpusEncoder#encode',
      blames: /#encode$/,
      mentions: /FPE|arithmetic|divi/,
      prints: /^(?![^]*FATAL ERROR)/,
      load: loadOpus,
      // A whole frame, since other lengths meet another fault first.
      harness: ({ OpusEncoder }, any) => new OpusEncoder(48000, any.between(0, 2)).encode(Buffer.alloc(1920)),
    },
    {
      name: 'decode throws twice',
      report: github('discordjs/opus/issues/49'),
      entry: 'OpusEncoder#decode',
      blames: /#decode$/,
      mentions: /napi_throw/,
      prints: /napi_throw/,
      load: loadOpus,
      harness: (addon, any) => encoder(addon, any).decode(any.bytes()),
    },
  ],
  'opus-0.9.0': [
    {
      name: 'the constructor cannot coerce',
      report: github('github/advisory-database/pull/4594'),
      entry: 'OpusEncoder',
      blames: /^OpusEncoder$/,
      mentions: /napi_get_last_error_info/,
      prints: /napi_get_last_error_info/,
      load: loadOpus,
      harness: encoder,
    },
    {
      name: 'encode of an odd frame size',
      report: github('discordjs/opus/issues/33'),
      blames: /#encode$/,
      mentions: new RegExp(`OpusEncoder\\((${RATES.join('|')})`),
      load: loadOpus,
      harness: ({ OpusEncoder }, any) =>
        new OpusEncoder(any.pick(RATES), any.pick([1, 2])).encode(Buffer.alloc(any.between(0, 16384))),
    },
  ],
  'canvas-0.1.20': [
    {
      name: 'measureText of no text',
      report: github('Brooooooklyn/canvas/issues/426'),
      blames: /#measureText$/,
      mentions: /getContext/,
      harness: (canvas, any) => context(canvas).measureText(any.text()),
    },
  ],
  'canvas-0.1.26': [
    {
      name: 'fillText of no text',
      report: github('Brooooooklyn/canvas/issues/531'),
      blames: /#fillText$/,
      mentions: /getContext/,
      harness: (canvas, any) => context(canvas).fillText(any.text(), any.int(), any.int()),
    },
  ],
  leveldown: [
    {
      name: 'an iterator before open',
      report: github('Level/leveldown/issues/134'),
      blames: /(iterator_init|#_?iterator)$/,
      mentions: /db_init|\._?iterator\(/,
      load: (path) => require(join(path, 'binding.js')),
      harness: (binding, any) =>
        binding.iterator_init(binding.db_init(), { reverse: any.bool(), limit: any.int() }),
    },
  ],
  'leveldown-5.0.0': [
    {
      name: 'a batch is collected as it is written',
      report: github('Level/leveldown/issues/620'),
      blames: /(batch_write|#_?write)$/,
      phase: /async|gc/,
      mentions: /batch_init|\._?(chainedB|b)atch\(/,
      isAsync: true,
      load(path) {
        const db = require(path)(`db${process.pid}`);
        return done((opened) => db.open(opened)).then(() => db);
      },
      async harness(opening, any) {
        const db = await opening;
        await done((written) => {
          const batch = db.batch();
          for (let left = any.pick([1, 10, 1000]); left > 0; left--)
            batch.put(`key${left}`, 'value'.repeat(20));
          batch.write(written);
          if (any.pick([false, true])) setImmediate(globalThis.gc);
        });
      },
    },
  ],
  lmdb: [
    {
      name: 'a shared buffer after close',
      report: github('kriszyp/lmdb-js/pull/367'),
      blames: /getUserSharedBuffer$/,
      mentions: /\.close\(/,
      isAsync: true,
      async harness(lmdb, any) {
        const db = lmdb.open('db', {});
        const steps = [() => db.getUserSharedBuffer(any.text(), new ArrayBuffer(8)), () => db.close()];
        for (const step of any.pick([steps, steps.toReversed()])) await step();
      },
    },
  ],
  'node-expat': [
    {
      name: 'parse after destroy',
      report: github('xmppo/node-expat/issues/102'),
      blames: /#(parse|write|end)$/,
      // destroy() calls stop(), so a shrunk script may hold either.
      mentions: /buf != NULL/,
      harness({ Parser }, any) {
        const parser = new Parser();
        any.steps(
          () => parser.parse(any.oneOf('<a/>', any.text())),
          () => parser.reset(),
          () => parser.destroy(),
        );
      },
    },
  ],
  'tree-sitter': [
    {
      name: "another class's object as the receiver",
      report: github('tree-sitter/node-tree-sitter/issues/290'),
      entry: 'LookaheadIterator#currentType',
      blames: /LookaheadIterator#/,
      load: (path) => ({
        ...require(path),
        Parser: require(path),
        json: require(join(path, '../tree-sitter-json')),
      }),
      harness({ Parser, LookaheadIterator, json }, any) {
        const parser = new Parser();
        parser.setLanguage(json);
        const receiver = any.oneOf(new LookaheadIterator(json, 1), parser, parser.parse('[1]'));
        return Reflect.get(LookaheadIterator.prototype, 'currentType', receiver);
      },
    },
  ],
};

module.exports = Object.entries(FAULTS).map(([name, faults]) => ({ name, faults }));
