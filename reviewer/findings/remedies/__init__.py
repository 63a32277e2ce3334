"""The fixes, one class for each. A remedy says whether its finding still applies, and adds its writes to a plan."""
