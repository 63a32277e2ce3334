"""Bring locked claims back into a body that has lost them, each in its place, and keep every other edit."""
