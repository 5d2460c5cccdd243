// npm prepares a git URL with an install inside its temporary clone. Under `--global` that install is global too, and
// replaces the package's folder by a link to the clone. npm would unpack through the link, delete the clone, and
// report success. So the link becomes an empty folder again.
// It also wipes any dependency already unpacked there, which is why package.json has `bundleDependencies`.
import {existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync} from 'node:fs'
import {dirname, join} from 'node:path'

const {npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: gitUrl} = process.env

// Without a git URL the link is wanted: `npm link` made it.
if (gitUrl && prefix && name) {
  const folder = join(prefix, 'lib/node_modules', name)
  const clone = dirname(import.meta.dirname)
  if (existsSync(folder) && lstatSync(folder).isSymbolicLink() && realpathSync(folder) === clone) {
    unlinkSync(folder)
    mkdirSync(folder)
  }
}
