import {isAbsolute, join} from 'node:path'
import type {UserPlace} from '../vendors/contract.js'

const IN_HOME = `.ssh .aws .azure .kube .oci .config/gcloud .config/gh .config/doctl .docker/config.json .netrc
  .git-credentials .vault-token .terraform.d/credentials.tfrc.json`.split(/\s+/)

/** Each names a file, a folder or a socket that gives access. */
const PATH_VARIABLES = `SSH_AUTH_SOCK AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE
  AZURE_CONFIG_DIR CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG GH_CONFIG_DIR`.split(/\s+/)

const SECRET_VARIABLES = `AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK
  AZURE_CLIENT_SECRET ARM_CLIENT_SECRET CLOUDSDK_AUTH_ACCESS_TOKEN GOOGLE_CREDENTIALS CLOUDFLARE_API_TOKEN
  DIGITALOCEAN_ACCESS_TOKEN VAULT_TOKEN GH_TOKEN GITHUB_TOKEN GITLAB_TOKEN`.split(/\s+/)

export const CREDENTIAL_VARIABLES = [...PATH_VARIABLES, ...SECRET_VARIABLES]

/** Where the user's SSH and cloud credentials can be. */
export function credentialPaths({env, home}: UserPlace): string[] {
  const named = PATH_VARIABLES.flatMap((name) => env[name]?.split(':') ?? []).filter((path) => isAbsolute(path))
  return [...IN_HOME.map((name) => join(home, name)), ...named]
}
