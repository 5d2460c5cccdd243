export const books = [
  {title: 'Emma', author: 'Jane Austen'},
  {title: 'Frankenstein', author: 'Mary Shelley'},
  {title: 'Middlemarch', author: 'George Eliot'},
  {title: 'Persuasion', author: 'Jane Austen'},
]
