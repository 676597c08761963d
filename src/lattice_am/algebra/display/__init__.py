"""What a notebook shows: operators as mathematics."""
