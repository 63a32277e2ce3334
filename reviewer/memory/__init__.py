"""What a memory is: states, refs, dates, claims, and reading and splicing a header. No I/O."""
