import {wordSet} from './names.js'

export const GENERATED_FOLDERS = wordSet(`node_modules bower_components vendor third_party dist build out target obj
  coverage tmp venv __pycache__ Pods DerivedData _build deps`)

export const APP_GROUPS = wordSet('apps applications services microservices servers')
export const LIBRARY_GROUPS = wordSet('libs lib libraries shared common sdk sdks')

/** Folders that hold packages, as opposed to being one. */
export const GROUPS = new Set([
  ...APP_GROUPS,
  ...wordSet(`app packages pkgs projects modules crates src source sources code clients platform products workspaces
    js javascript ts typescript node python py go golang rust java kotlin dotnet ruby php`),
])

/** What a cross-platform app generates for each target. They belong to that app. */
export const PLATFORM_SHELLS = wordSet('android ios macos windows linux app')
