# The language of notes.md. Add your own conventions there: "oma update" keeps this folder.
language: node
