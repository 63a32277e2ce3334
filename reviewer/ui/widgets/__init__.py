"""Widgets that draw only what is on screen."""
