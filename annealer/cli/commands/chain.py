from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annealer.cli import options

if TYPE_CHECKING:
    from annealer.chains import MarkovChain

command = typer.Typer(help="Finite Markov chains, and PageRank.", no_args_is_help=True)

ChainFile = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV matrix or an edge list.")]
Layout = Annotated[
    str | None, typer.Option(metavar="matrix|edges", help="Default: told from the content.")
]
Undirected = Annotated[bool, typer.Option("--undirected", help="Each edge goes both ways.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of the files.")]
WEIGHTS = "WEIGHTS"
WEIGHTS_HELP = "as `a=2,b=1`, as `2,1` for all in order, or a CSV file of labels and weights."


@command.command()
def analyze(
    file: ChainFile,
    hit: Annotated[
        list[str] | None,
        typer.Option(metavar="STATE", help="Also the mean times to reach this; may be repeated."),
    ] = None,
    layout: Layout = None,
    undirected: Undirected = False,
    encoding: Encoding = "utf-8",
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find a chain's classes, period, stationary laws and times."""
    from annealer import chains
    from annealer.chains.report import save_analysis

    chain = chains.read_chain(file, layout, undirected=undirected, encoding=encoding)
    _claim(chain, plot, out, overwrite)
    analysis = chains.analyze(chain, hit=hit)
    typer.echo(analysis.to_json() if as_json else repr(analysis))
    with options.saving():
        if out is not None:
            save_analysis(analysis, out)
        if plot is not None:
            chain.draw(plot)


@command.command()
def pagerank(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An edge list: from to [weight].")],
    damping: Annotated[float, typer.Option(help="The chance of following a link.")] = 0.85,
    personalization: Annotated[
        str | None, typer.Option(metavar=WEIGHTS, help=f"Where jumps go, {WEIGHTS_HELP}")
    ] = None,
    dangling: Annotated[
        str | None,
        typer.Option(metavar=WEIGHTS, help="Where nodes with no link go. Default: jump."),
    ] = None,
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Ignore the weights.")] = False,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The nodes to show.")] = 10,
    undirected: Undirected = False,
    encoding: Encoding = "utf-8",
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Rank the nodes of a graph."""
    from annealer import chains
    from annealer.chains import report
    from annealer.chains.reading import read_weights

    _claim(None, plot, out, overwrite)
    ranking = chains.pagerank(
        file,
        damping,
        personalization=personalization and read_weights(personalization, encoding),
        dangling=dangling and read_weights(dangling, encoding),
        weight=None if unweighted else "weight",
        undirected=undirected,
        encoding=encoding,
    )
    typer.echo(report.ranking_json(ranking) if as_json else report.ranking_table(ranking, top))
    with options.saving():
        if out is not None:
            report.save_ranking(ranking, out)
        if plot is not None:
            from annealer.chains.drawing import draw_ranking

            draw_ranking(ranking.top(min(top, 50)), plot)


@command.command()
def reverse(
    file: ChainFile,
    layout: Layout = None,
    undirected: Undirected = False,
    encoding: Encoding = "utf-8",
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Print the time reversal of a chain, as CSV."""
    from annealer import chains

    chain = chains.read_chain(file, layout, undirected=undirected, encoding=encoding)
    _claim(chain, plot, out, overwrite)
    _show(chains.reverse(chain), as_json, plot, out)


@command.command()
def metropolis(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help=f"The target's weights, {WEIGHTS_HELP}")
    ],
    proposal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A matrix or edge list. Default: uniform.")
    ] = None,
    layout: Layout = None,
    undirected: Undirected = False,
    encoding: Encoding = "utf-8",
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Print the Metropolis-Hastings chain of a target law, as CSV."""
    from annealer import chains
    from annealer.chains.reading import read_weights

    moves = None
    if proposal is not None:
        moves = chains.read_chain(proposal, layout, undirected=undirected, encoding=encoding)
    chain = chains.metropolis(read_weights(target, encoding), moves)
    _claim(chain, plot, out, overwrite)
    _show(chain, as_json, plot, out)


def _claim(chain: MarkovChain | None, plot: Path | None, out: Path | None, overwrite: bool) -> None:
    from annealer.chains.report import require_drawable
    from annealer.result.folder import claim_folder

    if plot is not None and chain is not None:
        require_drawable(chain)
    options.check_picture(plot)
    claim_folder(out, overwrite=overwrite)


def _show(chain: MarkovChain, as_json: bool, plot: Path | None, out: Path | None) -> None:
    from annealer.chains import report

    typer.echo(report.chain_json(chain) if as_json else report.chain_text(chain))
    with options.saving():
        if out is not None:
            report.save_chain(chain, out)
        if plot is not None:
            chain.draw(plot)
