import {extname} from 'node:path'

const EXTENSIONS = {
  JavaScript: 'js jsx cjs mjs ts tsx cts mts vue svelte astro',
  Python: 'py',
  Go: 'go',
  Rust: 'rs',
  Dart: 'dart',
  JVM: 'java kt scala groovy',
  Ruby: 'rb',
  PHP: 'php',
  '.NET': 'cs fs vb',
  Elixir: 'ex exs',
  Swift: 'swift',
  'C and C++': 'c cc cpp cxx h hpp',
}

/** Languages that one test runner covers count as one. */
export type Language = keyof typeof EXTENSIONS

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) =>
    list.split(' ').map((extension) => [`.${extension}`, language as Language]),
  ),
)

export function languageOf(file: string): Language | undefined {
  return BY_EXTENSION.get(extname(file).toLowerCase())
}
