// The stored findings whose names hold no offset, by project and id, so that they are the same with any compiler.
// The site of an assertion holds its line in the fixture.

/** Their `id` and `site`. */
export const PORTABLE_IDS: Record<string, string[]> = {
  crashes: ['c95c12b618aa'],
  layers: ['c3edd77a7b8f', '62527ffaf643', 'c78004ec6604', '55f5d897fa8e'],
  pointers: ['8204d8d85e8f', 'c84254937acf'],
  handles: ['009286a48b81'],
  unmade: ['abf8023f5097'],
  signatures: ['3f364c3a01ea'],
  hang: ['ec656b9b7edf'],
  unwired: ['64a810da61ae', '135eb5b53c89'],
  leaky: ['059f58a05096'],
};
