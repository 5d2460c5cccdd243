const MAX_LETTERS = 100

/** A name as it is compared and used in file names: "Code Reviewer" and "code_reviewer" give `code-reviewer`. */
export function slugOf(name: string): string {
  const joined = name
    .normalize('NFC')
    .toLowerCase()
    // C, C++ and C# are different agents.
    .replace(/(?<=[a-z])\+\+/g, 'pp')
    .replace(/(?<=\b[a-z])#/g, 'sharp')
    .replace(/[^\p{L}\p{M}\p{N}.]+|\.{2,}/gu, '-')
  return joined.slice(0, MAX_LETTERS).replace(/^[-.\p{M}]+|[-.]+$/gu, '')
}
