"""The MCP front end. Only `reviewer mcp` imports it, since the SDK takes over a second to load."""
