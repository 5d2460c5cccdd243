import {type Fields, fieldsOf} from '../../base/fields.js'
import type {Usage, VendorEvent} from '../contract.js'
import {addUsage, NO_USAGE, sumOfKnown, usageSince} from '../usage.js'
import {briefOf, countOf, listOf} from './json.js'
import {RecentMap} from './recent.js'

/** Token totals of a message stream: added up from messages while it runs, then taken from its result. */
export class MessageUsage {
  private total = NO_USAGE
  private readonly counted = new RecentMap<true>()

  constructor(
    private readonly inputIncludesCache: boolean,
    private readonly earlier: Usage,
  ) {}

  /** A reply with several content blocks comes as several messages, each with the same id and usage. */
  addMessage(message: Fields): VendorEvent[] {
    const id = briefOf(message.id)
    const usage = this.tokensOf(fieldsOf(message.usage))
    if (!usage.inputTokens || this.counted.has(id)) return []
    this.counted.set(id, true)
    this.total = addUsage(this.total, usage)
    return [{type: 'usage', usage: this.total}]
  }

  /** `modelUsage` and the cost are running totals with sub-agents in them; `usage` may be just the last turn's. */
  takeResult(result: Fields): VendorEvent[] {
    const models = listOf(Object.values(fieldsOf(result.modelUsage))).map(tokensOfModel)
    const tokens = models.length > 0 ? models.reduce(addUsage) : this.tokensOf(fieldsOf(result.usage))
    const own = usageSince({...tokens, costUsd: countOf(result.total_cost_usd)}, this.earlier)
    // Vendors write 0 when they do not know the price, and after some failures for the tokens too.
    const known = (own.inputTokens ?? 0) >= (this.total.inputTokens ?? 0) ? own : this.total
    this.total = {...known, costUsd: own.costUsd || this.total.costUsd}
    return [{type: 'usage', usage: this.total}]
  }

  private tokensOf(usage: Fields): Usage {
    const input = countOf(usage.input_tokens)
    const cachedTokens = countOf(usage.cache_read_input_tokens)
    return {
      inputTokens: this.inputIncludesCache
        ? input
        : sumOfKnown(input, cachedTokens, countOf(usage.cache_creation_input_tokens)),
      cachedTokens,
      outputTokens: countOf(usage.output_tokens),
      costUsd: null,
    }
  }
}

function tokensOfModel(usage: Fields): Usage {
  const cachedTokens = countOf(usage.cacheReadInputTokens)
  return {
    inputTokens: sumOfKnown(countOf(usage.inputTokens), cachedTokens, countOf(usage.cacheCreationInputTokens)),
    cachedTokens,
    outputTokens: countOf(usage.outputTokens),
    costUsd: null,
  }
}
