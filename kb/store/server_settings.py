"""The settings of the Neo4j servers that Stroke KB starts."""

import psutil

PRIVATE_SETTINGS = {
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
}
"""Without these, Neo4j posts usage reports, and a query can read files and call other hosts."""

LOOPBACK = "127.0.0.1"


def memory_share(share: float, least_mb: int, most_mb: int) -> str:
    return f"{min(most_mb, max(least_mb, int(share * psutil.virtual_memory().total / 2**20)))}m"


def local_settings(bolt_port: int, http_port: int | None) -> dict[str, str]:
    settings = PRIVATE_SETTINGS | {
        "dbms.security.auth_enabled": "true",
        "server.default_listen_address": LOOPBACK,
        "server.bolt.listen_address": f"{LOOPBACK}:{bolt_port}",
        "server.bolt.advertised_address": f"{LOOPBACK}:{bolt_port}",
        "server.http.enabled": "false",
        "server.directories.import": "import",
        "server.memory.pagecache.size": memory_share(1 / 6, 128, 8192),
        # Transaction logs serve only recovery here, and would otherwise take gigabytes.
        "db.tx_log.preallocate": "false",
        "db.store.files.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "4m",
        "db.checkpoint.interval.time": "20s",
        # Most lists that outgrow their record are a primitive's, of under 50 bytes.
        "internal.dbms.block_size.array_properties": "56",
        # Without this, stopping takes 7 to 12 seconds.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    if http_port is None:
        return settings
    return settings | {
        "server.http.enabled": "true",
        "server.http.listen_address": f"{LOOPBACK}:{http_port}",
        "server.http.advertised_address": f"{LOOPBACK}:{http_port}",
        # Neo4j Browser's page calls analytics and font hosts. It works without them.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
            f"connect-src 'self' ws://{LOOPBACK}:{bolt_port}"
        ),
    }
