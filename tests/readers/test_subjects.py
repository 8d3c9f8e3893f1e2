"""A table of subjects, as people save it."""

import pytest

from analysis import InputError
from analysis.readers.subjects import read_groups

TABLE = "Subject,Site\n007,NA\n8,Oslo\n"


@pytest.mark.parametrize(
    "above", ["", "Volunteers\n\n", "sep=,\n", "# Exported: 2026-05-01\n# By: the lab\n", "Who,Where\n"]
)
def test_what_stands_above_the_header_is_skipped(above, tmp_path):
    (path := tmp_path / "people.csv").write_text(above + TABLE)
    assert read_groups(path, "site").to_dict() == {"007": "NA", "8": "Oslo"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Volunteers\n" + TABLE, "needs one column 'sex', but this has 'Subject', 'Site'"),
        ("id,sex\n1,f\n", "needs one column 'subject', but this has 'id', 'sex'"),
        ("Volunteers\nsubject,sex\n", "has no rows"),
    ],
)
def test_a_refusal_speaks_of_the_header_and_not_of_the_title(text, problem, tmp_path):
    (path := tmp_path / "people.csv").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_groups(path, "sex")
