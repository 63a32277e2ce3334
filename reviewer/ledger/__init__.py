"""The stored record of versions, operations, marks and findings. It holds all the SQL."""
