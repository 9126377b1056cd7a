"""Images: encoding and keeping screenshots."""
