/** opencode knows a model only as `provider/model`, and users name their own providers. */
export function servesModel(model: string): boolean {
  return /^[\w.-]+\/\S+$/.test(model)
}
