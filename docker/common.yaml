# What compose.yaml and compose.gateway.yaml share. It is not run on its own.
services:
  unattended:
    restart: unless-stopped
    logging:
      driver: local # rotates
    security_opt: ["no-new-privileges:true"]

  confined:
    extends: unattended
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    environment:
      TZ: ${TZ:-UTC}
    stop_grace_period: 30s # the gateway takes up to 27 s to let an episode end

  configured:
    extends: confined
    environment:
      GATEWAY_TOKEN_FILE: /run/secrets/gateway_token
      NEO4J_PASSWORD_FILE: /run/secrets/neo4j_password
    secrets: [gateway_token, neo4j_password]

  gateway:
    extends: configured
    build: {context: .., dockerfile: docker/Dockerfile, target: gateway}
    env_file: .env # no other container gets it, since it may hold the keys of PROVIDERS_FILE
    # These outrank .env, and an empty one counts as unset.
    environment:
      GATEWAY_HOST: 0.0.0.0
      GATEWAY_PORT: "8644"
      GATEWAY_STATE_DIR: /state/graphiti-gateway
      GATEWAY_TOKEN: ""
      NEO4J_PASSWORD: ""
      PROVIDER_API_KEY: ""
      PROVIDER_API_KEY_FILE: /run/secrets/provider_api_key
      OPENROUTER_API_KEY: ${PROVIDERS_FILE:+${OPENROUTER_API_KEY:-}}
      PROVIDERS_FILE: ${PROVIDERS_FILE:+/config/providers.toml}
    secrets: [provider_api_key]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8644}:8644"]
    volumes:
      - gateway-state:/state
      - type: bind
        source: ${PROVIDERS_FILE:-/dev/null}
        target: /config/providers.toml
        read_only: true
        bind: {create_host_path: false}
