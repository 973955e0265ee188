"""Where Stroke KB keeps its files."""

import os
from pathlib import Path

import platformdirs

PACKAGE_DATA = Path(__file__).parent.parent / "data"
EXAMPLE = PACKAGE_DATA / "example"


def home_folder() -> Path:
    """The local database and its password: `KB_HOME`."""
    return Path(os.environ.get("KB_HOME") or platformdirs.user_data_path("stroke-kb")).expanduser().resolve()


def cache_folder() -> Path:
    """Downloads and compiled code, shared by every home and safe to delete: `KB_CACHE`."""
    return (
        Path(os.environ.get("KB_CACHE") or platformdirs.user_cache_path("stroke-kb")).expanduser().resolve()
    )
