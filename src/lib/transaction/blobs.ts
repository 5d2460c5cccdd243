import {closeSync, fdatasyncSync, openSync} from 'node:fs'
import {type GitOptions, gitBytes} from '../git/git.js'
import {readRange} from './files.js'

/** Longer than any `<oid> blob <size>` line. */
const HEADER_BYTES = 128

/** Copies of blobs in one file, in the format of `git cat-file --batch`. Unlike objects, `git gc` cannot prune them. */
export class BlobFile {
  private readonly fd: number
  private readonly ranges = new Map<string, {start: number; length: number}>()

  private constructor(fd: number) {
    this.fd = fd
  }

  /** The copies are on the disk, and not only in its cache, when this returns. */
  static async write(path: string, oids: string[], cwd: string, options: GitOptions): Promise<BlobFile> {
    const file = new BlobFile(openSync(path, 'w+', 0o600))
    try {
      const input = oids.map((oid) => `${oid}\n`).join('')
      await gitBytes(cwd, ['cat-file', '--batch', '--buffer'], {...options, input, outputFd: file.fd})
      fdatasyncSync(file.fd)
      file.findRanges(oids)
      return file
    } catch (error) {
      file.close()
      throw error
    }
  }

  read(oid: string, take: (chunk: Buffer) => void): void {
    const {start, length} = this.ranges.get(oid) as {start: number; length: number}
    readRange(this.fd, start, length, take)
  }

  /** For a blob that is known to be short, such as a link's. */
  bytesOf(oid: string): Buffer {
    const chunks: Buffer[] = []
    this.read(oid, (chunk) => chunks.push(Buffer.from(chunk)))
    return Buffer.concat(chunks)
  }

  close(): void {
    closeSync(this.fd)
  }

  private findRanges(oids: string[]): void {
    let offset = 0
    for (const oid of oids) {
      let text = ''
      readRange(this.fd, offset, HEADER_BYTES, (chunk) => {
        text += chunk.toString('latin1')
      })
      const [header, size] = /^\w+ blob (\d+)\n/.exec(text) ?? []
      if (!header) throw new Error(`git has no blob ${oid}.`)
      this.ranges.set(oid, {start: offset + header.length, length: Number(size)})
      offset += header.length + Number(size) + 1
    }
  }
}
