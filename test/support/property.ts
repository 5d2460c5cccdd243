import fc from 'fast-check'

/** Seeded, so that a failure can be repeated. */
export function forAll(...arbitrariesAndCheck) {
  return fc.assert(
    fc.asyncProperty(
      ...arbitrariesAndCheck.slice(0, -1),
      async (...values) => void (await arbitrariesAndCheck.at(-1)(...values)),
    ),
    {seed: 20270102, numRuns: 200},
  )
}
