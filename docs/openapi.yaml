openapi: 3.1.0
info:
  title: graphiti-gateway
  version: 0.3.0
  description: |
    The gateway's own routes. Those in PASS_ROUTES are Graphiti's, and are not listed.

    The bundled service's own POST /search takes query, group_id or group_ids, and limit or max_facts,
    and answers {"facts": [{"uuid", "fact", "valid_at", "invalid_at", "notes"}]}.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8644
security:
  - token: []
  - {}

paths:
  /v1/chat/completions:
    post:
      summary: A chat call in OpenAI's format, sent when the limit allows
      description: >-
        Streamed or not. A stream that fails after its first event ends with an event that holds the
        error. While an episode runs, every failure is answered with 503. A reply names its class in
        x-gateway-outcome.
      requestBody: &provider-request
        required: true
        content:
          application/json:
            schema: {type: object}
      responses: &provider-responses
        "200":
          description: The provider's reply
          headers:
            x-gateway-outcome: {schema: {const: ok}}
            x-gateway-provider: {schema: {type: string}}
            x-gateway-load:
              description: >-
                For lean extraction, the share of its output budget or of the time limit that the
                answer took, whichever is more.
              schema: {type: number}
          content:
            application/json: {schema: {}}
            text/event-stream: {schema: {}}
        default: &failure {$ref: "#/components/responses/Failure"}
  /v1/responses:
    post:
      summary: The same for the Responses API
      requestBody: *provider-request
      responses: *provider-responses
  /v1/embeddings:
    post:
      summary: Embeddings, which cost no chat slot
      requestBody: *provider-request
      responses: *provider-responses
  /v1/models:
    get:
      summary: The provider's models
      responses: *provider-responses

  /episodes:
    post:
      summary: Forward an episode to Graphiti, and prove it in Neo4j
      description: >-
        If Graphiti calls the provider directly, the gateway still finds a 429, 402 or 401 inside its
        500, and /health warns of the bypass.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The episode's identity. Without it, that is a hash of the body. The same key with another body is 422.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: &episode
              type: object
              description: Forwarded unchanged. The bundled service needs content and reference_time too.
              required: [name]
              properties:
                name: &term {type: string, minLength: 1, maxLength: 2000}
                content: {type: string}
                source_description: {type: string}
                reference_time: {type: string, format: date-time}
                group_id: {type: string}
      responses:
        "201":
          description: Landed
          content: &landing
            application/json:
              schema:
                type: object
                description: Graphiti's own fields, and these
                required: [episode_uuid, duplicate, degraded, provider_calls, replayed_calls]
                properties:
                  episode_uuid: {type: string, description: "The node, as seen in Neo4j"}
                  duplicate: {type: boolean, description: "It was there already, or another post of it was running"}
                  degraded: {type: boolean, description: "A call failed or was of no use, and it was stored all the same"}
                  provider_calls: {type: integer, description: What this attempt bought. A failure has these counts too}
                  replayed_calls: {type: integer, description: What the journal answered}
                  provider_tokens: {type: integer}
        "200": {description: Already there, content: *landing}
        default: *failure
  /episodes/batch:
    post:
      summary: Several episodes, each with its own identity, proof and result
      description: |
        An episode's identity is that of a single post whose Idempotency-Key is the SHA-256 of its body,
        as Python's json.dumps(body, sort_keys=True) writes it.

        - The batch's cost is shared among its results. Failed calls go to the episodes at fault.
        - If several fail together, by a timeout or a crash, none is blamed: they get busy with the
          cause batch, and should be sent singly.
        - Unless /health says batches, they are forwarded one by one, up to the first global failure.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [episodes]
              properties: {episodes: {type: array, maxItems: 64, items: *episode}}
      responses:
        "200":
          description: In their order, what POST /episodes would have answered, with its status
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties: {results: {type: array, items: {type: object, required: [status]}}}
        default: *failure
  /episodes/check:
    get:
      summary: Find episodes by name, import_key, youtube_id, or relative_path with content_hash
      description: >-
        The importer's markers (tokens) match whole. In an episode without them, a bare key, hash or
        video id in the name or description matches too.
      parameters:
        - {name: name, in: query, schema: *term}
        - {name: import_key, in: query, schema: *term}
        - {name: youtube_id, in: query, schema: *term}
        - {name: relative_path, in: query, schema: *term}
        - {name: content_hash, in: query, schema: *term}
        - &group {name: group_id, in: query, schema: {type: string}}
        - {name: with_content, in: query, description: Adds content and reference_time, schema: {type: boolean}}
      responses: &matches
        "200":
          description: The matches, oldest first
          content:
            application/json:
              schema:
                type: object
                required: [count, episodes]
                properties:
                  count: {type: integer}
                  episodes:
                    type: array
                    items:
                      type: object
                      required: [uuid, name, group_id, source_description, created_at, tokens]
                      properties:
                        uuid: {type: string}
                        name: {type: string}
                        group_id: &text-or-null {type: [string, "null"]}
                        source_description: {type: string}
                        created_at: *text-or-null
                        tokens: {type: object, additionalProperties: {type: string}}
        default: *failure
    post:
      summary: The same, with the terms in the body
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: *term
                import_key: *term
                youtube_id: *term
                relative_path: *term
                content_hash: *term
                group_id: *text-or-null
                with_content: {type: boolean}
      responses: *matches
  /episodes/count:
    get:
      summary: Count the Episodic nodes
      parameters: [*group]
      responses:
        "200":
          description: The count
          content:
            application/json:
              schema: {type: object, required: [count], properties: {count: {type: integer}}}
        default: *failure
  /episodes/{uuid}:
    delete:
      summary: Have Graphiti remove an episode, and check that it is gone. Its reply's fields are passed on
      description: The bundled service removes it as /forget does. Another service may make LLM calls.
      parameters:
        - {name: uuid, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Neo4j does not hold it; removed is false if it never did
          content:
            application/json:
              schema:
                type: object
                required: [removed, provider_calls]
                properties: {removed: {type: boolean}, provider_calls: {type: integer}}
        default: *failure
  /forget:
    post:
      summary: Remove a note's episodes and documents in one transaction, with no LLM call
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                episode_uuids: &texts {type: array, items: {type: string}}
                versions:
                  type: array
                  description: Every episode with one of these import keys goes too
                  items:
                    type: object
                    required: [import_key, group_id]
                    properties:
                      import_key: *term
                      group_id: {type: string}
                      staying_parts:
                        type: array
                        items: {type: string}
                        description: The labels of parts whose cached extraction stays
                shared_uuids: {<<: *texts, description: Episodes that stay all the same}
                addresses: &addresses
                  type: array
                  items:
                    type: object
                    required: [relative_path]
                    properties:
                      source: {type: string}
                      group_id: *text-or-null
                      relative_path: {type: string, minLength: 1}
      responses:
        "200":
          description: What went. With cache_pending, the service's cache is not yet purged; cache_problem says why, if the service refuses
          content:
            application/json:
              schema: {type: object, required: [episodes, facts, entities, blank_summaries, cache_pending]}
        default: *failure
  /episodes/revise:
    post:
      summary: Bring a note's statements in line with its present text, with no LLM call. It can be repeated
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [episode_uuids]
              properties:
                episode_uuids: {<<: *texts, description: The episodes that the note was stored as}
                texts: {type: [array, "null"], items: {type: string}, description: Its parts as they read now}
                removed:
                  enum: [erase, keep, end]
                  default: erase
                  description: What it no longer says is erased, kept as outdated, or ended
                at: {type: [string, "null"], format: date-time, description: "When it was edited. Default: now"}
                dormant: {type: [boolean, "null"], description: "True lets the note count for nothing, false revives it"}
      responses:
        "200":
          description: What changed
          content:
            application/json:
              schema:
                type: object
                required: [statements, outdated, unjudged, cache_pending]
                properties:
                  statements: {type: integer, description: How many were erased or marked}
                  outdated: {<<: *texts, description: "Episodes without quotes, which have to be sent again"}
                  unjudged: {type: boolean, description: "Others landed while it was dormant, so send it again to be judged"}
        default: *failure
  /corrections:
    post:
      summary: Replace a group's corrections, and apply its documents' aliases, with no LLM call
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [group_id]
              properties:
                group_id: {type: string}
                same: &lines-of-names
                  type: array
                  maxItems: 10000
                  items: {type: array, minItems: 2, maxItems: 100, items: {type: string, minLength: 1, maxLength: 500}}
                different: *lines-of-names
                wrong: {type: array, maxItems: 10000, items: {type: string, maxLength: 4000}}
      responses:
        "200":
          description: The lines that match nothing so far. They are kept like the others
          content:
            application/json:
              schema:
                type: object
                required: [unmatched]
                properties:
                  unmatched:
                    type: object
                    properties: {same: *lines-of-names, different: *lines-of-names, wrong: *texts}
        default: *failure
  /inventory:
    get:
      summary: List episodes' markers or documents' addresses, 2,000 to a page
      parameters:
        - {name: of, in: query, required: true, schema: {enum: [episodes, documents]}}
        - {name: after, in: query, description: The last page's next, schema: {type: string}}
      responses:
        "200":
          description: One page. On the last, next is null
          content:
            application/json:
              schema: {type: object, required: [items, next]}
        default: *failure
  /inventory/missing:
    post:
      summary: Which of up to 2,000 episodes and 2,000 documents Neo4j lacks
      requestBody:
        required: true
        content: &expected
          application/json:
            schema: {type: object, properties: {episode_uuids: *texts, documents: *addresses}}
      responses:
        "200": {description: Those that are missing, content: *expected}
        default: *failure

  /documents:
    get:
      summary: Read a note, with its tags and links
      parameters:
        - {name: relative_path, in: query, required: true, schema: {type: string, minLength: 1}}
        - {name: source, in: query, schema: {type: string}}
        - *group
      responses:
        "200":
          description: The note. 404 if there is none, 400 if the path is there twice
          content:
            application/json:
              schema:
                type: object
                required:
                  [source, group_id, relative_path, title, date, youtube_id, url, text, tags, aliases,
                   properties, links, backlinks]
        default: *failure
    post:
      summary: Store a note's chunks, in place of its earlier version, with no LLM call
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Document"}
      responses:
        "201":
          description: Stored
          content: &receipt
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Document"
                  - required: [queue_id, chunk_count, created_nodes, created_relationships, elapsed_s]
                    properties:
                      chunk_count: {type: integer}
                      created_nodes: {type: integer}
                      created_relationships: {type: integer}
                      elapsed_s: {type: number}
        "200": {description: "Already there, so nothing was created", content: *receipt}
        default: *failure
    delete:
      summary: Remove a document and its chunks
      parameters:
        - {name: relative_path, in: query, required: true, schema: {type: string, minLength: 1}}
        - {name: source, in: query, schema: {type: string, default: obsidian}}
        - *group
      responses:
        "200":
          description: How many nodes went
          content:
            application/json:
              schema:
                {type: object, required: [removed_nodes], properties: {removed_nodes: {type: integer}}}
        default: *failure
  /documents/search:
    get:
      summary: Find passages by words and by meaning
      parameters: &search
        - {name: q, in: query, description: Without it a filter lists its newest notes, schema: {type: string, maxLength: 2000}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 10}}
        - *group
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {name: by, in: query, description: One passage for each note with its others in more, schema: {enum: [note]}}
        - {name: source, in: query, schema: {enum: [obsidian, youtube]}}
        - {name: path, in: query, description: How the path begins, schema: {type: string}}
        - {name: tag, in: query, description: Includes the tags below it, schema: {type: string, minLength: 1}}
        - {name: since, in: query, schema: {type: string, format: date}}
        - {name: until, in: query, schema: {type: string, format: date}}
        - &as-of {name: as_of, in: query, description: Only the facts that held on that day, schema: {type: string, format: date}}
      responses:
        "200":
          description: The passages, best first
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Passages"}
        default: *failure
  /search:
    get:
      summary: Find passages and facts, with no LLM call
      parameters: *search
      responses:
        "200":
          description: What was found. An unknown or bad parameter gets a 400 instead
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Passages"
                  - required: [entities, facts, total, errors]
                    properties:
                      entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
                      facts: &facts {type: array, items: {$ref: "#/components/schemas/Fact"}}
                      errors: {type: object, properties: {facts: {type: string}}}
        default: *failure

  /entities:
    get:
      summary: Find entities by a name or uuid, or list the most mentioned
      parameters:
        - {name: q, in: query, schema: &name {type: string, minLength: 1, maxLength: 500}}
        - *group
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}}
        - &skip {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200":
          description: The best match first
          content:
            application/json:
              schema:
                type: object
                required: [entities, total, offset]
                properties:
                  entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
        default: *failure
  /entities/{uuid}:
    get:
      summary: An entity with its facts, its neighbours and the notes that mention it
      parameters:
        - {name: uuid, in: path, required: true, schema: {type: string}}
        - *as-of
        - {name: source, in: query, description: Only what notes or videos say, schema: {enum: [obsidian, youtube]}}
        - {name: holds, in: query, description: Only the facts that hold or only the others, schema: {type: boolean}}
        - *group
        - &page {name: limit, in: query, description: Of each list, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - *skip
      responses:
        "200":
          description: Facts that hold come first, and then the newest. total counts the facts
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Entity"
                  - required: [facts, total, offset, neighbours, neighbours_total, notes, notes_total]
                    properties:
                      facts: *facts
                      neighbours: {type: array, items: {type: object, required: [uuid, name, fact_count]}}
                      notes: &citations {type: array, items: {$ref: "#/components/schemas/Citation"}}
        default: *failure
  /path:
    get:
      summary: How two entities are connected, in up to six facts
      parameters:
        - {name: from, in: query, required: true, description: A name or uuid, schema: *name}
        - {name: to, in: query, required: true, description: A name or uuid, schema: *name}
        - *as-of
        - *group
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 50, default: 3}}
        - *skip
      responses:
        "200":
          description: The shortest paths that avoid hubs, 50 at most. 404 if a name fits no entity
          content:
            application/json:
              schema:
                type: object
                required: [from, to, paths, total, offset]
                properties:
                  from: &end {type: object, required: [uuid, name]}
                  to: *end
                  paths:
                    type: array
                    items:
                      type: object
                      required: [entities, facts]
                      properties: {entities: {type: array, items: *end}, facts: *facts}
        default: *failure
  /changes:
    get:
      summary: The notes that were added or edited, and the facts that were learned or ended
      parameters:
        - {name: since, in: query, description: "A date or a time, in UTC unless it says otherwise. Default: a week ago", schema: {type: string, format: date}}
        - *group
        - *page
        - *skip
      responses:
        "200":
          description: The newest first. total counts the facts
          content:
            application/json:
              schema:
                type: object
                required: [since, facts, total, offset, notes, notes_total]
                properties:
                  facts:
                    type: array
                    items:
                      $ref: "#/components/schemas/Fact"
                      required: [change, changed_at]
                      properties: {change: {enum: [learned, ended]}}
                  notes:
                    type: array
                    items:
                      required: [path, title, url, source, date, group_id, change, changed_at]
                      properties: {change: {enum: [added, edited]}}
        default: *failure
  /mcp:
    post:
      summary: MCP over streamable HTTP, with no sessions. 404 without the extra [mcp]
      responses: &mcp
        default: {description: As MCP specifies}
    get:
      summary: 405, since the server sends nothing unasked
      responses: *mcp

  /health:
    get:
      summary: The gateway's view of the whole chain. Always 200
      security: []
      responses:
        "200":
          description: Always
          content: &health
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
  /ready:
    get:
      summary: The same, with 503 unless an episode could land, a pause aside
      security: []
      responses:
        "200": {description: "Ready, though perhaps paused", content: *health}
        "503": {description: Not ready, content: *health}
  /metrics:
    get:
      summary: Prometheus metrics
      security: []
      responses:
        "200": {description: The text format, content: {text/plain: {}}}
  /:
    get:
      summary: The search page. The other pages are under /pages/, and are not for programs.
      security: [{token: []}, {password: []}, {}]
      responses:
        "200": {description: A page with no outside assets, content: {text/html: {}}}
        default: {description: The sign-in form or the failure in words, content: {text/html: {}}}

  /admin/resume:
    post:
      summary: End the pause and every breaker, and give packing another try
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [resumed]}
        default: *failure
  /admin/maintenance:
    post:
      summary: Refuse new episodes, or take them again
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: ["on"], properties: {"on": {type: boolean}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [maintenance, episode_running]}
        default: *failure
  /importer/report:
    post:
      summary: The importer's figures after a run, for the metrics and the status page
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Report"}
      responses:
        "200":
          description: Stored
          content:
            application/json:
              schema: {type: object, required: [stored]}
        default: *failure
  /importer/claim:
    get:
      summary: Which vault a group belongs to, and the hashes of its forgotten notes
      parameters: [{name: group_id, in: query, required: true, schema: *term}]
      responses:
        "200":
          description: The claim, or null
          content:
            application/json:
              schema: {type: object, required: [claim]}
        default: *failure
    post:
      summary: Store that claim
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [group_id, vault_id, folder]
              properties:
                group_id: *term
                vault_id: {type: string, maxLength: 200}
                folder: {type: string, maxLength: 4096}
                forgotten: *texts
      responses:
        "200":
          description: Stored
          content:
            application/json:
              schema: {type: object, required: [stored]}
        default: *failure

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "GATEWAY_TOKEN, if one is set"}
    password: {type: http, scheme: basic, description: "Any user, with GATEWAY_TOKEN as password"}
  responses:
    Failure:
      description: Why it did not happen. A 429 or 503 has Retry-After.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              provider_calls: {type: integer}
              replayed_calls: {type: integer}
              provider_tokens: {type: integer}
              error:
                type: object
                required: [class, message, retryable, scope, retry_after, cause]
                properties:
                  class: {$ref: "#/components/schemas/Class"}
                  message: {type: string}
                  retryable: {type: boolean}
                  scope: {enum: [global, record]}
                  retry_after: &number-or-null {type: [number, "null"]}
                  cause:
                    enum: [too_large, cut_off, too_slow, content, useless, unexplained, batch, null]
                    description: >-
                      too_large or cut_off where a shorter text helps, too_slow where the answer outlasted
                      CALL_TIMEOUT_SECONDS, content where a filter objects, useless for an answer that is
                      empty or made up, and unexplained for a 4xx that may be the text's fault or the provider's
  schemas:
    Class:
      enum:
        [rate_limited, quota_exhausted, auth, misconfigured, unavailable, rejected, bad_output,
         graphiti_unavailable, neo4j_unavailable, state_unavailable, maintenance, busy, timeout,
         graphiti_error, not_stored, duplicate, invalid_request, unauthorized, not_found]
    Health:
      type: object
      properties:
        ready: {type: boolean}
        reason: {<<: *text-or-null, description: What stands in the way and what to do}
        blocked_by: {anyOf: [{$ref: "#/components/schemas/Class"}, {type: "null"}]}
        graphiti: {type: boolean}
        neo4j: {type: boolean}
        state: {type: boolean, description: The state file can be written}
        provider_configured: {type: boolean}
        provider_authenticated: {type: boolean, description: The provider last took the key}
        provider_rate_limited: {type: boolean, description: A pause is running}
        maintenance: {type: boolean}
        paused_until: {<<: *text-or-null, description: ISO 8601}
        retry_after: {<<: *number-or-null, description: Seconds until the last block ends}
        episodes: &integer-or-null {type: [integer, "null"]}
        last_landing_at: {<<: *number-or-null, description: Unix time}
        limiter_bypassed: {type: boolean}
        packing: {enum: ["off", "on", turned_off]}
        warnings: {type: array, items: {type: string}}
        batches: {type: boolean, description: The service extracts several episodes at once}
        providers: {type: array, items: {$ref: "#/components/schemas/Provider"}}
        vectors: {type: object, required: [passages, embedded, embedder, problem]}
        limits:
          description: The pool's, added up
          type: object
          properties:
            calls: {type: integer}
            window_seconds: {type: number}
            calls_per_day: *integer-or-null
            calls_left_today: *integer-or-null
            providers: {type: array, items: {$ref: "#/components/schemas/ProviderLimits"}}
    Provider:
      type: object
      properties:
        name: {type: string}
        model: {type: [string, "null"]}
        usable: {type: boolean, description: A pause alone leaves it true.}
        authenticated: {type: boolean}
        out_of_credit: {type: boolean}
        blocked_by: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        paused_until: {type: [string, "null"]}
        retry_after: {type: [number, "null"]}
        window_calls: {type: [integer, "null"]}
        limits: {$ref: "#/components/schemas/ProviderLimits"}
        statements:
          type: object
          description: Of all that its model has extracted. A dropped one stood in no note.
          properties:
            kept: {type: integer}
            dropped: {type: integer}
    ProviderLimits:
      type: object
      description: The day's figures are what episodes may use, and null where none is known.
      properties:
        name: {type: string}
        calls: {type: integer}
        window_seconds: {type: number}
        calls_per_day: {type: [integer, "null"]}
        calls_left_today: {type: [integer, "null"]}
        tokens_per_minute: {type: [integer, "null"]}
        tokens_per_day: {type: [integer, "null"]}
        tokens_left_today: {type: [integer, "null"]}
        renews_at: {type: [number, "null"], description: Epoch seconds.}
    Document:
      type: object
      required: [relative_path, title, import_key, chunks]
      properties:
        source: {type: string, default: obsidian}
        group_id: *text-or-null
        relative_path: {type: string, minLength: 1}
        queue_id: {type: [integer, "null"], minimum: 0}
        title: {type: string}
        import_key: {type: string, minLength: 1}
        content_hash: {type: [string, "null"]}
        date: {type: [string, "null"], description: An ISO date or time; the day is kept}
        tags: {type: array, items: {type: string, minLength: 1}}
        aliases: {type: array, items: {type: string}}
        links: {type: array, maxItems: 20000, items: {type: string}, description: "Targets as written, without label or heading"}
        episodes: {type: [array, "null"], items: {type: string}, description: The uuids to join it to. Null keeps those it has}
        vault: {type: [string, "null"], description: The vault's name in Obsidian}
        youtube_id: {type: [string, "null"]}
        chunks:
          type: array
          maxItems: 20000
          items:
            type: object
            required: [chunk_key, chunk_index, text, text_hash]
            properties:
              chunk_key: {type: string}
              chunk_index: &count {type: integer, minimum: 0}
              heading: *text-or-null
              text: {type: string}
              text_hash: {type: string}
              gap: {<<: *text-or-null, description: The white space before it}
              second: {type: [integer, "null"], minimum: 0}
              captions:
                description: The offset after the overlap, and the second, of each later caption
                type: array
                items: {type: array, items: {type: integer, minimum: 0}, minItems: 2, maxItems: 2}
              is_properties: {type: [boolean, "null"], description: Front matter. No embedder gets it}
    Passages:
      type: object
      required: [passages, passages_total, offset, ranked_by, warnings, other_groups]
      properties:
        passages:
          type: array
          items:
            type: object
            required: [source, group_id, relative_path, title, date, heading, chunk_index, text, score, second, url, snippet, marks, more]
            properties:
              marks: {description: "The matches in the snippet, as pairs of offsets in code points"}
        ranked_by: {type: array, items: {enum: [words, vectors]}}
        warnings: {type: array, items: {type: string}}
        other_groups: {description: "If the group is empty, those that are not", type: array, items: {type: string}}
    Entity:
      type: object
      required: [uuid, name, aliases, summary, fact_count, group_id]
    Fact:
      type: object
      required:
        [uuid, fact, status, valid_at, invalid_at, created_at, group_id, relation, source, target,
         period, ended_by, notes]
      properties:
        period: {type: string, description: "Its status and dates in words, to be shown and not parsed"}
        status: {enum: [current, upcoming, outdated, ended]}
        created_at: {description: When it was learned}
        source: *end
        target: {description: Null for a value, anyOf: [*end, {type: "null"}]}
        ended_by: {type: array, items: {type: object, required: [uuid, fact, notes]}}
        notes: *citations
    Citation:
      type: object
      required: [name, episode_uuid, group_id, path, title, url, source, date]
      properties:
        path: {description: Null for an episode that the importer did not post}
        quote: {description: "In a fact, the note's sentences that say it. Null unless the lean pipeline stored it"}
    Report:
      type: object
      required: [last_run_at, queue]
      properties:
        last_run_at: {type: number, minimum: 0, description: "Unix time, like the other two"}
        run_active: {type: boolean}
        chunks_owed: *count
        waiting:
          type: [object, "null"]
          required: [kind, reason]
          properties: {kind: {enum: [block, outage, backoff]}, reason: {type: string}, until: *number-or-null}
        oldest_waiting_at: *number-or-null
        estimated_finish_at: *number-or-null
        due: *count
        needs_person: *count
        missing: *count
        queue:
          type: object
          propertyNames: {enum: [obsidian, youtube]}
          additionalProperties:
            type: object
            propertyNames:
              enum:
                [queued, processing, retry_wait, done, duplicate, failed_permanent, deleted, superseded]
            additionalProperties: *count
        scan:
          type: [object, "null"]
          required: [scanned, allowed]
          properties:
            scanned: *count
            allowed: *count
            read_errors: *count
            reasons:
              type: object
              propertyNames: {enum: [denylist, not-allowlisted, content]}
              additionalProperties: *count
