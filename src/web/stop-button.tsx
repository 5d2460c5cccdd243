import type {VNode} from 'preact'
import {useRef, useState} from 'preact/hooks'
import {request} from './api.js'
import {Alert} from './parts.js'

interface Props {
  noun: 'run' | 'session'
  name: string
  query: Record<string, string>
}

export function StopButton({noun, name, query}: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const [isStopping, setStopping] = useState(false)
  const [error, setError] = useState<string>()
  const close = (): void => dialog.current?.close()
  const stop = (): void => {
    setStopping(true)
    setError(undefined)
    request('stop', query, 'POST')
      .then(close, ({message}: Error) => setError(message))
      .finally(() => setStopping(false))
  }
  return (
    <>
      <button type="button" class="stop" onClick={() => dialog.current?.showModal()}>
        Stop {noun}
      </button>
      <dialog ref={dialog} aria-label={`Stop ${name}?`}>
        <h2>Stop {name}?</h2>
        <p>
          Everything that this {noun} started is ended. Files stay as they are, and oma run:resume takes it up again.
        </p>
        {error && <Alert>{error}</Alert>}
        <footer>
          <button type="button" onClick={close}>
            {isStopping ? 'Close' : 'Keep running'}
          </button>
          <button type="button" class="danger" disabled={isStopping} onClick={stop}>
            {isStopping ? 'Stopping…' : 'Stop'}
          </button>
        </footer>
      </dialog>
    </>
  )
}
