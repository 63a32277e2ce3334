"""The conventions of each agent's memory folder, behind the `Host` class. A host is the program that runs the agent."""
