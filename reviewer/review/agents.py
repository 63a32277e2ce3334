"""The person's own coding agents, as readers."""

from reviewer.review.open_stash import Part


class Agents(Part):
    pass
