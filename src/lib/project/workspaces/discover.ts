import {join, posix} from 'node:path'
import {type Listing, listFolder} from '../../base/files.js'
import {type Declarations, readDeclarations} from './declarations.js'
import {GENERATED_FOLDERS, GROUPS, PLATFORM_SHELLS} from './layout.js'
import {hasMarker, MARKERS, type Marker} from './markers.js'
import {meaningsOf, NAME_WEIGHT, SIDELINE_WORDS, wordsOf} from './names.js'
import {type Profile, profileFolder} from './profile.js'

export interface Candidate extends Profile {
  declaredBy: Marker | undefined
}

export interface Discovery {
  candidates: Candidate[]
  /** The root manifest's name, which packages often repeat as a prefix. */
  projectName: string | undefined
  hasMemberList: boolean
}

interface Visit {
  profile: Profile
  listing: Listing
  /** The nearest package above, whose source code a folder without a manifest would be. */
  owner: Profile | undefined
}

const MAX_DEPTH = 4
const PROJECT_SIGN = /^(\.git|\.agents|readme.*)$/i

/**
 * The members that the markers list, plus what a short walk finds in conventional places:
 * a JavaScript workspace list says nothing of the Go server or the Flutter app beside it.
 */
export async function discover(root: string): Promise<Discovery> {
  const declarations = await readDeclarations(root)
  const hasMemberList = declarations.members.size > 0
  const visits = new Map<string, Visit>()

  async function walk(folder: string, owner: Profile | undefined): Promise<void> {
    if (visits.has(folder)) return
    const listing = listFolder(join(root, folder))
    if (isOtherRepository(folder, listing) && !declarations.members.has(folder)) return
    // A root marker may hold only settings, and then the root is a package like any other.
    const holdsPackages = folder === '.' ? hasMemberList : isNestedMonorepo(join(root, folder), listing)
    const visit = {profile: await profileFolder(root, folder, listing, holdsPackages), listing, owner}
    visits.set(folder, visit)
    const nextOwner = ownsSubfolders(visit.profile) ? visit.profile : owner
    for (const name of subfoldersToVisit(visit)) await walk(posix.join(folder, name), nextOwner)
  }

  await walk('.', undefined)
  for (const folder of declarations.members.keys()) await walk(folder, undefined)
  const candidates = [...visits.values()]
    .filter((visit) => isCandidate(visit, declarations))
    .map(({profile}) => ({...profile, declaredBy: declarations.members.get(profile.folder)}))
  return {candidates, projectName: visits.get('.')?.profile.name, hasMemberList}
}

function namesRole(name: string, atLeast: number): boolean {
  return meaningsOf(wordsOf(name)).some(({weight}) => weight >= atLeast)
}

function isNestedMonorepo(path: string, {files}: Listing): boolean {
  return MARKERS.some((marker) => files.includes(marker) && hasMarker(path, marker))
}

function isOtherRepository(folder: string, {folders}: Listing): boolean {
  return folder !== '.' && folders.includes('.git') && !namesRole(posix.basename(folder), NAME_WEIGHT.likely)
}

/** A root package.json with no framework is often only there for tooling. */
function ownsSubfolders({folder, kind, frameworks, hasOtherLanguage}: Profile): boolean {
  if (kind === 'folder' || kind === 'monorepo') return false
  return folder !== '.' || frameworks.length > 0 || hasOtherLanguage || kind === 'library'
}

function subfoldersToVisit({profile, listing}: Visit): string[] {
  const {folder, kind, frameworks} = profile
  if (folder.split('/').length >= MAX_DEPTH) return []
  const ownName = posix.basename(folder)
  const isGroup = kind === 'folder' && (GROUPS.has(ownName) || namesRole(ownName, NAME_WEIGHT.sure))
  // The home folder or /tmp can be the root too, and what lies in them is not one project.
  const isProjectRoot =
    folder === '.' &&
    (kind !== 'folder' || [...listing.files, ...listing.folders].some((name) => PROJECT_SIGN.test(name)))
  const visitsAll = isGroup || isProjectRoot || kind === 'monorepo'
  const hasShells = frameworks.some(({role}) => role === 'mobile')
  return listing.folders.filter((name) => {
    if (name.startsWith('.') || GENERATED_FOLDERS.has(name) || SIDELINE_WORDS.has(name)) return false
    if (hasShells && PLATFORM_SHELLS.has(name)) return false
    return visitsAll || (GROUPS.has(name) && kind === 'folder') || namesRole(name, NAME_WEIGHT.faint)
  })
}

function isCandidate({profile, owner}: Visit, {members, excludes}: Declarations): boolean {
  const {folder, kind, frameworks, hasOtherLanguage} = profile
  if (folder === '.') return frameworks.length > 0
  if (members.has(folder)) return true
  // A `!` pattern is also how a Python service is kept away from the JavaScript package manager.
  if (excludes(folder) && !hasOtherLanguage) return false
  if (kind !== 'folder') return true
  if (owner) return /^(backend|frontend|mobile)$/.test(folder)
  const isSourceFolder = /(^|\/)src\/(?!(backend|frontend|mobile)$)/.test(folder)
  return !isSourceFolder && namesRole(posix.basename(folder), NAME_WEIGHT.likely)
}
