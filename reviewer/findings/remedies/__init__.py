"""One class a fix. Each says whether its finding still applies, and adds its writes to a plan."""
