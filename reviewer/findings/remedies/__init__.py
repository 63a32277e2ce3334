"""One file a fix. Each says whether it still applies, and adds its writes to a plan."""
