"""Prints results as Markdown tables, which read as well in a terminal as in docs/."""

from statistics import median


def print_table(title, header, rows):
    cells = [header, *([f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    print(f"\n{title}\n")
    for name, *figures in cells:
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]), "|", flush=True)


def ratio(a, b, digits=2):
    return f"{a / b:.{digits}f}" if b else "-"


def median_ratio(tops, bottoms, digits=2):
    """The median ratio within a round, with the lowest and the highest."""
    ratios = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    return f"{median(ratios):.{digits}f} ({min(ratios):.{digits}f} to {max(ratios):.{digits}f})"
