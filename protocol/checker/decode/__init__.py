"""What the pages specify. Nothing here knows of the golden vectors."""
