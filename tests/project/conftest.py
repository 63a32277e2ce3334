import pytest


@pytest.fixture
def stash(project):
    return project.stash


@pytest.fixture
def verified(open_review):
    """By cited name: where it is now, or None."""

    def verify(root=None, **settings):
        return {each.name: each.now for each in open_review(root, **settings).verify()}

    return verify
