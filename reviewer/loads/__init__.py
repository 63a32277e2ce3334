"""What each agent is given of a project: at the start, on demand, or never."""
