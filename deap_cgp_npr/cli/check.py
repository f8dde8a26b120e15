"""`cgp-npr check`."""

import click


@click.command()
def check() -> None:
    """Test whether the CUDA card gives the CPU's results, and how much faster it is."""
    from ..backends.threads import thread_count
    from ..errors import BackendError
    from ..runs.card_check import card_name, comparisons

    click.echo(f"Comparing {card_name()} with {thread_count()} CPU thread(s).")
    found = comparisons()
    for each in found:
        verdict = "the same bits" if each.is_same else "DIFFERENT RESULTS"
        times = f"CPU {each.on_cpu * 1e3:.1f} ms, card {each.on_card * 1e3:.1f} ms"
        click.echo(f"{each.name}: {verdict}; {times}, {each.on_cpu / each.on_card:.1f} times as fast")
    if not all(each.is_same for each in found):
        raise BackendError("the card does not give the CPU's results; choose backend cpu")
