"""UTF-8 text with fields separated by commas, semicolons, tabs or spaces."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from mmap import mmap

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.errors import InputError
from analysis.readers import memory
from analysis.readers.grid import HEAD_ROWS, Grid, Layout, Record, quoted

_PIECE = 4096
_DECIMAL_COMMA = re.compile(r"(?<![^\s;])[+-]?[\d.]+,\d+([eE][+-]?\d+)?(?![^\s;])")


class Delimited(Grid):
    """Arrow parses a regular file. The csv module, far slower, takes the others and finds line numbers."""

    unit = "line"

    def __init__(self, origin: str, data: bytes | mmap) -> None:
        super().__init__(origin)
        self.data = data[3:] if data[:3] == codecs.BOM_UTF8 else data
        lines = list(islice(filter(str.strip, self._lines()), HEAD_ROWS))
        self.delimiter = _delimiter(lines)
        self._require_memory()
        self._padded_quotes = self.delimiter != " " and any(f'{self.delimiter} "' in line for line in lines)
        if self.delimiter == " ":
            self.data = _single_spaced(bytes(self.data))

    def _require_memory(self) -> None:
        """Judge the table's shape by pieces from all over the file. Its fields are first held as text."""
        sample = b"".join(self.data[at : at + _PIECE] for at in range(0, len(self.data), _PIECE * 1000))
        lines = max(sample.count(b"\n"), 1)
        rows = round(len(self.data) * lines / max(len(sample), 1), -3)
        columns = sample.count(self.delimiter.encode()) // lines + 1 if self.delimiter != " " else 1
        memory.require_table(self.origin, int(rows), columns, besides=len(self.data))

    def _lines(self) -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(pa.BufferReader(self.data), "utf-8", newline="")
        except UnicodeDecodeError:
            line = str(self.data, "utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
            raise InputError(
                f"{self.origin}, line {line}: this is not UTF-8 text; save it as UTF-8"
            ) from None

    def records(self) -> Iterator[Record]:
        reader = csv.reader(self._lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for fields in reader:
                # A lone pair of quotes is how a one-column file holds an empty score.
                if "".join(fields).strip() or (fields == [""] and self.delimiter == " "):
                    yield line, fields
                line = reader.line_num + 1
        except csv.Error:
            text = next(islice(self._lines(), line - 1, None), "").strip()
            problem = (
                f"a quotation mark is misplaced or never closed, or a field is far too long: {quoted(text)}"
            )
            raise InputError(f"{self.origin}, line {line}: {problem}") from None

    @property
    def last(self) -> str:
        end = self.data[-2000 - 30 * len(self.head[-1]) :].rstrip(b" \t\r\n,;")
        return b"".join(end.splitlines()[-1:]).decode(errors="replace")

    def columns(self, layout: Layout, wanted: list[int]) -> list[pa.ChunkedArray]:
        if self._padded_quotes or layout.start >= len(self.head):
            return super().columns(layout, wanted)
        first = next(islice(self.records(), layout.start, None))[0]
        offset = sum(len(line.encode()) for line in islice(self._lines(), first - 1))
        # Beside semicolons a point may group thousands, which only the text can show.
        for number in (pa.string(),) if self.delimiter == ";" else (pa.float64(), pa.string()):
            types = dict.fromkeys(wanted, pa.string()) | dict.fromkeys(layout.numeric, number)
            try:
                table = self._parse(offset, layout.width, {str(at): types[at] for at in wanted})
            except pa.ArrowInvalid:
                continue
            if self._regular(table, offset):
                return list(table.columns)
            break
        return super().columns(layout, wanted)

    def _parse(self, offset: int, width: int, types: dict[str, pa.DataType]) -> pa.Table:
        # A wide matrix needs room for many rows, and a long file is parsed fastest in a few dozen blocks.
        block = min(max(width * 10_000, len(self.data) // 24, 1 << 20), 1 << 26)
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(self.data)[offset:]),
            pyarrow.csv.ReadOptions(column_names=[str(at) for at in range(width)], block_size=block),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=[""], strings_can_be_null=True
            ),
        )

    def _regular(self, table: pa.Table, offset: int) -> bool:
        """Whether each row is one record: none is blank, and no open quote has swallowed lines."""
        if all(column.null_count for column in table.columns):
            blank = table.column(0).is_null()
            for column in table.columns[1:]:
                blank = pc.and_(blank, column.is_null())
            if pc.any(blank).as_py():
                return False
        if self.data.find(b'"', offset) < 0:
            return True
        tail = self.data[-1000:]
        text = np.frombuffer(self.data, np.uint8)[offset : len(self.data) - len(tail) + len(tail.rstrip())]
        lines = 1 + sum(np.count_nonzero(part == ord("\n")) for part in np.array_split(text, 256))
        return bool(lines == table.num_rows > 1)


def _delimiter(lines: list[str]) -> str:
    """The mark that most lines have. Titles come first, so it must be in most of the later lines.

    >>> _delimiter(["Scores, May", "a;b;0,5", "a;a;0,7"]), _delimiter(["1 0,5"]), _delimiter(["1,5"])
    (';', ' ', ',')
    """
    bare = [
        line[:2000].strip(" ") for line in re.findall(r"[^\r\n]+", re.sub(r'"[^"]*"', "x", "".join(lines)))
    ]
    bare = [_DECIMAL_COMMA.sub("0", line) if re.search(r"[\s;]", line) else line for line in bare]
    later = bare[len(bare) // 2 :]
    marks = [mark for mark in "\t;," if 2 * sum(mark in line for line in later) >= max(len(later), 1)]
    if marks == ["\t"] and all(line.count("\t") == 1 and " " in line for line in bare):
        return " "  # ids apart by spaces, and a tab before the score
    return max(marks, key=lambda mark: sum(mark in line for line in bare), default=" ")


def _single_spaced(data: bytes) -> bytes:
    """With one space between fields and none around them; the lines keep their numbers."""
    data = data.replace(b"\t", b" ")
    if b" " not in data:
        return data
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    for end in b"\n", b"\r":
        if end in data:
            data = data.replace(b" " + end, end).replace(end + b" ", end)
    return data.strip(b" ")
