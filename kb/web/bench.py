"""What the pages of one running workbench share."""

import tempfile
import threading
from functools import lru_cache
from typing import Any

from kb.api.knowledge_base import KnowledgeBase
from kb.api.matching import own_sample
from kb.api.recognizer import Recognizer
from kb.api.uploads import named_model
from kb.features.names import LINES, shipped_name
from kb.insight.trying import Trial
from kb.runtime.errors import Missing
from kb.store.database import Database
from kb.store.queries import cypher
from kb.web.jobs import Job

MODELS_HELD = 3


class Bench:
    def __init__(self) -> None:
        self._knowledge: KnowledgeBase | None = None
        self._opening, self._starting = threading.Lock(), threading.Lock()
        self.jobs: dict[tuple[str, str], Job] = {}
        """The latest for each task and subject."""
        self.scratch, self.shipped = tempfile.TemporaryDirectory(prefix="stroke-kb-"), shipped_name()
        self._recognizer = lru_cache(MODELS_HELD)(
            lambda name, _: Recognizer(named_model(self.database, name))
        )
        self._trial = lru_cache(1)(lambda own: Trial(own.model, own_sample(self.database, own.model)))

    @property
    def knowledge(self) -> KnowledgeBase:
        with self._opening:
            self._knowledge = self._knowledge or KnowledgeBase.open()
            return self._knowledge

    @property
    def database(self) -> Database:
        return self.knowledge.database

    def disconnect(self) -> None:
        """The next request connects anew, which starts the local server again."""
        with self._opening:
            if self._knowledge:
                self._knowledge.close()
            self._knowledge = None

    def models(self) -> dict[str, str]:
        """The hash of each by its name, the shipped one first."""
        rows = self.database.read(cypher("load/model-hashes"))
        stored = {row["name"]: row["hash"] for row in rows if not row["name"].endswith(LINES)}
        return {self.shipped: ""} | stored

    def version_of(self, model: str) -> str:
        """A name can be given to another model once the first is deleted."""
        if model != self.shipped and model not in (models := self.models()):
            raise Missing(f"there is no model named {model!r}")
        return "" if model == self.shipped else models[model]

    def recognizer(self, model: str) -> Recognizer:
        return self._recognizer(model, self.version_of(model))

    def trial(self, model: str) -> Trial:
        return self._trial(self.recognizer(model))

    def started(self, task: str, subject: str, **arguments: Any) -> Job:
        """The job that is running already, or else a new one."""
        with self._starting:
            if not ((job := self.jobs.get((task, subject))) and job.is_running):
                job = self.jobs[task, subject] = Job(task, **arguments)
            return job

    def cancel(self, task: str, subject: str) -> None:
        if job := self.jobs.get((task, subject)):
            job.cancel()

    def close(self) -> None:
        for job in self.jobs.values():
            job.cancel()
        self.disconnect()
        self.scratch.cleanup()
