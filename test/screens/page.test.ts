import {join} from 'node:path'
import {expect} from 'chai'
import {appendEvents, startServer, startWaitingRun, storeRun} from '../dashboard/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {launchChromium} from './browser.js'
import {storeSample} from './sample.js'

describe('the page in Chromium', function () {
  this.timeout(90_000)
  useSandbox()
  let browser
  let page
  let faults

  before(async () => {
    browser = await launchChromium()
  })
  after(() => browser?.close())
  afterEach(() => page?.context().close())

  async function open(options = {}) {
    const server = await startServer()
    page = await (await browser.newContext({reducedMotion: 'reduce', ...options})).newPage()
    page.setDefaultTimeout(20_000)
    faults = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()))
    page.on('request', (request) => {
      if (!request.url().startsWith(server.url.origin) || request.headers().referer?.includes(server.token))
        faults.push(request.url())
    })
    await page.goto(server.url.href)
    return server
  }
  const shows = (selector, hasText) => page.locator(selector, {hasText}).first().waitFor()
  const openTab = (name) => page.getByRole('tab', {name}).click()

  it('follows a run from its start to its answer, diff and usage', async () => {
    box.commitAll()
    await open()
    await shows('h1', 'No runs yet')
    await startWaitingRun()
    await shows('.transcript', 'node -p')
    await openTab('Answer')
    box.release('go')
    await shows('.answer', 'Second line.')
    await openTab('Diff')
    await shows('.line.added', 'export const ok = true')
    await openTab('Usage')
    await shows('.tile', /Input tokens\d/)
    expect(page.url()).not.to.include('token')
    await page.reload()
    await shows('.tile', 'Cost')
    expect(faults).to.eql([])
  })

  it('stops a run only once that is confirmed', async () => {
    const {ended} = await startWaitingRun()
    await open()
    await page.getByRole('button', {name: 'Stop run'}).press('Enter')
    await page.keyboard.press('Enter')
    expect((await box.json(['run:list'])).runs[0].status).to.equal('running')
    await page.getByRole('button', {name: 'Stop run'}).click()
    await page.getByRole('button', {name: 'Stop', exact: true}).click()
    await shows('.pill', 'stopped')
    expect([(await ended).status, box.survivors()]).to.eql(['stopped', []])
  })

  it("shows agents' text as text", async () => {
    const text = '<img class=planted src=x onerror="document.title=1"><b class=planted>bold'
    storeRun('<b class=planted>/api', {
      answer: text,
      worker: text,
      changes: {files: 1, added: 1, removed: 0},
      checks: [{name: text, status: 'fail', message: text, output: text, findings: [], attempt: 1}],
      events: [{type: 'text', text}],
    })
    box.write({'.agents/results/<b class=planted>/api.diff': `diff --git a/x b/x\n@@ -0,0 +1 @@\n+${text}\n`})
    await open()
    for (const [tab, selector] of Object.entries({
      Transcript: '.entry',
      Answer: '.answer',
      Checks: '.check',
      Diff: '.line',
      Usage: '.pairs',
    })) {
      await openTab(tab)
      await shows(selector, text)
      expect(await page.locator('.planted').count(), tab).to.equal(0)
    }
    expect(faults).to.eql([])
  })

  it('keeps to the end of a transcript, unless it is scrolled back', async () => {
    const lines = (name) => Array.from({length: 80}, (_, index) => ({type: 'text', text: `${name} ${index}`}))
    const scrollTop = () => page.getByRole('tabpanel').evaluate((panel) => panel.scrollTop)
    storeRun('s/api', {status: 'running', events: lines('first')})
    await open()
    await shows('.entry', 'first 79')
    const before = await scrollTop()
    appendEvents('s/api', lines('second'))
    await shows('.entry', 'second 79')
    expect(await scrollTop()).to.be.above(before)
    await page.getByRole('tabpanel').evaluate((panel) => panel.scrollTo(0, 0))
    appendEvents(
      's/api',
      ['in ', 'pieces'].map((text) => ({type: 'text', text, partial: true})),
    )
    await shows('.entry', 'in pieces')
    expect([await scrollTop(), await page.locator('.entry').count()]).to.eql([0, 161])
  })

  it('keeps the last 1,000 entries of a transcript, and says where the rest is', async () => {
    const events = Array.from({length: 1000}, (_, index) => ({type: 'text', text: `line ${index}`}))
    const said = () => page.locator('.entry .said').allTextContents()
    storeRun('s/api', {status: 'running', events})
    await open()
    await shows('.entry', 'line 999')
    expect(await said()).to.have.length(1000)
    expect(await page.getByRole('log').textContent()).not.to.include('left out')
    appendEvents('s/api', [{type: 'text', text: 'one more'}])
    await shows('.entry', 'one more')
    expect(await said()).to.eql([...events.slice(1).map(({text}) => text), 'one more'])
    await shows('.transcript', 'Earlier output is left out. See: oma run:logs s/api')
  })

  it('is usable by keyboard, and draws dependencies', async () => {
    storeSample()
    await open()
    await shows('.panel h2', 'page')
    expect(await page.locator('path.need').count()).to.equal(6)
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key)
    }
    await press('Tab', 'Tab', 'Tab', 'Tab', 'ArrowUp')
    await shows('.panel h2', 'api')
    await press('Tab', 'ArrowRight')
    await shows('.answer', 'newest first')
    await page.getByRole('searchbox').fill('flaky')
    await eventually(async () => (await page.locator('.sessions a').count()) === 1)
    await press('Tab', 'Enter')
    await shows('h1', 'flaky-login-test')
  })

  it('says when it has no token, or no server', async () => {
    storeRun('private/api')
    const {url, child} = await open()
    await shows('h1', 'private')
    const stranger = await page.context().newPage()
    await stranger.goto(url.origin)
    expect(await stranger.getByRole('alert').textContent()).to.include('token is missing or wrong')
    expect(await stranger.content()).not.to.include('private')
    child.kill('SIGTERM')
    await shows('.alert', 'does not answer')
  })

  for (const [name, width, height, colorScheme, background] of [
    ['desktop-light', 1360, 860, 'light', 'rgb(245, 246, 248)'],
    ['desktop-dark', 1360, 860, 'dark', 'rgb(14, 17, 22)'],
    ['phone', 375, 1000, 'light', 'rgb(245, 246, 248)'],
  ]) {
    it(`fits: ${name}`, async () => {
      storeSample()
      await open({viewport: {width, height}, colorScheme, deviceScaleFactor: 1.5})
      for (const [task, tab, selector] of [
        ['page', 'Transcript', '.entry'],
        ['page', 'Checks', '.check'],
        ['api', 'Diff', '.line'],
        ['api', 'Usage', '.tile'],
      ]) {
        await page.locator(`a.row[href*="task=${task}"]`).click()
        await shows('.panel h2', task)
        await openTab(tab)
        await shows(selector)
        const overflows = (boxes) => boxes.some((element) => element.scrollWidth > element.clientWidth)
        expect(await page.locator('html, main, .tabs, .tab-panel').evaluateAll(overflows), tab).to.equal(false)
        if (process.env.SCREENSHOTS) await page.screenshot({path: join(process.env.SCREENSHOTS, `${name}-${tab}.png`)})
      }
      expect(await page.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor)).to.equal(background)
      expect(faults).to.eql([])
    })
  }
})
