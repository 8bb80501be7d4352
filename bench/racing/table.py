"""Prints a Markdown table a row at a time, as results come in."""


def print_head(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
