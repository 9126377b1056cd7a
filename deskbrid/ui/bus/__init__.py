"""Talking to apps over AT-SPI."""
