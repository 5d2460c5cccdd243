const CAPACITY = 1000

/** A map that forgets its oldest entries, so that a reader stays small however long the run is. */
export class RecentMap<Value> extends Map<string, Value> {
  override set(key: string, value: Value): this {
    super.set(key, value)
    const [oldest] = this.keys()
    if (this.size > CAPACITY && oldest !== undefined) this.delete(oldest)
    return this
  }
}
