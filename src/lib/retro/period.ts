import {memoize} from '../base/memoize.js'
import type {Commit} from '../git/history.js'
import {areaOf, commitTypeOf, isTestPath, namesAiCoAuthor} from './classify.js'
import {dayOf, hourlyCounts, type WorkSessions, workSessionsOf} from './rhythm.js'

const HOTSPOTS = 10
const NO_AREA = '-'

/** Ratios and scores are whole percents. */
export interface GitMetrics {
  commits: number
  merges: number
  contributors: number
  filesChanged: number
  insertions: number
  deletions: number
  netLoc: number
  testLoc: number
  testRatio: number
  activeDays: number
  sessions: number
  deepSessions: number
  avgSessionMinutes: number
  locPerSessionHour: number
  peakHour: number | null
  focusScore: number
  focusArea: string
  streakDays: number
  aiAssistedCommits: number
}

export interface AuthorFigures extends Pick<GitMetrics, 'commits' | 'insertions' | 'deletions' | 'testRatio'> {
  topArea: string
}

export interface GitFigures {
  metrics: GitMetrics
  authors: Record<string, AuthorFigures>
  commitTypes: Record<string, number>
  hotspots: {file: string; count: number}[]
  workSessions: WorkSessions
  /** Commits in each hour of the local day. */
  hourly: number[]
}

/** Adds up the commits of a stretch of time without keeping them. They must come newest first. */
export class Period {
  private readonly total = new Work()
  private readonly workOf = new Map<string, Work>()
  private readonly types = new Counter()
  private readonly touches = new Counter()
  private readonly laterNames = new Map<string, string>()
  private readonly kindOf = memoize((path: string) => ({isTest: isTestPath(path), area: areaOf(path)}))
  private readonly times: number[] = []
  private merges = 0
  private aiAssistedCommits = 0

  add({author, authoredAt, subject, isMerge, coAuthors, files}: Commit): void {
    const own = this.workOf.get(author) ?? new Work()
    this.workOf.set(author, own)
    own.commits += 1
    this.total.commits += 1
    this.times.push(authoredAt)
    this.types.add(commitTypeOf(subject))
    if (isMerge) this.merges += 1
    if (namesAiCoAuthor(coAuthors)) this.aiAssistedCommits += 1
    for (const {path, from, lines} of files) {
      const name = this.laterNames.get(path) ?? path
      if (from) this.laterNames.set(from, name)
      this.touches.add(name)
      if (!lines) continue
      const kind = this.kindOf(path)
      own.addFile(kind, lines)
      this.total.addFile(kind, lines)
    }
  }

  figures(streakDays: number): GitFigures {
    const {commits, insertions, deletions, testRatio, topArea} = this.total.figures()
    const workSessions = workSessionsOf(this.times)
    const {deep, medium, micro, totalMinutes} = workSessions
    const sessions = deep + medium + micro
    const hourly = hourlyCounts(this.times)
    const areas = this.total.areas.ranked().map(([, count]) => count)
    const authors = [...this.workOf].sort(([, a], [, b]) => b.commits - a.commits)
    const touched = this.touches.ranked()
    return {
      metrics: {
        commits,
        merges: this.merges,
        contributors: authors.length,
        filesChanged: touched.length,
        insertions,
        deletions,
        netLoc: insertions - deletions,
        testLoc: this.total.testLines,
        testRatio,
        activeDays: new Set(this.times.map(dayOf)).size,
        sessions,
        deepSessions: deep,
        avgSessionMinutes: quotient(totalMinutes, sessions),
        locPerSessionHour: 50 * quotient((insertions + deletions) * 60, totalMinutes * 50),
        peakHour: commits > 0 ? hourly.indexOf(Math.max(...hourly)) : null,
        focusScore: quotient(100 * (areas[0] ?? 0), this.total.fileChanges),
        focusArea: topArea,
        streakDays,
        aiAssistedCommits: this.aiAssistedCommits,
      },
      authors: Object.fromEntries(authors.map(([name, work]) => [name, work.figures()])),
      commitTypes: Object.fromEntries(this.types.ranked()),
      hotspots: touched.slice(0, HOTSPOTS).map(([file, count]) => ({file, count})),
      workSessions,
      hourly,
    }
  }
}

class Work {
  commits = 0
  fileChanges = 0
  testLines = 0
  readonly areas = new Counter()
  private insertions = 0
  private deletions = 0

  addFile({isTest, area}: {isTest: boolean; area: string}, {added, removed}: {added: number; removed: number}): void {
    this.fileChanges += 1
    this.insertions += added
    this.deletions += removed
    if (isTest) this.testLines += added
    this.areas.add(area)
  }

  figures(): AuthorFigures {
    const {commits, insertions, deletions} = this
    const topArea = this.areas.ranked()[0]?.[0] ?? NO_AREA
    return {commits, insertions, deletions, testRatio: quotient(100 * this.testLines, insertions), topArea}
  }
}

class Counter {
  private readonly counts = new Map<string, number>()

  add(name: string): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1)
  }

  ranked(): [name: string, count: number][] {
    return [...this.counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
  }
}

function quotient(dividend: number, divisor: number): number {
  return divisor > 0 ? Math.round(dividend / divisor) : 0
}
