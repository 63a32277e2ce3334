"""What a memory is: states, refs, dates and chains. No I/O."""
