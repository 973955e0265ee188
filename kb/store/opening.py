"""Opening the knowledge base, in the format that this release reads."""

from kb.store.database import Database


def open_database() -> Database:
    database = Database.open()
    try:
        if database.is_outdated:
            from kb.store.migration import migrate

            migrate(database)
    except BaseException:
        database.close()
        raise
    return database
