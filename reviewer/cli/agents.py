"""Commands for coding agents."""

import click

commands = click.Group()
