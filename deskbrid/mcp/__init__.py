"""The MCP server: a client of the daemon's socket, on stdio or over HTTP."""
