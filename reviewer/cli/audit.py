"""Commands for an audit."""

import click

commands = click.Group()
