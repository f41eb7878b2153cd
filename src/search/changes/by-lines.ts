// Finds the code of source lines in a binary's debug information.
import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { groupBy } from '../../report/digest.js';
import { readManyLines } from '../../report/symbolize/many-lines.js';
import { findProgram, findTools, TOOL_ENVIRONMENT } from '../../report/symbolize/tools.js';
import type { ChangedFile } from './diff.js';

/** For each line of a file that has code, addresses within that code. */
export type LineTable = Map<number, number[]>;

interface Row {
  name: string;
  line: number;
  address: number;
}

const PATIENCE_MS = 30_000;
const ROW = /^(\S.*?) +(\d+) +(0x[\da-f]+)\b/;

/** The table of a large binary has millions of rows, so they are filtered as they come. */
async function rowsOf(binary: string, isWanted: (name: string, line: number) => boolean): Promise<Row[]> {
  const tool = findProgram(['readelf']);
  if (!tool) return [];
  const child = spawn(tool, ['--wide', '--debug-dump=decodedline', binary], {
    env: TOOL_ENVIRONMENT,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: PATIENCE_MS,
  });
  const rows: Row[] = [];
  for await (const text of createInterface(child.stdout)) {
    const [, file = '', line, address] = ROW.exec(text) ?? [];
    const row = { name: basename(file), line: Number(line), address: Number(address) };
    if (isWanted(row.name, row.line)) rows.push(row);
  }
  return rows;
}

/** How many of their last parts two paths share. The binary may have been built in another folder. */
function sharedEnding(one: string, other: string): number {
  const [ones, others] = [one.split('/').reverse(), other.split('/').reverse()];
  const differs = ones.findIndex((part, at) => part !== others[at]);
  return differs < 0 ? ones.length : differs;
}

/** `mod.rs` alone proves nothing, so a file in a folder must agree in that folder too, unless the binary names none. */
const isSameFile = ({ path, name }: ChangedFile, compiled: string) =>
  sharedEnding(path, compiled) >= Math.min(2, name.split('/').length, compiled.split('/').length);

/** The tables of the `wanted` lines of each file. A file that has none of them in the binary is left out. */
export async function lineTablesOf(
  binary: string,
  wanted: Map<ChangedFile, Set<number>>,
): Promise<Map<ChangedFile, LineTable>> {
  const byName = groupBy([...wanted.keys()], ({ name }) => basename(name));
  const filesOf = (name: string, line: number) =>
    byName.get(name)?.filter((file) => wanted.get(file)!.has(line)) ?? [];
  const rows = await rowsOf(binary, (name, line) => filesOf(name, line).length > 0);

  // The rows have no folders. The symbolizer has.
  const { symbolizer } = findTools();
  const addresses = rows.map(({ address }) => address);
  const places =
    symbolizer && rows.length > 0 ? await readManyLines(symbolizer, binary, addresses, PATIENCE_MS) : [];
  const tables = new Map<ChangedFile, LineTable>();
  rows.forEach(({ name, line, address }, at) => {
    const namesakes = (places[at] ?? []).filter(({ file }) => basename(file) === name);
    for (const file of filesOf(name, line)) {
      if (namesakes.length > 0 && !namesakes.some((place) => isSameFile(file, place.file))) continue;
      const table = tables.get(file) ?? new Map<number, number[]>();
      tables.set(file, table.set(line, [...(table.get(line) ?? []), address]));
    }
  });
  return tables;
}
