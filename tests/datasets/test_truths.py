"""The truth.csv of a folder of forms."""

import pytest

from kb import Form, KbError
from kb.datasets.truths import read_truths
from kb.runtime.folders import EXAMPLE

HEADER, ROW = "file,meter,day,reading,time,flat,seal_intact,leak", "a.jpg,000186,3/11/02,0.5,,267,yes,no"


@pytest.fixture
def truths(tmp_path):
    (tmp_path / "a.jpg").write_bytes((EXAMPLE / "sheets" / "01.jpg").read_bytes())

    def read(text):
        (tmp_path / "truth.csv").write_text(text)
        (own,) = read_truths(tmp_path, Form.load(EXAMPLE / "form.toml")).values()
        return own

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER},Remarks\n{ROW},smudged",
        f"{HEADER.replace('_', ' ').title()}\n{ROW}",
        f"Meters in May\n\n{HEADER}\n{ROW}\n\n".replace(",", ";"),
    ],
)
def test_it_may_be_saved_as_people_do(truths, text):
    assert truths(text) == dict(zip(HEADER.split(",")[1:], ROW.split(",")[1:], strict=True))


def test_a_misspelt_heading_is_named(truths):
    with pytest.raises(KbError, match=r"'raeding', which is no field.*reading"):
        truths(f"{HEADER.replace('reading', 'raeding')}\n{ROW}")
