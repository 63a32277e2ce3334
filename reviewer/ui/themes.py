"""The app's own two themes. Every other Textual theme works too, since the styles name only theme variables."""

from textual.theme import Theme

DARK = Theme(
    "reviewer-dark",
    primary="#7aa2f7",
    secondary="#4fc1c9",
    accent="#c49bf5",
    warning="#e5b567",
    error="#f7768e",
    success="#8fcb7a",
    foreground="#d5d9e8",
    background="#15171f",
    surface="#1b1e29",
    panel="#232736",
    variables={"block-cursor-background": "#31406b", "block-cursor-foreground": "#f2f4fc"},
)
LIGHT = Theme(
    "reviewer-light",
    primary="#3563d4",
    secondary="#0f8d96",
    accent="#8a4bd1",
    warning="#c77d0a",
    error="#d6334f",
    success="#3a9440",
    foreground="#22252f",
    background="#fbfaf7",
    surface="#f2f1ec",
    panel="#e7e6e0",
    dark=False,
    variables={"block-cursor-background": "#cddaf8", "block-cursor-foreground": "#12151f"},
)
BY_WORD = {"": DARK.name, "dark": DARK.name, "light": LIGHT.name}
