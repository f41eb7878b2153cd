export function add(left: number, right: number): number;
export function pageCount(options: { rows: number; layout: { rowsPerPage: number } }): number;
export function parsePort(text: string): number;

/** @deprecated The addon sets itself up when it is loaded. */
export function init(): void;

export class Cursor {
  next(): number;
  close(): void;
}
