"""Images: encoding and keeping screenshots, comparing them, and reading their text."""
