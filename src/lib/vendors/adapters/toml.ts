const LONE_SURROGATE = /\p{Surrogate}/gu

/** JSON's strings and lists are TOML's too, but for the DEL character and halves of surrogate pairs. */
export function tomlValue(value: string | number | boolean | readonly string[]): string {
  const json = JSON.stringify(value, (_, part) =>
    typeof part === 'string' ? part.replace(LONE_SURROGATE, '\ufffd') : part,
  )
  return json.replaceAll('\x7f', '\\u007f')
}
