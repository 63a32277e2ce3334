"""Findings: what they are, how they are submitted and queued, and what accepting one writes."""
