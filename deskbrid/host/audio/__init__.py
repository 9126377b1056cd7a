"""Speakers and microphones, through PulseAudio's native protocol, which PipeWire serves too."""
