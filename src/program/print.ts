// A program's steps as JavaScript. They must do just what the child does with them.
import {
  printBytes,
  printFieldKey,
  printFileContent,
  printKey,
  printMember,
  printNumber,
  printText,
} from './literals.js';
import { nameResults } from './names.js';
import { ODDITIES } from './oddities.js';
import type { Call, Program, Step } from './program.js';
import type { Field, GrownValue, Value } from './value.js';
import { usedIds } from './walk.js';

export const moduleName = (index: number) => (index === 0 ? 'addon' : `addon${index + 1}`);

const THROW = "throw new Error('thrown on purpose');";

export function printStatements(program: Program): string[] {
  const ids = program.steps.flatMap((step) => ('id' in step ? step.id : []));
  const names = nameResults(program.steps, program.ending ? new Set(ids) : usedIds(program.steps));
  const dropped = new Set(program.steps.flatMap((step) => (step.op === 'drop' ? step.target : [])));
  const nameOf = (id: number) => names.get(id) ?? 'undefined';
  const list = (values: Value[]) => values.map(value).join(', ');
  let blocks = 0;
  const block = (steps: Step[]) => `once(${++blocks}, () => { ${steps.map(statement).join(' ')} })`;

  function field({ key, value: content, getter }: Field): string {
    const name = printFieldKey(key);
    if (!getter) return `${name}: ${value(content)}`;
    return `get ${name}() { ${getter === 'throw' ? THROW : `${block(getter)}; return ${value(content)};`} }`;
  }

  function grown(of: GrownValue): string {
    const count = printNumber(of.count);
    if (of.form === 'array') return `Array(${count}).fill(${value(of.item)})`;
    if (of.form === 'nested') {
      const level = of.key === undefined ? '[inner]' : `({ ...inner, ${printFieldKey(of.key)}: inner })`;
      return `Array.from({ length: ${count} }).reduce((inner) => ${level}, ${value(of.item)})`;
    }
    const parts = of.parts.flatMap((part, at) =>
      part ? printText(part) + (at % 2 ? `.repeat(${count})` : '') : [],
    );
    const text = parts.join(' + ') || "''";
    return of.form === 'Buffer' ? `Buffer.from(${text})` : text;
  }

  function value(of: Value): string {
    switch (of.kind) {
      case 'undefined':
      case 'null':
      case 'done':
        return of.kind;
      case 'boolean':
        return String(of.value);
      case 'number':
        return printNumber(of.value);
      case 'bigint':
        return `${of.value}n`;
      case 'string':
        return printText(of.value) + (of.repeat === undefined ? '' : `.repeat(${printNumber(of.repeat)})`);
      case 'path':
        return of.content === undefined
          ? `\`\${folder}/${of.name}\``
          : `file(\`\${folder}/${of.name}\`, ${printFileContent(of.content)})`;
      case 'bytes':
        return printBytes(of);
      case 'array':
        return `[${list(of.items)}]`;
      case 'object':
        return of.fields.length === 0 ? '{}' : `{ ${of.fields.map(field).join(', ')} }`;
      case 'grown':
        return grown(of);
      case 'proxy':
        return `new Proxy(${value(of.target)}, {})`;
      case 'oddity':
        return ODDITIES[of.name] ?? 'undefined';
      case 'callback': {
        if (of.configured) return of.configured.reduce(printMember, 'config.entries');
        const last =
          of.result === 'throw'
            ? THROW
            : of.result && `${of.generator ? 'yield' : 'return'} ${value(of.result)};`;
        const body = [of.steps?.length ? `${block(of.steps)};` : '', last].filter(Boolean).join(' ');
        const parameters = Array.from({ length: of.arity ?? 0 }, (_, at) => `_${at + 1}`).join(', ');
        const head = of.generator ? `function* (${parameters})` : `(${parameters}) =>`;
        return body ? `${head} { ${body} }` : `${head} {}`;
      }
      case 'forged':
        return `Object.create(${value(of.prototype)})`;
      case 'export':
        return of.path.reduce(printMember, moduleName(of.module));
      case 'ref':
        return (of.path ?? []).reduce(printMember, nameOf(of.id));
    }
  }

  function invocation({ access, holder, key, self, args }: Call): string {
    const plain = holder.kind === 'export' || holder.kind === 'ref';
    const owner = plain ? value(holder) : `(${value(holder)})`;
    const member = key === undefined ? owner : printMember(owner, key);
    const reflected = () => `${owner}, ${printKey(key ?? '', owner)}`;
    const assigned = args[0] ? value(args[0]) : 'undefined';
    if (access === 'new') return `new ${member.includes('(') ? `(${member})` : member}(${list(args)})`;
    if (access === 'call')
      return self ? `${member}.call(${list([self, ...args])})` : `${member}(${list(args)})`;
    if (access === 'get') return self ? `Reflect.get(${reflected()}, ${value(self)})` : member;
    return self ? `Reflect.set(${reflected()}, ${assigned}, ${value(self)})` : `${member} = ${assigned}`;
  }

  function awaited(call: Call): string {
    if (call.wait !== 'callback') return `${call.wait ? 'await ' : ''}${invocation(call)}`;
    return `await new Promise((resolve) => { const done = (...args) => resolve(args); ${invocation(call)}; })`;
  }

  function assignment(id: number, expression: string, caught = false): string {
    const name = names.get(id);
    if (caught)
      return name
        ? `let ${name}; try { ${name} = ${expression}; } catch {}`
        : `try { ${expression}; } catch {}`;
    if (name) return `${dropped.has(id) ? 'let' : 'const'} ${name} = ${expression};`;
    return /^(\{|class\b)/.test(expression) ? `(${expression});` : `${expression};`;
  }

  function statement(step: Step): string {
    switch (step.op) {
      case 'call':
        return assignment(step.id, awaited(step), step.caught);
      case 'let':
        return assignment(step.id, value(step.value));
      case 'factory':
        return assignment(step.id, `await ${printMember('config.factories', step.name)}(addon)`);
      case 'detach':
        return `detach(${nameOf(step.target)});`;
      case 'resize':
        return `(${nameOf(step.target)}.buffer ?? ${nameOf(step.target)}).resize(${step.bytes});`;
      case 'drop':
        return `${nameOf(step.target)} = undefined;`;
      case 'gc':
        return 'await collect();';
      case 'stall':
        return 'stall();';
    }
  }

  const statements = program.steps.map(statement);
  return program.ending && names.size > 0
    ? [...statements, `globalThis.alive = [${[...names.values()].join(', ')}];`]
    : statements;
}
