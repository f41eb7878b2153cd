// Stands for every test framework. Only the tests' calls are wanted, so nothing is asserted and nothing is reported.
import { isObject } from '../builtins.js';
import type { Callable } from '../functions.js';
import { standIn } from './stand-in.js';

const FRAMEWORKS = /^(mocha|tape?|ava|vitest|uvu|jasmine|@jest\/globals|node:test|bun:test|brittle)(\/|$)/;
const ASSERTIONS = /^(node:)?(assert|chai|expect|should|expect\.js|power-assert)(\/|$)/;

interface Suite {
  parent?: Suite;
  /** The `this` of its tests, which hooks fill. */
  context: Record<string, unknown>;
  hooks: Record<'before' | 'after' | 'beforeEach' | 'afterEach', Callable[]>;
  children: (Suite | Callable)[];
}

/** The names under which a file exports its hooks. */
const EXPORTED_HOOKS = new Map<string, keyof Suite['hooks']>([
  ['before', 'before'],
  ['after', 'after'],
  ['beforeEach', 'beforeEach'],
  ['afterEach', 'afterEach'],
  ['setUp', 'beforeEach'],
  ['tearDown', 'afterEach'],
]);
const DEEPEST_EXPORT = 4;

const ignore = () => undefined;

const suiteIn = (parent?: Suite): Suite => ({
  parent,
  context: Object.create(
    parent?.context ?? { timeout: ignore, slow: ignore, retries: ignore, skip: ignore },
  ) as Suite['context'],
  hooks: { before: [], after: [], beforeEach: [], afterEach: [] },
  children: [],
});

const isPlainObject = (value: unknown): value is object =>
  isObject(value) && Object.getPrototypeOf(value) === Object.prototype;

const bodyOf = (args: unknown[]) => args.findLast((arg) => typeof arg === 'function') as Callable | undefined;

/** Runs one test or hook to the end of its async work. False when there is no time left. */
export type RunStep = (start: () => unknown) => Promise<boolean>;

export class TestFrameworks {
  private current = suiteIn();
  /** What the frameworks define, as globals or as exports. */
  readonly names: Record<string, Callable>;

  constructor() {
    const hook = (name: keyof Suite['hooks']) =>
      standIn({}, (args) => void this.current.hooks[name].push(bodyOf(args) ?? ignore));
    const hooks = {
      ...{ before: hook('before'), beforeAll: hook('before'), beforeEach: hook('beforeEach') },
      ...{ after: hook('after'), afterAll: hook('after'), afterEach: hook('afterEach') },
    };
    const test = this.definer(hooks, (body) => this.current.children.push(body));
    const describe = this.definer({}, (body) => this.addSuite(body));
    this.names = { ...hooks, test, it: test, specify: test, describe, context: describe, suite: describe };
  }

  /** What to give for an import of a framework, whether or not it is installed. */
  moduleFor(request: string): unknown {
    if (ASSERTIONS.test(request)) return standIn();
    if (!FRAMEWORKS.test(request)) return undefined;
    const { test } = this.names;
    return Object.assign(test!, this.names);
  }

  /** Under nodeunit, and mocha's `exports` interface, a file's functions are its tests, and its objects are suites. */
  addExported(exported: unknown, depth = 0): void {
    if (!isPlainObject(exported) || depth > DEEPEST_EXPORT) return;
    this.addSuite(() => {
      for (const [name, value] of Object.entries(exported)) {
        const hook = EXPORTED_HOOKS.get(name);
        if (typeof value !== 'function') this.addExported(value, depth + 1);
        else (hook ? this.current.hooks[hook] : this.current.children).push(value as Callable);
      }
    });
  }

  /** Runs the tests that have been defined since the last time. */
  async run(step: RunStep): Promise<void> {
    const root = this.current;
    this.current = suiteIn();
    await runSuite(root, step);
  }

  /** A function such as `test` or `describe`, with its variants. */
  private definer(more: Record<string, Callable>, add: (body: Callable) => void): Callable {
    const define = (args: unknown[]) => {
      const body = bodyOf(args);
      if (body) add(body);
    };
    const each =
      (rows: unknown) =>
      (...args: unknown[]) => {
        for (const row of Array.isArray(rows) ? (rows as unknown[]) : [])
          add(() => bodyOf(args)?.(...[row].flat()));
      };
    const made = standIn({ ...more, each, for: each, skip: ignore, todo: ignore }, define);
    const conditional = () => made;
    return Object.assign(made, {
      only: made,
      serial: made,
      concurrent: made,
      cb: made,
      skipIf: conditional,
      runIf: conditional,
    });
  }

  private addSuite(body: Callable): void {
    const parent = this.current;
    this.current = suiteIn(parent);
    parent.children.push(this.current);
    try {
      body.call(this.current.context, standIn());
    } catch {
      // The tests that it has defined can still run.
    }
    this.current = parent;
  }
}

const lineOf = (suite: Suite): Suite[] => [...(suite.parent ? lineOf(suite.parent) : []), suite];

async function runSuite(suite: Suite, step: RunStep): Promise<boolean> {
  // One argument serves as `done`, as tape's `t` and as ava's, whose `context` hooks fill.
  const runAll = async (bodies: Callable[]) => {
    for (const body of bodies)
      if (!(await step(() => body.call(suite.context, standIn({ context: suite.context }))))) return false;
    return true;
  };
  const line = lineOf(suite);
  const before = line.flatMap(({ hooks }) => hooks.beforeEach);
  const after = line.toReversed().flatMap(({ hooks }) => hooks.afterEach);
  if (!(await runAll(suite.hooks.before))) return false;
  for (const child of suite.children)
    if (!(await (typeof child === 'function' ? runAll([...before, child, ...after]) : runSuite(child, step))))
      return false;
  return runAll(suite.hooks.after);
}
