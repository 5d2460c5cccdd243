/** Where a command is at work, and what is plugged in. */
export interface Project {
  root: string
  plugins: Plugins
}

export interface Plugins {
  /** The folders of the installed plugins. */
  roots: string[]
}
