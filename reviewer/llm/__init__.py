"""Ollama: the client, choosing a model, what a model may be trusted with, and the drafts that it writes."""
