"""Gate, judge, resolve, draft, guard. It yields proposals and writes no memory."""
