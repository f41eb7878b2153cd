export default async function buildFixtures() {
  await import('../fixtures/build.mjs');
}
