openapi: 3.1.0
info:
  title: graphiti-gateway
  version: 0.4.0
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
            schema: {$ref: "#/components/schemas/Lookup"}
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
      description: The bundled service makes no LLM call for it. Another service may.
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
  /notes:
    post:
      summary: How a note reads now. Its passages and facts follow, with no LLM call. It can be repeated
      description: The four routes under /notes are the importer's, and may change with any release.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Note"}
      responses:
        "200":
          description: Its episodes, of which those without a uuid have yet to be read
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WireProgress"}
        default: *failure
  /notes/gone:
    post:
      summary: The note is deleted. Its passages go, and its facts are hidden until it returns
      requestBody: &named-note
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NoteName"}
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [gone]}}}}
        default: *failure
  /notes/forget:
    post:
      summary: Erase all that the note has left, with no LLM call
      requestBody: *named-note
      responses:
        "200":
          description: What went. With cache_pending, the service's cache is not yet purged; cache_problem says why, if the service refuses
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Forgotten"}
        default: *failure
  /notes/read:
    post:
      summary: Send what is unread of these notes to Graphiti, as far as one batch goes
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Batch"}
      responses:
        "200":
          description: For each note that the batch came to, its progress and the results of its parts
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Readings"}
        default: *failure
  /corrections:
    post:
      summary: Replace a group's configured corrections, and apply its documents' aliases, with no LLM call
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CorrectionLines"}
      responses:
        "200":
          description: The lines that match nothing so far. They are kept like the others
          content:
            application/json:
              schema:
                type: object
                required: [unmatched, waiting]
                properties:
                  waiting: {type: integer, description: How many corrections from the pages match nothing}
                  unmatched:
                    type: object
                    properties: {same: {type: array}, different: {type: array}, wrong: {type: array}}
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
            schema: {$ref: "#/components/schemas/Expected"}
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
                   properties, links, backlinks, local]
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
        - &source {name: source, in: query, schema: {enum: [obsidian, youtube]}}
        - &path {name: path, in: query, description: How the path begins, schema: {type: string}}
        - &tag {name: tag, in: query, description: Includes the tags below it, schema: {type: string, minLength: 1}}
        - &since {name: since, in: query, schema: {type: string, format: date}}
        - &until {name: until, in: query, schema: {type: string, format: date}}
        - &task {name: task, in: query, description: Each passage is one such task. No facts are given, schema: {enum: [open, done]}}
        - &property {name: property, in: query, description: "KEY:VALUE of the front matter. All have to fit", schema: {type: array, maxItems: 20, items: {type: string}}}
        - &as-of {name: as_of, in: query, description: Only the facts that held on that day, schema: {type: string, format: date}}
      responses:
        "200":
          description: The passages, best first
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Passages"}
        default: *failure
  /documents/named:
    get:
      summary: The notes that a link, the end of a path, a title or an alias means
      parameters:
        - {name: name, in: query, required: true, schema: {type: string, minLength: 1, maxLength: 4096}}
        - {name: source, in: query, schema: {enum: [obsidian, youtube]}}
        - *group
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200":
          description: Those that fit best, the shortest path first
          content:
            application/json:
              schema:
                type: object
                required: [notes, total, offset]
                properties:
                  notes: &places {type: array, items: {type: object, required: [path, title, url, source, date, group_id]}}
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
          description: The best match first. A note that fits the name better than any entity is given as one, with no facts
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
        - {name: q, in: query, description: Only the facts that have all of these words, schema: {type: string, maxLength: 500}}
        - {name: since, in: query, description: Only the facts of this day or month and later, schema: {type: string, format: date}}
        - {name: until, in: query, description: Only the facts of this day or month and earlier, schema: {type: string, format: date}}
        - {name: neighbour, in: query, description: Only the facts that it shares with the entity of this uuid, schema: {type: string}}
        - {name: order, in: query, description: "`main` begins with the most said fact about each neighbour", schema: {enum: [newest, main], default: newest}}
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
                  - required: [note, facts, total, offset, neighbours, neighbours_total, notes, notes_total]
                    properties:
                      facts: *facts
                      note:
                        description: The note that has its name as title, file name or alias
                        type: [object, "null"]
                        required: [path, title, url, source, date, group_id, properties, backlinks, backlinks_total]
                        properties:
                          properties: {type: string, description: "One `key: value` on each line"}
                          backlinks: *places
                      neighbours: {type: array, items: {type: object, required: [uuid, name, fact_count, holds]}}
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
                required: [from, to, paths, total, offset, notes, notes_total]
                properties:
                  notes: {description: "If there is no path, those that mention both", type: array}
                  from: &path-end
                    type: object
                    required: [uuid, name, other_matches]
                    properties: {other_matches: {description: The entities that the name fits equally well, type: array}}
                  to: *path-end
                  paths:
                    type: array
                    items:
                      type: object
                      required: [entities, facts]
                      properties: {entities: {type: array, items: &end {type: object, required: [uuid, name]}}, facts: *facts}
        default: *failure
  /changes:
    get:
      summary: The notes that were added, edited or deleted, and the facts that were learned or ended
      parameters:
        - {name: since, in: query, description: "A date or a time, in the gateway's time zone unless it says otherwise. Default: the start of the day a week ago", schema: {type: string, format: date}}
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
                      properties: {change: {enum: [added, edited, deleted]}}
        default: *failure
  /context:
    get:
      summary: The best evidence that fits into a number of characters, written for a model to read
      parameters:
        - {name: q, in: query, description: Without it a filter lists its newest notes, schema: {type: string, maxLength: 2000}}
        - {name: chars, in: query, schema: {type: integer, minimum: 200, maximum: 100000, default: 6000}}
        - {name: limit, in: query, description: The most facts and passages to choose from, schema: {type: integer, minimum: 1, maximum: 100, default: 100}}
        - *skip
        - *group
        - *source
        - *path
        - *tag
        - *since
        - *until
        - *task
        - *property
        - *as-of
      responses:
        "200":
          description: The evidence. It takes every filter of /search
          content:
            application/json:
              schema:
                type: object
                required: [text, sources, left_out, warnings, errors]
                properties:
                  text: {type: string}
                  sources: {type: array, items: &numbered {type: object, required: [n, relative_path, url, title, date, source, group_id, local]}}
                  left_out: &left-out {type: object, required: [facts, passages]}
        default: *failure
  /ask:
    post:
      summary: A cited answer, written by the model for one request
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Question"}
      responses:
        "200":
          description: The answer, or the reason why there is none. The sources come in either case
          content:
            application/json:
              schema:
                type: object
                required: [answer, reason, sources, local, left_out, requests, warnings, errors]
                properties:
                  answer:
                    description: Empty if the notes do not say, and null if the model gave none
                    type: [array, "null"]
                    items:
                      type: object
                      required: [text, sources, checked]
                      properties:
                        sources: {type: array, minItems: 1, items: {type: integer}}
                        checked: {type: boolean, description: False if neither its sources nor the question has one of its figures}
                  reason: {type: [string, "null"]}
                  sources: {description: "All that the model was given. With no answer, the best come first", type: array, items: &quoted {allOf: [*numbered, {required: [quote, remarks]}]}}
                  local: {description: "Hits in local notes and properties, which were not sent. Their n is null", type: array, items: *quoted}
                  left_out: *left-out
                  requests: {type: integer}
        default: *failure
  /review:
    get:
      summary: Notes that are behind, open conflicts, and likely duplicates
      parameters: [*group, *page, *skip, *source, *path, *tag, *since, *until, *task, *property, *as-of]
      responses:
        "200":
          description: One page of each list. With a filter other than the group, there are no duplicates
          content:
            application/json:
              schema:
                type: object
                required: [superseded, superseded_total, conflicts, conflicts_total, duplicates, duplicates_total, offset]
                properties:
                  superseded:
                    description: Facts that a later note has ended, each with the note that still says it
                    type: array
                    items:
                      $ref: "#/components/schemas/Fact"
                      required: [note, quote, replaced_by]
                  conflicts: {type: array, items: {type: object, required: [facts], properties: {facts: *facts}}}
                  duplicates: {type: array, items: {type: object, required: [group_id, entities], properties: {entities: {description: Each has a `fact` or null, type: array, items: *end}}}}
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
            schema: {$ref: "#/components/schemas/Maintenance"}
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
  /importer/failure:
    post:
      summary: Why the importer cannot run. The status page shows it until the next report
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Waiting"}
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
            schema: {$ref: "#/components/schemas/Claim"}
      responses:
        "200":
          description: Stored
          content:
            application/json:
              schema: {type: object, required: [stored]}
        default: *failure

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "GATEWAY_TOKEN, or the one that the gateway made"}
    password: {type: http, scheme: basic, description: "Any user, with the token as password"}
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
                  class: {$ref: "#/components/schemas/Kind"}
                  message: {type: string}
                  retryable: {type: boolean}
                  scope: {enum: [global, record]}
                  retry_after: {type: [number, "null"]}
                  cause:
                    enum: [too_large, cut_off, too_slow, content, useless, unexplained, batch, null]
                    description: >-
                      too_large or cut_off where a shorter text helps, too_slow where the answer outlasted
                      CALL_TIMEOUT_SECONDS, content where a filter objects, useless for an answer that is
                      empty or made up, and unexplained for a 4xx that may be the text's fault or the provider's
  schemas:
    Passages:
      type: object
      required: [passages, passages_total, offset, ranked_by, warnings, other_groups]
      properties:
        passages:
          type: array
          items:
            type: object
            required: [source, group_id, relative_path, title, date, heading, chunk_index, text, score, page, second, url, snippet, marks, more, superseded, local]
            properties:
              superseded:
                description: Its sentences that a later note has outdated
                type: array
                items: {type: object, required: [quote, fact, invalid_at, replaced_by]}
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
    # From here on, `python -m scripts.openapi` writes everything but the descriptions.
    Batch:
      required: [notes, max_chars]
      type: object
      properties:
        notes: {items: {$ref: '#/components/schemas/Note'}, maxItems: 64, minItems: 1, type: array}
        max_chars: {minimum: 1, type: integer}
        max_episodes: {default: 64, maximum: 64, minimum: 1, type: integer}
        singly: {default: false, type: boolean}
    Claim:
      required: [group_id, vault_id, folder]
      type: object
      properties:
        group_id: {maxLength: 2000, minLength: 1, type: string}
        vault_id: {maxLength: 200, type: string}
        folder: {maxLength: 4096, type: string}
        forgotten: {default: [], items: {type: string}, type: array}
    CorrectionLines:
      additionalProperties: false
      required: [group_id]
      type: object
      properties:
        group_id: {type: string}
        same: {default: [], items: {items: {maxLength: 500, minLength: 1, type: string}, maxItems: 100, minItems: 2, type: array}, maxItems: 10000, type: array}
        different: {default: [], items: {items: {maxLength: 500, minLength: 1, type: string}, maxItems: 100, minItems: 2, type: array}, maxItems: 10000, type: array}
        wrong: {default: [], items: {maxLength: 4000, type: string}, maxItems: 10000, type: array}
    Document:
      required: [relative_path, title, import_key, chunks]
      type: object
      properties:
        source: {default: obsidian, type: string}
        group_id: {anyOf: [{type: string}, {type: 'null'}]}
        relative_path: {minLength: 1, type: string}
        queue_id: {anyOf: [{exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}, {type: 'null'}]}
        title: {type: string}
        import_key: {minLength: 1, type: string}
        chunks: {items: {$ref: '#/components/schemas/PlacedChunk'}, maxItems: 20000, type: array}
        content_hash: {anyOf: [{type: string}, {type: 'null'}]}
        date: {description: An ISO date or time; the day is kept, anyOf: [{type: string}, {type: 'null'}]}
        tags: {default: [], items: {type: string}, type: array}
        aliases: {default: [], items: {type: string}, type: array}
        links: {description: 'Targets as written, without label or heading', default: [], items: {type: string}, maxItems: 20000, type: array}
        episodes: {description: The uuids to join it to. Null keeps those it has, anyOf: [{items: {type: string}, type: array}, {type: 'null'}]}
        vault: {description: The vault's name in Obsidian, anyOf: [{type: string}, {type: 'null'}]}
        youtube_id: {anyOf: [{type: string}, {type: 'null'}]}
        note: {anyOf: [{type: string}, {type: 'null'}]}
        is_one_day: {anyOf: [{type: boolean}, {type: 'null'}]}
        local: {description: 'Why no provider may be sent any of it, if none may', anyOf: [{minLength: 1, type: string}, {type: 'null'}]}
    DocumentsAddress:
      required: [relative_path]
      type: object
      properties:
        source: {default: obsidian, type: string}
        group_id: {anyOf: [{type: string}, {type: 'null'}]}
        relative_path: {minLength: 1, type: string}
    Episode-Input:
      required: [import_key, label, group_id]
      type: object
      properties:
        import_key: {maxLength: 2000, minLength: 1, type: string}
        label: {type: string}
        group_id: {type: string}
        uuid: {anyOf: [{type: string}, {type: 'null'}]}
        degraded: {default: false, type: boolean}
    Episode-Output:
      required: [import_key, label, group_id, uuid, degraded]
      type: object
      properties:
        import_key: {maxLength: 2000, minLength: 1, type: string}
        label: {type: string}
        group_id: {type: string}
        uuid: {anyOf: [{type: string}, {type: 'null'}]}
        degraded: {default: false, type: boolean}
    Expected:
      type: object
      properties:
        episode_uuids: {default: [], items: {type: string}, maxItems: 2000, type: array}
        documents: {default: [], items: {$ref: '#/components/schemas/DocumentsAddress'}, maxItems: 2000, type: array}
    Forgotten:
      required: [episodes, facts, entities, blank_summaries, cache_pending, cache_problem]
      type: object
      properties:
        episodes: {type: integer}
        facts: {type: integer}
        entities: {type: integer}
        blank_summaries: {type: integer}
        cache_pending: {type: boolean}
        cache_problem: {anyOf: [{type: string}, {type: 'null'}]}
    Health:
      required: [ready, reason, graphiti, neo4j, state, provider_configured, provider_authenticated, provider_rate_limited, maintenance, blocked_by, paused_until, retry_after, episodes, last_landing_at, limiter_bypassed, packing, batches, limits, providers, vectors, warnings]
      type: object
      properties:
        ready: {type: boolean}
        reason: {description: What stands in the way and what to do, anyOf: [{type: string}, {type: 'null'}]}
        graphiti: {type: boolean}
        neo4j: {type: boolean}
        state: {description: The state file can be written, type: boolean}
        provider_configured: {type: boolean}
        provider_authenticated: {description: The provider last took the key, type: boolean}
        provider_rate_limited: {description: A pause is running, type: boolean}
        maintenance: {type: boolean}
        blocked_by: {anyOf: [{$ref: '#/components/schemas/Kind'}, {type: 'null'}]}
        paused_until: {description: ISO 8601, anyOf: [{type: string}, {type: 'null'}]}
        retry_after: {description: Seconds until the last block ends, anyOf: [{type: number}, {type: 'null'}]}
        episodes: {anyOf: [{type: integer}, {type: 'null'}]}
        last_landing_at: {description: Unix time, anyOf: [{type: number}, {type: 'null'}]}
        limiter_bypassed: {type: boolean}
        packing: {description: 'off, on, or turned_off after the model has failed packs', type: string}
        batches: {description: The service extracts several episodes at once, type: boolean}
        limits: {description: 'The pool''s, added up', $ref: '#/components/schemas/Limits'}
        providers: {items: {$ref: '#/components/schemas/ProviderStatus'}, type: array}
        vectors: {$ref: '#/components/schemas/VectorsProgress'}
        warnings: {items: {type: string}, type: array}
    Kind:
      enum: [rate_limited, quota_exhausted, auth, misconfigured, unavailable, rejected, bad_output, graphiti_unavailable, neo4j_unavailable, state_unavailable, maintenance, busy, timeout, graphiti_error, not_stored, duplicate, invalid_request, unauthorized, not_found]
      type: string
    Limits:
      description: 'The pool''s, added up'
      required: [calls, window_seconds, calls_per_day, calls_left_today, providers]
      type: object
      properties:
        calls: {type: integer}
        window_seconds: {type: number}
        calls_per_day: {anyOf: [{type: integer}, {type: 'null'}]}
        calls_left_today: {anyOf: [{type: integer}, {type: 'null'}]}
        providers: {items: {$ref: '#/components/schemas/ProviderLimits'}, type: array}
    Lookup:
      type: object
      properties:
        name: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        import_key: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        relative_path: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        content_hash: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        youtube_id: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        note: {anyOf: [{maxLength: 2000, minLength: 1, type: string}, {type: 'null'}]}
        group_id: {anyOf: [{type: string}, {type: 'null'}]}
        with_content: {default: false, type: boolean}
    Maintenance:
      required: ['on']
      type: object
      properties:
        'on': {type: boolean}
    Note:
      required: [key, source, group_id, relative_path, content_hash, title, text, date, edited_at]
      type: object
      properties:
        key: {description: It stays through renames and edits, pattern: '^[\w-]{16,64}$', type: string}
        source: {$ref: '#/components/schemas/Source'}
        group_id: {type: string}
        relative_path: {minLength: 1, type: string}
        content_hash: {maxLength: 200, type: string}
        youtube_id: {anyOf: [{maxLength: 200, type: string}, {type: 'null'}]}
        proof: {description: 'The queue''s episodes and address, for a note that the gateway has no record of', $ref: '#/components/schemas/Proof', default: {address: null, episodes: [], content_hash: '', is_whole: false}}
        is_deleted: {default: false, type: boolean}
        title: {maxLength: 1000, minLength: 1, type: string}
        text: {maxLength: 2000000, type: string}
        byline: {default: '', type: string}
        properties: {type: string, default: ''}
        tags: {default: [], items: {type: string}, type: array}
        aliases: {default: [], items: {type: string}, type: array}
        links: {default: [], items: {type: string}, maxItems: 20000, type: array}
        timeline: {default: [], items: {maxItems: 2, minItems: 2, prefixItems: [{type: integer}, {type: number}], type: array}, type: array}
        pages: {default: [], items: {type: integer}, type: array}
        vault: {anyOf: [{type: string}, {type: 'null'}]}
        queue_id: {anyOf: [{type: integer}, {type: 'null'}]}
        date: {format: date-time, type: string}
        is_dated: {default: true, type: boolean}
        is_one_day: {default: false, type: boolean}
        edited_at: {format: date-time, type: string}
        is_local: {description: 'It has passages, and nothing of it is read', default: false, type: boolean}
        why_local: {default: '', type: string}
        removed: {description: 'What it no longer says is erased, kept as outdated, or ended', default: erase, enum: [erase, keep, end], type: string}
        refresh: {anyOf: [{type: string}, {type: 'null'}]}
        episode_chars: {default: 12000, minimum: 300, type: integer}
        episode_fields: {additionalProperties: {type: string}, default: {}, propertyNames: {enum: [content, source_description, reference_time, group_id]}, type: object}
    NoteName:
      required: [key, source, group_id, relative_path, content_hash]
      type: object
      properties:
        key: {description: It stays through renames and edits, pattern: '^[\w-]{16,64}$', type: string}
        source: {$ref: '#/components/schemas/Source'}
        group_id: {type: string}
        relative_path: {minLength: 1, type: string}
        content_hash: {maxLength: 200, type: string}
        youtube_id: {anyOf: [{maxLength: 200, type: string}, {type: 'null'}]}
        proof: {description: 'The queue''s episodes and address, for a note that the gateway has no record of', $ref: '#/components/schemas/Proof', default: {address: null, episodes: [], content_hash: '', is_whole: false}}
        is_deleted: {default: false, type: boolean}
    PlacedChunk:
      required: [chunk_key, chunk_index, text, text_hash]
      type: object
      properties:
        chunk_key: {type: string}
        chunk_index: {exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}
        heading: {anyOf: [{type: string}, {type: 'null'}]}
        text: {type: string}
        text_hash: {type: string}
        gap: {description: The white space before it, anyOf: [{type: string}, {type: 'null'}]}
        head: {anyOf: [{type: string}, {type: 'null'}]}
        page: {description: Of a PDF, anyOf: [{exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}, {type: 'null'}]}
        second: {anyOf: [{exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}, {type: 'null'}]}
        captions: {description: 'The offset after the overlap, and the second, of each later caption', default: [], items: {maxItems: 2, minItems: 2, prefixItems: [{exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}, {exclusiveMaximum: 9223372036854775808, minimum: 0, type: integer}], type: array}, type: array}
        is_properties: {description: Front matter. No embedder gets it, anyOf: [{type: boolean}, {type: 'null'}]}
    Proof:
      type: object
      properties:
        address: {anyOf: [{$ref: '#/components/schemas/WireAddress'}, {type: 'null'}]}
        episodes: {default: [], items: {$ref: '#/components/schemas/Episode-Input'}, maxItems: 20000, type: array}
        content_hash: {default: '', type: string}
        is_whole: {default: false, type: boolean}
    ProviderLimits:
      description: 'The day''s figures are what episodes may use, and null where none is known.'
      required: [name, calls, window_seconds, calls_per_day, calls_left_today, tokens_per_minute, tokens_per_day, tokens_left_today, renews_at]
      type: object
      properties:
        name: {type: string}
        calls: {type: integer}
        window_seconds: {type: number}
        calls_per_day: {anyOf: [{type: integer}, {type: 'null'}]}
        calls_left_today: {anyOf: [{type: integer}, {type: 'null'}]}
        tokens_per_minute: {anyOf: [{type: integer}, {type: 'null'}]}
        tokens_per_day: {anyOf: [{type: integer}, {type: 'null'}]}
        tokens_left_today: {anyOf: [{type: integer}, {type: 'null'}]}
        renews_at: {description: Epoch seconds., anyOf: [{type: number}, {type: 'null'}]}
    ProviderStatus:
      required: [name, model, chosen_model, usable, authenticated, out_of_credit, blocked_by, reason, paused_until, retry_after, window_calls, limits, statements]
      type: object
      properties:
        name: {type: string}
        model: {anyOf: [{type: string}, {type: 'null'}]}
        chosen_model: {description: 'The free model that the gateway chose, if calls name none.', anyOf: [{type: string}, {type: 'null'}]}
        usable: {description: A pause alone leaves it true., type: boolean}
        authenticated: {type: boolean}
        out_of_credit: {type: boolean}
        blocked_by: {anyOf: [{$ref: '#/components/schemas/Kind'}, {type: 'null'}]}
        reason: {anyOf: [{type: string}, {type: 'null'}]}
        paused_until: {anyOf: [{type: string}, {type: 'null'}]}
        retry_after: {anyOf: [{type: number}, {type: 'null'}]}
        window_calls: {anyOf: [{type: integer}, {type: 'null'}]}
        limits: {$ref: '#/components/schemas/ProviderLimits'}
        statements: {description: Of all that its model has extracted. A dropped one stood in no note., $ref: '#/components/schemas/Statements'}
    Question:
      additionalProperties: false
      required: [q]
      type: object
      properties:
        group_id: {anyOf: [{type: string}, {type: 'null'}]}
        limit: {default: 100, maximum: 100, minimum: 1, type: integer}
        offset: {default: 0, maximum: 1000000000, minimum: 0, type: integer}
        since: {anyOf: [{type: string}, {type: 'null'}]}
        until: {anyOf: [{type: string}, {type: 'null'}]}
        as_of: {anyOf: [{type: string}, {type: 'null'}]}
        source: {anyOf: [{$ref: '#/components/schemas/Source'}, {type: 'null'}]}
        path: {anyOf: [{type: string}, {type: 'null'}]}
        tag: {anyOf: [{type: string}, {type: 'null'}]}
        task: {anyOf: [{enum: [open, done], type: string}, {type: 'null'}]}
        property: {default: [], items: {maxLength: 1000, type: string}, maxItems: 20, type: array}
        q: {maxLength: 2000, type: string}
        by: {anyOf: [{const: note, type: string}, {type: 'null'}]}
    Reading:
      required: [episodes, unread_chars, refusal, cache_problem, results]
      type: object
      properties:
        episodes: {default: [], items: {$ref: '#/components/schemas/Episode-Output'}, type: array}
        unread_chars: {default: 0, type: integer}
        refusal: {anyOf: [{type: string}, {type: 'null'}]}
        cache_problem: {anyOf: [{type: string}, {type: 'null'}]}
        results: {default: [], items: {$ref: '#/components/schemas/Result'}, type: array}
    Readings:
      required: [notes]
      type: object
      properties:
        notes: {items: {$ref: '#/components/schemas/Reading'}, type: array}
    Report:
      required: [last_run_at, queue]
      type: object
      properties:
        last_run_at: {description: 'Unix time, like the other two', maximum: 137438953472, minimum: 0, type: number}
        run_active: {default: false, type: boolean}
        waiting: {anyOf: [{$ref: '#/components/schemas/Waiting'}, {type: 'null'}]}
        chunks_owed: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        queue: {additionalProperties: {additionalProperties: {exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}, propertyNames: {enum: [queued, processing, retry_wait, done, duplicate, failed_permanent, deleted, superseded]}, type: object}, propertyNames: {$ref: '#/components/schemas/Source'}, type: object}
        due: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        needs_person: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        missing: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        oldest_waiting_at: {anyOf: [{maximum: 137438953472, minimum: 0, type: number}, {type: 'null'}]}
        estimated_finish_at: {anyOf: [{maximum: 137438953472, minimum: 0, type: number}, {type: 'null'}]}
        tokens_in: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        tokens_out: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        scan: {anyOf: [{$ref: '#/components/schemas/Scan'}, {type: 'null'}]}
    Result:
      required: [label, chars, reply, is_halved]
      type: object
      properties:
        label: {type: string}
        chars: {type: integer}
        reply: {additionalProperties: true, type: object}
        is_halved: {default: false, type: boolean}
    Scan:
      required: [scanned, allowed]
      type: object
      properties:
        scanned: {exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        allowed: {exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        local: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        read_errors: {default: 0, exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}
        reasons: {additionalProperties: {exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}, default: {}, propertyNames: {enum: [denylist, not-allowlisted, content]}, type: object}
    Source:
      enum: [obsidian, youtube]
      type: string
    Statements:
      required: [kept, dropped]
      type: object
      properties:
        kept: {default: 0, type: integer}
        dropped: {default: 0, type: integer}
    VectorsProgress:
      required: [passages, embedded, embedder, problem]
      type: object
      properties:
        passages: {type: integer}
        embedded: {type: integer}
        embedder: {anyOf: [{type: string}, {type: 'null'}]}
        problem: {anyOf: [{type: string}, {type: 'null'}]}
    Waiting:
      required: [kind, reason]
      type: object
      properties:
        kind: {type: string}
        reason: {type: string}
        until: {anyOf: [{maximum: 137438953472, minimum: 0, type: number}, {type: 'null'}]}
    WireAddress:
      required: [relative_path]
      type: object
      properties:
        source: {default: obsidian, type: string}
        group_id: {anyOf: [{type: string}, {type: 'null'}]}
        relative_path: {minLength: 1, type: string}
    WireProgress:
      required: [episodes, unread_chars, refusal, cache_problem]
      type: object
      properties:
        episodes: {default: [], items: {$ref: '#/components/schemas/Episode-Output'}, type: array}
        unread_chars: {default: 0, type: integer}
        refusal: {anyOf: [{type: string}, {type: 'null'}]}
        cache_problem: {anyOf: [{type: string}, {type: 'null'}]}
