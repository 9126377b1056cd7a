"""What a client may do, and the record of what it did."""
