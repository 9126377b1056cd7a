"""D-Bus. Only `connection` imports jeepney, and it is loaded when a bus is first dialled."""
