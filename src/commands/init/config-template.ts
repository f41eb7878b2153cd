export function configText(target: string, quiet: boolean): string {
  const quietLines = `  // Keeps scripts, messages and stacks out of the log and the step summary.
  quiet: true,
`;
  return `/** @type {import('binding-fuzz').Config} */
export default {
  target: ${/^[\w@./ -]*$/.test(target) ? `'${target}'` : JSON.stringify(target)},
${quiet ? quietLines : ''}  // Entries that must never be called:
  // skip: ['deleteEverything'],
  // Arguments that the fuzzer does not find by itself:
  // entries: { open: { samples: [['name', { create: true }]] } },
};
`;
}
