"""Where the stylesheets and the sample stash are: inside an installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

STYLES = _DATA / "styles"
SAMPLE_STASH = _DATA / "sample-stash"
