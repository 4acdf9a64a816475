"""The command line: `python -m rethinking_solutions.book COMMAND`."""

import argparse
import sys
from pathlib import Path

from . import commands
from .run import chosen_chapters


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rethinking_solutions.book")
    parser.add_argument("--book", type=Path, default=Path.cwd(), help="the folder of _config.yml")
    choices = parser.add_subparsers(dest="command", required=True)
    choices.add_parser("preview", help=commands.preview.__doc__).add_argument("targets", nargs="+")
    seeded = {"key": (commands.make_key, [0, 1]), "verify": (commands.verify, [2, 3])}
    for name, (command, shifts) in seeded.items():
        options = choices.add_parser(name, help=command.__doc__)
        options.add_argument("chapters", nargs="*")
        options.add_argument("--shifts", nargs="+", type=int, default=shifts)
    printing = choices.add_parser("pdf", help=commands.pdf.__doc__)
    printing.add_argument("--tasks-only", action="store_true")
    choices.add_parser("clear-cache", help=commands.clear_cache.__doc__)
    args = parser.parse_args()
    try:
        if args.command == "preview":
            commands.preview(args.book, args.targets)
        elif args.command in seeded:
            chapters = chosen_chapters(" ".join(args.chapters))
            seeded[args.command][0](args.book, chapters, args.shifts)
        elif args.command == "pdf":
            commands.pdf(args.book, args.tasks_only)
        else:
            commands.clear_cache(args.book)
    except (OSError, ValueError) as error:
        sys.exit(f"\n{error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. What had finished is kept.")


if __name__ == "__main__":
    main()
