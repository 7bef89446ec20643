"""Pi's set-up and transcripts. Its Events do not pass through the server: see `hosts/pi`."""
