"""Describe an index: its size, settings and sources, and what its build left out."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import options, summary

EXAMPLE = "nwdindex info wiki.nwd"


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    summary.describe(args, options.open_index(args).info())
