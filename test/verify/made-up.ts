// Assembled from parts, so that no scanner takes this repository for a leak.
export const VALUE = ['h7Kq', '92Lm', 'Xw4z'].join('')
export const GITHUB_TOKEN = ['gh', 'p_', VALUE.repeat(3)].join('')
export const AWS_KEY = ['AK', 'IA', 'Q7K2M9XW4ZB3N5TD'].join('')
export const KEY_BODY = VALUE.repeat(5)
export const PRIVATE_KEY = ['-----BEGIN RSA PRIV', `ATE KEY-----\n${KEY_BODY}\n${KEY_BODY}\n-----END`].join('')
export const CONFLICT = `${'<'.repeat(7)} HEAD\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} topic\n`
