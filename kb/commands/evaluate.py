from typing import TYPE_CHECKING

from kb.commands.options import FormOption, ModelOption, SingleOption, SourceArgument
from kb.commands.printing import print_grid, printable
from kb.runtime.progress import log

if TYPE_CHECKING:
    from kb.api.form_scores import FormEvaluation
    from kb.classify.evaluation import Evaluation, PageEvaluation


def evaluate(
    source: SourceArgument, model: ModelOption = None, single: SingleOption = False, form: FormOption = None
) -> None:
    """Score a model on labelled glyphs, on pages with a labels.csv, or on forms with a truth.csv."""
    from kb import Recognizer
    from kb.datasets.sources import page_texts
    from kb.datasets.truths import template_beside

    recognizer = Recognizer.load(model)
    log.info("Model: %s", recognizer.model.name)
    if template := form or template_beside(source):
        _print_form(recognizer.evaluate_form(source, template))
        return
    if not single and page_texts(source):
        _print_pages(recognizer.evaluate_pages(source))
        return
    evaluation = recognizer.evaluate(source)
    if unknown := sorted(set(evaluation.given) - set(recognizer.model.labels)):
        log.warning("The model does not know these labels, so they count as wrong: %s", unknown)
    print(accuracy_line(evaluation), end="\n\n")
    print_grid(
        ["label", "glyphs", "right", "accuracy %"],
        [[label, *score, round(100 * score.accuracy, 2)] for label, score in evaluation.by_label.items()],
    )
    print("\nConfusion matrix: a row for each given label, a column for each reading")
    readings = [*recognizer.model.labels, *([None] if None in evaluation.read else [])]
    print_grid(
        ["", *(reading or "no ink" for reading in readings)],
        [[label, *(row[reading] for reading in readings)] for label, row in evaluation.confusion.items()],
    )


def accuracy_line(evaluation: "Evaluation") -> str:
    return f"Accuracy: {evaluation.accuracy:.2%} ({evaluation.correct:,} of {len(evaluation.given):,})"


def _print_pages(evaluation: "PageEvaluation") -> None:
    print(f"Exact: {evaluation.exact:.2%} ({evaluation.right:,} of {len(evaluation.given):,} files)")
    print(f"Digit error: {evaluation.digit_error:.2%}")
    print(f"Without signs: {evaluation}")
    if signed := evaluation.with_signs():
        print(f"With signs: {signed}")
    shown = signed or evaluation
    rows = zip(shown.names, shown.given, shown.read, shown.errors, shown.flagged, strict=True)
    if wrong := [[*row, "yes" if flag else "no"] for *row, flag in rows if row[-1]]:
        print()
        print_grid(["file", "given", "read", "errors", "flagged"], wrong)


def _print_form(evaluation: "FormEvaluation") -> None:
    for error in evaluation.errors:
        log.warning("kb: %s", printable(error))
    count, flagged = len(evaluation.scores), evaluation.flagged
    print(f"Right: {evaluation.right / count:.2%} ({evaluation.right:,} of {count:,} fields)")
    print(f"Flagged: {flagged / count:.2%} ({flagged:,})")
    silent = evaluation.silent
    print(f"Wrong among those not flagged: {silent / max(1, count - flagged):.2%} ({silent:,})\n")
    rows = [
        [name, len(own.scores), own.right, own.flagged, own.silent]
        for name, own in evaluation.by_field.items()
    ]
    print_grid(["field", "sheets", "right", "flagged", "wrong, not flagged"], rows)
    if wrong := [
        [*each[:-1], "yes" if each.flagged else "no"] for each in evaluation.scores if not each.is_right
    ]:
        print()
        print_grid(["file", "field", "given", "read", "flagged"], wrong)
