// Reads what native/crash/record.cc writes. The addon may have damaged it, so what does not parse is left out.
import { constants } from 'node:os';
import type { CrashRecord, RawFrame } from '../protocol/exit-info.js';

const FAULT = /^fault (\d+) (-?\d+) (\d+) (\d+) ([01]) (read|write|execute|-)$/;
const FRAME = /^frame (\d{1,15}) (\d{1,15}) (.*)$/;
const FACT = /^fact (\w+) (.*)$/;

export const signalName = (number: number): string | undefined =>
  Object.entries(constants.signals).find(([, value]) => value === number)?.[0];

/** In the order of writing. An `exit()` has the signal `exit`, and a sample of a stuck thread SIGXCPU. */
export function parseCrashRecords(text: string): CrashRecord[] {
  const records: CrashRecord[] = [];
  let stack: RawFrame[] = [];
  for (const line of text.split('\n').slice(0, -1)) {
    const record = records.at(-1);
    const [, signal, code, address, stackPointer, main, access] = FAULT.exec(line) ?? [];
    const [, offset, start, module] = FRAME.exec(line) ?? [];
    const [, fact, value] = FACT.exec(line) ?? [];
    if (signal !== undefined) {
      records.push({
        signal: signalName(Number(signal)) ?? 'exit',
        code: Number(code),
        address: BigInt(address!),
        ...(access !== '-' && { access: access as CrashRecord['access'] }),
        stackPointer: BigInt(stackPointer!),
        mainThread: main === '1',
        frames: (stack = []),
        facts: {},
        stacks: {},
      });
    } else if (module !== undefined) {
      stack.push({ module, offset: Number(offset), ...(start !== '0' && { start: Number(start) }) });
    } else if (record && fact !== undefined) record.facts![fact] = value!;
    else if (record && /^stack [\w ]+$/.test(line)) record.stacks![line.slice('stack '.length)] = stack = [];
  }
  return records;
}
