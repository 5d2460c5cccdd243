/** Calls `work` for each item, `jobs` at a time, and returns the results in the items' order. */
export async function inParallel(items, jobs, work) {
  const results = []
  const queue = items.entries()
  const takeTurns = async () => {
    for (const [index, item] of queue) results[index] = await work(item)
  }
  await Promise.all(Array.from({length: jobs}, takeTurns))
  return results
}
