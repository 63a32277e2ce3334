"""The tabs: each a list beside a detail pane."""
