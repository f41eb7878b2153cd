// Each fault has a harness of its own, written from its function's signature. All these binaries are stripped.
const { join } = require('node:path');

const fixture = (name) => join(__dirname, '../../test/fixtures/build/Release', `${name}.node`);

const target = (name, harnesses, path = fixture(name)) => ({
  name,
  path,
  faults: Object.entries(harnesses).map(([entry, harness]) => ({ name: entry, entry, harness })),
});

module.exports = [
  target('crashes_stripped', {
    colorNameLength: (addon, any) => addon.colorNameLength(any.int()),
    chunkCount: (addon, any) => addon.chunkCount(any.int(), any.int()),
    readMapped: (addon, any) => addon.readMapped(any.int()),
    operandCount: (addon, any) => addon.operandCount(any.int()),
    reserve: (addon, any) => addon.reserve(any.int()),
    charAt: (addon, any) => addon.charAt(any.text(), any.int()),
    negate: (addon, any) => addon.negate(any.bool()),
    triangle: (addon, any) => addon.triangle(any.int()),
    setLevel: (addon, any) => addon.setLevel(any.int()),
    runCommand: (addon, any) => addon.runCommand(any.text()),
  }),
  target('signatures', {
    paginate: (addon, any) => addon.paginate({ itemTotal: any.int(), layout: { rowCount: any.int() } }),
    schedule: (addon, any) =>
      addon.schedule(any.text(), any.bytes(), any.bool(), any.bigint(), [], () => {}, any.int()),
    parseHeader: (addon, any) => addon.parseHeader(any.bytes(), any.int()),
    resample: (addon, any) => addon.resample(any.oneOf('nearest', 'bilinear', 'mitchell', any.text())),
    magicByte: (addon, any) => addon.magicByte(any.mostly(new ArrayBuffer(any.between(0, 64)))),
  }),
  target('handles', {
    readStream(addon, any) {
      const stream = addon.openStream();
      any.steps(
        () => addon.readStream(any.mostly(stream)),
        () => addon.closeStream(stream),
      );
    },
    codecInitial: (addon, any) => addon.codecInitial(any.oneOf(addon.createCodec(), addon.createTimer())),
  }),
  target('cursor', {
    'Cursor#next'(addon, any) {
      const cursor = new addon.Cursor();
      any.steps(
        () => cursor.next(),
        () => cursor.isOpen(),
        () => cursor.close(),
      );
    },
    area: (addon, any) => addon.area(any.int(), any.int()),
  }),
  target(
    'guided',
    {
      readHeader: (addon, any) => addon.readHeader(any.bytes()),
      control: (addon, any) => addon.control(any.int()),
      setMode: (addon, any) => addon.setMode(any.text()),
      setFilter: (addon, any) => addon.setFilter(any.text()),
    },
    join(__dirname, '../build/Release/guided.node'),
  ),
  target(
    'silent',
    {
      checksum: (addon, any) => addon.checksum(any.bytes()),
      hexLength: (addon, any) => addon.hexLength(any.bytes()),
    },
    join(__dirname, '../build/Release/silent.node'),
  ),
];
