"""What a request finds in views, and how it is told. Nothing here changes an app."""
