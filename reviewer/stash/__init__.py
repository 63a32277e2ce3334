"""The open folder: its memories, their history, and what others changed."""
