import {createHmac, timingSafeEqual} from 'node:crypto'

/** `place` is where a value is meant to be read, so that it is worthless anywhere else. */
export class Signer {
  readonly #secret: string

  constructor(secret: string) {
    this.#secret = secret
  }

  seal(place: string, value: unknown): string {
    const json = JSON.stringify(value)
    return `${this.signatureOf(place, json)}.${json}`
  }

  /** Undefined for anything that was not sealed for this place. Nothing is parsed before that is known. */
  open<T>(place: string, sealed: unknown): T | undefined {
    if (typeof sealed !== 'string') return undefined
    const json = sealed.slice(sealed.indexOf('.') + 1)
    const given = Buffer.from(sealed.slice(0, sealed.indexOf('.')))
    const expected = Buffer.from(this.signatureOf(place, json))
    return given.length === expected.length && timingSafeEqual(given, expected) ? JSON.parse(json) : undefined
  }

  signatureOf(place: string, text: string): string {
    return createHmac('sha256', this.#secret).update(JSON.stringify(place)).update(text).digest('hex')
  }
}
