"""The command line: `python -m rethinking_solutions.book COMMAND`."""

import argparse
import sys
from pathlib import Path

from . import commands


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rethinking_solutions.book")
    parser.add_argument("--book", type=Path, default=Path.cwd(), help="the folder of _config.yml")
    choices = parser.add_subparsers(dest="command", required=True)
    choices.add_parser("preview", help=commands.preview.__doc__).add_argument("targets", nargs="+")
    seeded = {"key": (commands.make_key, [0, 1]), "verify": (commands.verify, [2, 3])}
    for name, (command, shifts) in seeded.items():
        options = choices.add_parser(name, help=command.__doc__)
        options.add_argument("pages", nargs="*", help="such as 7, models-08, course-3 or course")
        options.add_argument("--shifts", nargs="+", type=int, default=shifts)
    gathering = choices.add_parser("data", help=commands.data.__doc__)
    gathering.add_argument("folder", nargs="?", type=Path)
    printing = choices.add_parser("pdf", help=commands.pdf.__doc__)
    printing.add_argument("--tasks-only", action="store_true")
    choices.add_parser("clear-cache", help=commands.clear_cache.__doc__)
    args = parser.parse_args()
    try:
        if args.command == "preview":
            commands.preview(args.book, args.targets)
        elif args.command in seeded:
            seeded[args.command][0](args.book, " ".join(args.pages), args.shifts)
        elif args.command == "data":
            commands.data(args.folder)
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
