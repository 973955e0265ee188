"""The process of a job. It gets its task as a line of JSON, and answers in lines of JSON."""

import json
import logging
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from markupsafe import Markup

from kb.api import matching
from kb.api.knowledge_base import KnowledgeBase
from kb.api.uploads import named_model, read_waiting
from kb.classify.evaluation import PageEvaluation
from kb.runtime.collector import spare_the_collector
from kb.runtime.errors import KbError
from kb.runtime.progress import log

POLL_SECONDS, PATIENCE = 0.2, 150
"""While files are being sent, and the polls with none after which the sender is taken to have gone."""
COURTESY = 5
"""How much nicer than the pages' own process it is."""

_all_sent, _some_sent = threading.Event(), threading.Event()


def read(knowledge: KnowledgeBase, batch: str, is_open: bool) -> dict[str, Any]:
    idle = 0

    def more_may_come() -> bool:
        nonlocal idle
        idle = 0 if _some_sent.is_set() else idle + 1
        _some_sent.clear()
        return is_open and idle < PATIENCE and not _all_sent.wait(POLL_SECONDS)

    return {"files": read_waiting(knowledge.database, batch, more_may_come)}


def teach(knowledge: KnowledgeBase, batch: str, model: str) -> dict[str, Any]:
    def counts(scored: PageEvaluation) -> list[int]:
        return [scored.right, sum(scored.flagged), scored.silent]

    made = knowledge.adapt(knowledge.batch(batch), named_model(knowledge.database, model))
    doubted = (
        list(zip(made.doubted.names, made.doubted.given, made.doubted.read, strict=True))
        if made.doubted
        else []
    )
    scores = {"held": len(made.before.given), "before": counts(made.before), "after": counts(made.after)}
    return {"old": model, "model": made.model.name, "doubted": doubted, **scores}


def report(knowledge: KnowledgeBase, model: str, path: str, header: str, members: str) -> dict[str, Any]:
    from kb.insight.report import report

    stored = matching.model_and_sample(knowledge.database, named_model(knowledge.database, model), None)
    Path(path).write_text(report(knowledge.database, *stored, Markup(header), members).html, encoding="utf-8")
    return {"path": path}


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


class _Status(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(status=record.getMessage())


def _listen() -> None:
    for line in sys.stdin:
        (_all_sent if json.loads(line) == "all sent" else _some_sent).set()
    os._exit(1)


def main() -> None:
    arguments = json.loads(sys.stdin.readline())
    threading.Thread(target=_listen, daemon=True).start()
    with suppress(psutil.Error, OSError):
        psutil.Process().nice(COURTESY)
    spare_the_collector()
    log.addHandler(_Status())
    log.setLevel(logging.INFO)
    tasks: dict[str, Any] = {"read": read, "teach": teach, "report": report}
    try:
        with KnowledgeBase.open() as knowledge:
            _say(result=tasks[arguments.pop("task")](knowledge, **arguments))
    except KbError as error:
        _say(error=str(error))
    except KeyboardInterrupt:
        pass
    # The thread that reads standard input would hold up an ordinary exit.
    os._exit(0)


if __name__ == "__main__":
    main()
