/** Awkward values, as source text. The child evaluates the same text that a script prints. Users store the names. */
export const ODDITIES: Record<string, string> = {
  symbol: "Symbol('s')",
  date: 'new Date(0)',
  invalidDate: 'new Date(NaN)',
  regexp: '/a/',
  map: "new Map([['a', 1]])",
  set: 'new Set([1])',
  error: "new Error('e')",
  promise: 'Promise.resolve(1)',
  class: 'class {}',
  boxedNumber: 'Object(1)',
  boxedString: "Object('a')",
  bare: 'Object.create(null)',
  frozen: 'Object.freeze({})',
  uncoercible: '{ toString: 1, valueOf: 1 }',
  throwsOnCoercion: "{ [Symbol.toPrimitive]() { throw new Error('coerced'); } }",
  throwingProxy: "new Proxy({}, new Proxy({}, { get() { throw new Error('trapped'); } }))",
  revokedProxy: '(({ proxy, revoke }) => (revoke(), proxy))(Proxy.revocable({}, {}))',
  cyclicObject: '((object) => (object.self = object))({})',
  cyclicArray: '((array) => (array[0] = array))([])',
  sparseArray: 'new Array(1000)',
  arrayLike: '{ length: 3 }',
  negativeLength: '{ length: -1 }',
  forgedBuffer: 'Object.create(Buffer.prototype)',
};

export const ODDITY_NAMES = Object.keys(ODDITIES);
