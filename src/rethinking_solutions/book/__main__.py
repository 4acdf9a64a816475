"""The command line: `python -m rethinking_solutions.book COMMAND`."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from . import commands

YES, NO = ("1", "yes", "true", "on"), ("0", "no", "false", "off")


def _switch(text: str) -> bool:
    """Read a make variable such as HINTS=0."""
    if (word := text.strip().lower()) not in (*YES, *NO):
        raise argparse.ArgumentTypeError(f"give 1 or 0, not {text!r}")
    return word in YES


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m rethinking_solutions.book")
    parser.add_argument("--book", type=Path, default=Path.cwd(), help="the folder of _config.yml")
    choices = parser.add_subparsers(required=True)

    def command(name: str, function: Callable[..., None]) -> argparse.ArgumentParser:
        options = choices.add_parser(name, help=function.__doc__)
        options.set_defaults(function=function)
        return options

    command("preview", commands.preview).add_argument("targets", nargs="+")
    key, verify = command("key", commands.make_key), command("verify", commands.verify)
    key.add_argument("--shifts", nargs="+", type=int, default=[0, 1])
    verify.add_argument("--shifts", nargs="+", type=int, default=[2, 3])
    pdf = command("pdf", commands.pdf)
    pdf.add_argument("--tasks-only", nargs="?", type=_switch, const=True, default=False)
    pdf.add_argument("--site", type=Path, help="a site other than _build/html")
    for options in (key, verify, pdf):
        options.add_argument("chosen", nargs="*", help="such as 7, models-08, course-3 or course")
    sheet = command("sheet", commands.sheet)
    sheet.add_argument("targets", nargs="+", help="such as 4H1 5H2 W3A")
    for name in ("--hints", "--checks"):
        sheet.add_argument(name, type=_switch, default=True)
    command("lab", commands.lab).add_argument("options", nargs="*", help="JupyterLab's, after --")
    command("serve", commands.serve).add_argument("--port", type=int, default=8000)
    command("data", commands.data).add_argument("folder", nargs="?", type=Path)
    command("clear-cache", commands.clear_cache)
    return parser


def main() -> None:
    arguments = vars(_parser().parse_args())
    if "chosen" in arguments:
        arguments["chosen"] = " ".join(arguments["chosen"])
    try:
        arguments.pop("function")(**arguments)
    except (OSError, ValueError) as error:
        sys.exit(f"\n{error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. What had finished is kept.")


if __name__ == "__main__":
    main()
