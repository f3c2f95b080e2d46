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
    stop_grace_period: 30s # the gateway takes up to 27 s to let an episode end

  configured:
    extends: confined
    env_file: .env
    # These outrank .env, and an empty one counts as unset: secrets come from files alone.
    environment:
      PROVIDER_API_KEY: ""
      OPENROUTER_API_KEY: ""
      GATEWAY_TOKEN: ""
      NEO4J_PASSWORD: ""
      GATEWAY_TOKEN_FILE: /run/secrets/gateway_token
      NEO4J_PASSWORD_FILE: /run/secrets/neo4j_password
    secrets: [gateway_token, neo4j_password]

  gateway:
    extends: configured
    build: {context: .., dockerfile: docker/Dockerfile, target: gateway}
    environment:
      GATEWAY_HOST: 0.0.0.0
      GATEWAY_PORT: "8644"
      GATEWAY_STATE_DIR: /state/graphiti-gateway
      PROVIDER_API_KEY_FILE: /run/secrets/provider_api_key
    secrets: [provider_api_key]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8644}:8644"]
    volumes: ["gateway-state:/state"]
