import { basename } from 'node:path';
import type { RawFrame } from '../../protocol/exit-info.js';

/** Whether the frame lies in Node itself. */
export const isNode = ({ module }: RawFrame) =>
  module === process.execPath || /^(node(js)?$|libnode\.so)/.test(basename(module));
