"""Runs podfit and its peers side by side, and prints a Markdown table of ratios."""

import compileall
import sys
import tempfile
from pathlib import Path

# The benchmarks share the tests' control plane, tool lookup and sample workloads.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

import click
import pytest

import admission
import chart
import fleet
import podfit
import streams

RACES = {
    "large": ("post-render, kube-prometheus-stack (5 MB)", streams.large_chart),
    "small": ("post-render, ingress-nginx (22 kB)", streams.small_chart),
    "many": ("post-render, 2,000 Deployments (8 MB)", streams.many_deployments),
    "fleet": ("generate --out, 1,000 profiles", fleet.fleet),
    "fleet-in-full": ("generate --out, 1,000 profiles with a pod range each", fleet.fleet_in_full),
    "fleet-scaling": ("generate --out, ten times the profiles", fleet.fleet_scaling),
    "stream-scaling": ("post-render, ten times the input", streams.stream_scaling),
    "admission": ("Pod admission, 3 containers of 20 env", admission.admission),
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(RACES)))
@click.option("--chart", "svg", type=click.Path(path_type=Path), help="Also draw this SVG file.")
def main(names: tuple[str, ...], svg: Path | None) -> None:
    # pip compiles an installed package; a checkout must not pay for that in each run.
    compileall.compile_dir(Path(podfit.__file__).parent, quiet=1)
    finished = {}
    print("| Work | Contender | Median | Peak memory | Ratio |\n|---|---|---:|---:|---|")
    for name in names or RACES:
        title, run = RACES[name]
        with tempfile.TemporaryDirectory() as folder:
            try:
                results = finished[title] = run(Path(folder))
            except pytest.skip.Exception as missing:
                raise click.ClickException(str(missing)) from None
        is_speed = results[0].name == "podfit"
        for each in results:
            if each is results[0 if is_speed else -1]:
                ratio = ""
            elif is_speed:
                ratio = f"podfit runs at {each.seconds / results[0].seconds:.2f}x its speed"
            else:
                ratio = f"{each.seconds / results[-1].seconds:.2f}x the time"
            memory = f"{each.mebibytes:.0f} MiB" if each.mebibytes else ""
            cells = (title * (each is results[0]), each.name, chart.duration(each.seconds))
            print(f"| {' | '.join((*cells, memory, ratio))} |", flush=True)
    if svg:
        svg.write_text(chart.draw(finished))


if __name__ == "__main__":
    main()
