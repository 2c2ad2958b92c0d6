"""What strategies learn about the other seats."""
