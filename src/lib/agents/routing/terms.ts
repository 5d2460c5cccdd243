import {stemmer} from 'stemmer'
import {memoize} from '../../base/memoize.js'
import {fold, UNSPACED_SCRIPTS} from './fold.js'
import {CHINESE_STOP_WORDS, ENGLISH_BY_CHINESE, GENERIC_WORDS, STOP_WORDS, USUAL_FORMS} from './vocabulary.js'

export interface Term {
  /** What is compared: "reviews", "reviewing" and 审查 share a key. */
  key: string
  /** What is shown. */
  word: string
  /** How much a match says, up to 1 for a whole word with a subject of its own. */
  weight: number
}

export const GENERIC_WEIGHT = 0.2
/** A pair of characters may be half a word, or lie across two. */
const PAIR_WEIGHT = 0.75

/** Hiragana is left out: it is mostly grammar. The bound keeps the segmenter, which is quadratic, quick. */
const RUN = new RegExp(
  String.raw`([\p{sc=Han}\p{sc=Hangul}]+)|([\p{sc=Katakana}ー\p{sc=Thai}]{1,200})|` +
    String.raw`(?:(?![${UNSPACED_SCRIPTS}])[\p{L}\p{M}\p{N}]){1,60}(?:\+\+|#)?`,
  'gu',
)
const KNOWN_CHINESE = new RegExp(
  `(${[...ENGLISH_BY_CHINESE.keys(), ...CHINESE_STOP_WORDS].sort((a, b) => b.length - a.length).join('|')})`,
)
const stopWords = new Set([...STOP_WORDS, ...CHINESE_STOP_WORDS])
const keyOf = memoize((word: string) => stemmer(ENGLISH_BY_CHINESE.get(word) ?? USUAL_FORMS.get(word) ?? word))
const genericKeys = new Set(GENERIC_WORDS.map(keyOf))
const segmenterFor = memoize((granularity: 'word') => new Intl.Segmenter('en', {granularity}))

/** The words of a text that say something, in any script. */
export function termsOf(text: string): Term[] {
  const joined = fold(text).replace(/\b(front|back)[ -]end\b/g, '$1end')
  return [...joined.matchAll(RUN)].flatMap(([run, syllables, unspaced]) => {
    if (syllables) return run.split(KNOWN_CHINESE).flatMap(knownWordOrPairs)
    if (unspaced) return [...segmenterFor('word').segment(run)].flatMap(({segment}) => wholeWord(segment))
    return wholeWord(run)
  })
}

function wholeWord(word: string): Term[] {
  if (word.length < 2 || stopWords.has(word) || /^\d+$/.test(word)) return []
  const key = keyOf(word)
  return [{key, word, weight: genericKeys.has(key) ? GENERIC_WEIGHT : 1}]
}

/** Pairs rather than the segmenter, which cuts a technical word differently from one sentence to the next. */
function knownWordOrPairs(piece: string): Term[] {
  if (stopWords.has(piece) || ENGLISH_BY_CHINESE.has(piece)) return wholeWord(piece)
  const characters = [...piece]
  return characters.slice(1).map((second, index) => {
    const pair = `${characters[index]}${second}`
    return {key: pair, word: pair, weight: characters.length === 2 ? 1 : PAIR_WEIGHT}
  })
}
