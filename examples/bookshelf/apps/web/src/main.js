async function showBooks() {
  const response = await fetch('http://127.0.0.1:3000/books')
  const items = (await response.json()).map(({title, author}) =>
    Object.assign(document.createElement('li'), {textContent: `${title}, by ${author}`}),
  )
  document.querySelector('#books').replaceChildren(...items)
}

showBooks()
