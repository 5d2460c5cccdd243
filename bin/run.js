#!/usr/bin/env node
// From Node 22.8 on, which starts about a sixth faster with it. In oma's own folder, where no other user can write.
require('node:module').enableCompileCache?.(`${__dirname}/../node_modules/.cache/oma`)
require('../dist/main.cjs').main(process.argv.slice(2))
