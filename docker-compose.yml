# Neo4j for Stroke KB, in place of the local server. See docs/database.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    volumes:
      - data:/data
    environment:
      # The image splits this at "/" and hands the password to neo4j-admin as an argument. So it needs 8 or more
      # characters, no "/", and no "-" or "@" at its start. It counts only on the volume's first start.
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters, with no slash, and no - or @ first}"
      # Without these, Neo4j posts usage reports, and a query can read files and call other hosts.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: "0.0.0.0/0,::/0"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:;
        connect-src 'self' ws://127.0.0.1:7687 ws://localhost:7687
      NEO4J_server_memory_heap_max__size: 2G
      NEO4J_server_memory_pagecache_size: 1G
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 10s
      timeout: 20s
      retries: 12
      start_period: 20s

volumes:
  data:
