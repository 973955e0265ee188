"""The workbench: a thin layer of pages over `kb.api`."""
