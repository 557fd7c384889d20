"""Tables as `repr` and notebooks show them."""

from collections.abc import Sequence

from ._options import MAX_COUNT

SHOWN_COLUMNS = 20
SHOWN_ROWS = 10
SHOWN_CHARACTERS = 80

Columns = Sequence[tuple[str, str]]
"""The name and the type of each."""


def row_span(begin: int, end: int) -> str:
    return f"rows from {begin:,}" if end == MAX_COUNT else f"rows {begin:,} to {end:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_text(heading: str, columns: Columns) -> str:
    shown = [(_printable(name), _printable(kind)) for name, kind in columns[:SHOWN_COLUMNS]]
    width = max((len(name) for name, _ in shown), default=0)
    lines = [f"<{_title(heading, columns)}>"]
    lines += [f"  {name:{width}}  {kind}" for name, kind in shown]
    if len(columns) > len(shown):
        lines.append(f"  ... and {len(columns) - len(shown):,} more")
    return "\n".join(lines)


def as_html(heading: str, columns: Columns, values: Sequence[Sequence[str | None]] | None, note: str) -> str:
    """`values` has the first rows of each column that is shown, and one more if there are more."""
    import html

    def escaped(text: str) -> str:
        return html.escape(_printable(text))

    def cell(tag: str, text: str | None) -> str:
        if text is not None and len(text) > SHOWN_CHARACTERS:
            text = text[: SHOWN_CHARACTERS - 1] + "…"
        return f"<{tag}>{'<i>null</i>' if text is None else escaped(text)}</{tag}>"

    def row(tag: str, texts: Sequence[str | None]) -> str:
        ellipsis = ["…"] if len(columns) > SHOWN_COLUMNS else []
        return f"<tr>{''.join(cell(tag, text) for text in [*texts, *ellipsis])}</tr>"

    shown = columns[:SHOWN_COLUMNS]
    rows = list(zip(*values or ()))
    if len(rows) > SHOWN_ROWS:
        rows[SHOWN_ROWS:] = [("…",) * len(shown)]
    return "".join(
        [
            # Without these classes, a notebook would typeset whatever stands between two dollar signs.
            '<div class="tex2jax_ignore mathjax_ignore">',
            f"<p>{escaped(_title(heading, columns))}</p>",
            f"<table><thead>{row('th', [name for name, _ in shown])}{row('td', [kind for _, kind in shown])}</thead>",
            f"<tbody>{''.join(row('td', texts) for texts in rows)}</tbody></table>",
            f"<p>{escaped(note)}</p>" if note else "",
            "</div>",
        ]
    )


def _title(heading: str, columns: Columns) -> str:
    return f"tailrace.{heading}, {counted(len(columns), 'column')}"


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
