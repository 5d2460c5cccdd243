const NEWLINE = 10

/** Cuts a stream into lines in bounded memory. A line longer than the limit is dropped. */
export class LineSplitter {
  droppedLines = 0
  private pieces: Buffer[] = []
  private pendingBytes = 0
  private readonly maxLineBytes: number

  constructor(maxLineBytes: number) {
    this.maxLineBytes = maxLineBytes
  }

  /** The lines that this chunk completes. One at a time, since a list of many short ones is costly to collect. */
  *push(chunk: Buffer): Generator<string> {
    const first = chunk.indexOf(NEWLINE)
    this.hold(first < 0 ? chunk : chunk.subarray(0, first))
    if (first < 0) return
    yield* this.take()
    const last = chunk.lastIndexOf(NEWLINE)
    this.hold(chunk.subarray(last + 1))
    const text = chunk.toString('utf8', first + 1, last + 1)
    for (let from = 0, to = text.indexOf('\n'); to >= 0; from = to + 1, to = text.indexOf('\n', from))
      yield text.slice(from, to)
  }

  /** The last line, when no newline ended it. */
  finish(): string[] {
    return this.pendingBytes > 0 ? this.take() : []
  }

  /** Keeps a copy, since the chunk's memory may be freed. */
  private hold(piece: Buffer): void {
    this.pendingBytes += piece.length
    if (this.pendingBytes > this.maxLineBytes) this.pieces = []
    else this.pieces.push(Buffer.from(piece))
  }

  private take(): string[] {
    const fits = this.pendingBytes <= this.maxLineBytes
    const lines = fits ? [Buffer.concat(this.pieces).toString()] : []
    if (!fits) this.droppedLines += 1
    this.pieces = []
    this.pendingBytes = 0
    return lines
  }
}

/** The last bytes of a stream, in a ring. */
export class Tail {
  private ring = Buffer.alloc(0)
  private written = 0
  private readonly capacity: number

  constructor(capacity: number) {
    this.capacity = capacity
  }

  get isCut(): boolean {
    return this.written > this.capacity
  }

  push(chunk: Buffer): void {
    const needed = Math.min(this.capacity, this.written + chunk.length)
    if (needed > this.ring.length) this.ring = Buffer.concat([this.ring], Math.min(this.capacity, needed * 2))
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.ring, this.written % this.capacity, from)
      from += copied
      this.written += copied
    }
  }

  text(): string {
    if (!this.isCut) return this.ring.toString('utf8', 0, this.written)
    const seam = this.written % this.capacity
    return Buffer.concat([this.ring.subarray(seam), this.ring.subarray(0, seam)]).toString()
  }
}
