"""The `kb` command. Command modules import the library only when they run, which keeps `--help` quick."""

import os
import sys

import typer

from kb.commands import (
    adapt,
    batch,
    compare,
    correct,
    dataset,
    db,
    demo,
    evaluate,
    explain,
    form,
    ingest,
    match,
    model,
    query,
    recognize,
    report,
    reuse,
    serve,
    train,
    verify,
)
from kb.runtime.collector import spare_the_collector
from kb.runtime.errors import KbError, UsageError
from kb.runtime.progress import show_progress

app = typer.Typer(
    help="Read handwritten digits, and say why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    ingest.ingest,
    train.train,
    adapt.adapt,
    recognize.recognize,
    serve.serve,
    form.form,
    form.example,
    evaluate.evaluate,
    explain.explain,
    query.query,
    match.match,
    reuse.reuse,
    report.report,
    correct.correct,
    correct.teach,
    verify.verify,
):
    app.command()(command)
app.command(epilog=compare.EPILOG)(compare.compare)
app.add_typer(model.app, name="model")
app.add_typer(batch.app, name="batch")
app.add_typer(dataset.app, name="dataset")
app.add_typer(db.app, name="db")


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 if all went well, 1 if something failed, and 2 for wrong usage."""
    show_progress()
    _tune_python()
    try:
        try:
            app(arguments, prog_name="kb")
        finally:
            _flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does.
        sys.exit(1)
    except (KbError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"kb: {' '.join(message.splitlines())}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _tune_python() -> None:
    spare_the_collector()
    # A thread that is between two kernels would wait 5 ms for the GIL, which is longer than a kernel takes.
    sys.setswitchinterval(0.0002)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would otherwise fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
