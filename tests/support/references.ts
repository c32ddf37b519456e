/**
 * Whether a test that needs something outside the repository must be skipped. Says so when it must;
 * with WARPWATCH_TEST_NO_SKIPS set, as in CI, a missing reference is a failure.
 */
export function lacks(present: boolean, reference: string, howToGet: string): boolean {
  if (present) return false;
  const notice = `${reference} is missing. To get it: ${howToGet}`;
  if (process.env.WARPWATCH_TEST_NO_SKIPS) throw new Error(notice);
  process.stderr.write(`Skipping tests: ${notice}\n`);
  return true;
}
